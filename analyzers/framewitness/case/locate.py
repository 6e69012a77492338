"""Find a case's video by its hash, and keep anything from being written over it."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from framewitness.case.model import Case
from framewitness.errors import ErrorCode, FramewitnessError
from framewitness.media import Video
from framewitness.records import Source
from framewitness.storage import data_folder, disown, refuse_overwriting, sha256_of

_MAX_FILES = 20_000
"""Looked at around each folder, so that opening a case in a vast one does not hang."""


def is_source(path: Path, source: Source) -> bool:
    """Whether the file at `path` is, byte for byte, the one that was analysed."""
    try:
        return path.is_file() and path.stat().st_size == source.size and sha256_of(path) == source.sha256
    except OSError:
        return False


def _last_seen(source: Source) -> Path:
    """The file that holds the path at which this computer last saw the video."""
    return data_folder("videos") / source.sha256


def remember(case: Case) -> None:
    """Note where a case's video is, unless that is an unpacked copy which will soon be gone."""
    if case.video and not (case.embedded and case.video == case.embedded.path):
        remember_video(case.video, case.analysis.source)


def remember_video(video: Path, source: Source) -> None:
    """Note on this computer where the video is. The case itself never holds a folder's name."""
    disown(video)
    with suppress(OSError):
        _last_seen(source).write_bytes(os.fsencode(video.resolve()))


def _nearby(folder: Path) -> Iterator[Path]:
    for root, folders, names in os.walk(folder):
        folders[:] = [
            name for name in folders if not name.startswith(".") and len(Path(root).parts) < len(folder.parts) + 2
        ]
        yield from (Path(root, name) for name in names)


def find_video(source: Source, folder: Path) -> Path | None:
    """Look beside the case, where the video was last seen, and then two folders deep around both."""
    places = [folder / Path(source.name).name]
    with suppress(OSError):
        places.append(Path(os.fsdecode(_last_seen(source).read_bytes())))
    folders = dict.fromkeys(place.parent for place in places)
    around = (path for each in folders for path in islice(_nearby(each), _MAX_FILES))
    return next((path for group in (places, around) for path in group if is_source(path, source)), None)


def attach(case: Case, video: Path) -> None:
    """Tell a case where its video is now."""
    if not is_source(video, case.analysis.source):
        problem = "is a different file: its SHA-256 is not the one in the case" if video.is_file() else "is not a file"
        raise FramewitnessError(f"{video} {problem}.", ErrorCode.WRONG_VIDEO)
    case.video = video
    remember(case)


def open_video(case: Case) -> Video:
    """The case's video, numbered as its analysis numbered it."""
    if case.video is None or not is_source(case.video, case.analysis.source):
        raise FramewitnessError(
            f"This needs the video {case.analysis.source.name}, which was moved or changed.", ErrorCode.NOT_FOUND
        )
    video = Video(case.video)
    video.adopt(case.analysis.stamps, case.analysis.damaged)
    return video


def protect(case: Case, target: Path) -> None:
    """Refuse to write over the evidence, or over a copy of it, which may be the only one left."""
    refuse_overwriting(target, [case.video, target if is_source(target, case.analysis.source) else None])
