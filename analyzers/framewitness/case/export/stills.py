"""Annotated frames as picture files."""

from pathlib import Path

from framewitness.case.export.draw import annotated
from framewitness.case.keyframes import key_frames
from framewitness.case.locate import open_video, protect
from framewitness.case.model import Case
from framewitness.media import Video, pictures


def _write(case: Case, video: Video, frame: int, path: Path) -> None:
    protect(case, path)
    pictures.write(annotated(video.read(frame).image, case.state, frame), path)


def write_still(case: Case, path: str | Path, frame: int) -> None:
    with open_video(case) as video:
        _write(case, video, frame, Path(path))


def write_stills(case: Case, folder: str | Path) -> None:
    """Every key frame and the first frame of every annotation, at full size."""
    frames = {key.frame for key in key_frames(case.state)} | {note.first for note in case.state.annotations}
    Path(folder).mkdir(parents=True, exist_ok=True)
    with open_video(case) as video:
        for frame in sorted(frames):  # The hash in the name keeps the stills of two videos apart.
            _write(case, video, frame, Path(folder, f"{case.analysis.source.sha256[:8]}-frame-{frame:06d}.png"))
