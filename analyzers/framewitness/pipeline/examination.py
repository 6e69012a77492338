"""Analyse a file from start to finish in one call."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Literal

from framewitness.case.model import Case
from framewitness.errors import FramewitnessError
from framewitness.modalities import check_modality
from framewitness.pipeline.parts import regroup
from framewitness.pipeline.run import Run
from framewitness.pipeline.selection import model_digests
from framewitness.records import Analysis, Options


def examine(
    video: str | Path,
    *,
    depth: Literal["quick", "full"] = "full",
    models: Iterable[str] = (),
    without: Iterable[str] = (),
    calibration: str | Path | None = None,
    progress: Callable[[int, int], None] | None = None,
    cache: bool = True,
) -> Case:
    """Analyse a video or a still picture.

    `without` switches modalities out of `Case.verdict`; they are still measured. `progress` is called with the
    frames done and their total. With `cache`, the analysis of a long video is kept and used again.
    Raises `FramewitnessError` for a file that cannot be read.
    """
    off = [check_modality(name) for name in ([without] if isinstance(without, str) else without)]
    options = Options(depth, (models,) if isinstance(models, str) else tuple(models))
    run = Run(Path(video), options, Path(calibration) if calibration else None, cache)
    case = Case(run.finish(progress), Path(video))
    for name in off:
        case.switch(name, on=False)
    return case


def repeat(case: Case, progress: Callable[[int, int], None] | None = None) -> Analysis:
    """Analyse a case's video again, with its options, its calibration and its analyst's corrections."""
    stored = case.analysis
    if case.video is None:
        raise FramewitnessError(f"The video {stored.source.name} was not found; name it with --video.")
    if not stored.complete:
        raise FramewitnessError("The case's analysis was stopped before its end, so it cannot be repeated.")
    if model_digests(stored.options.models) != stored.calibration.models:
        raise FramewitnessError(
            f"The case was analysed with other models; repeat it with Framewitness {stored.program}."
        )
    analysis = Run(case.video, stored.options, stored.calibration).finish(progress)
    for change in stored.regroupings:
        analysis = regroup(analysis, change)
    return analysis
