"""Annotated frames as picture files."""

from pathlib import Path

from framewitness.case.keyframes import key_frames
from framewitness.case.locate import open_video, protect
from framewitness.case.model import Case
from framewitness.media import pictures
from framewitness.present.export.draw import annotated


def _write(case: Case, paths: dict[int, Path]) -> None:
    for path in paths.values():
        protect(case, path)
    with open_video(case) as video:
        for frame, path in sorted(paths.items()):
            pictures.write(annotated(video.read(frame).image, case.state, frame), path)


def write_still(case: Case, path: str | Path, frame: int) -> None:
    _write(case, {frame: Path(path)})


def write_stills(case: Case, folder: str | Path) -> None:
    """Every key frame and the first frame of every annotation, at full size."""
    frames = {key.frame for key in key_frames(case.state)} | {note.first for note in case.state.annotations}
    Path(folder).mkdir(parents=True, exist_ok=True)
    # The hash in the name keeps the stills of two videos apart.
    _write(case, {frame: Path(folder, f"{case.analysis.source.sha256[:8]}-frame-{frame:06d}.png") for frame in frames})
