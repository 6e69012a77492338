"""Annotated frames as picture files."""

from pathlib import Path

from framewitness.case.keyframes import key_frames
from framewitness.case.locate import open_video, protect
from framewitness.case.model import Case
from framewitness.media import pictures
from framewitness.present.export.draw import annotated
from framewitness.storage import check_replaceable, overwriting


def write_still(case: Case, path: str | Path, frame: int, overwrite: bool = False) -> None:
    """One frame at full size, with its faces, heat and annotations."""
    _write(case, {frame: Path(path)}, overwrite)


def write_stills(case: Case, folder: str | Path, overwrite: bool = False) -> None:
    """Every key frame and the first frame of every annotation."""
    frames = {key.frame for key in key_frames(case.state)} | {note.first for note in case.state.annotations}
    Path(folder).mkdir(parents=True, exist_ok=True)
    prefix = case.analysis.source.sha256[:8]  # It keeps the stills of two videos apart.
    _write(case, {frame: Path(folder, f"{prefix}-frame-{frame:06d}.png") for frame in frames}, overwrite)


def _write(case: Case, paths: dict[int, Path], overwrite: bool) -> None:
    """Nothing is written unless every file may be."""
    with overwriting(overwrite):
        for path in paths.values():
            protect(case, path)
            check_replaceable(path)
        with open_video(case) as video:
            for frame, path in sorted(paths.items()):
                pictures.write(annotated(video.read(frame).image, case.state, frame), path)
