"""The videos and pictures in a folder."""

from pathlib import Path

EXTENSIONS = (
    *("3g2", "3gp", "asf", "avi", "dav", "dv", "flv", "gif", "h264", "hevc", "m2ts", "m4v", "mkv", "mov", "mp4"),
    *("mpeg", "mpg", "mts", "mxf", "ogv", "ts", "vob", "webm", "wmv"),
    *("bmp", "jpeg", "jpg", "png", "tif", "tiff", "webp"),
)


def videos_in(folder: Path) -> list[Path]:
    """At any depth, leaving out hidden files. A file without an extension may be a video, so it counts."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix[1:].lower() in ("", *EXTENSIONS)
        and path.is_file()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )
