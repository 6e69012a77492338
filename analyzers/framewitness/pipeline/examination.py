"""Analyse a file from start to finish in one call."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Literal

from framewitness.case.model import Case
from framewitness.errors import ErrorCode, FramewitnessError
from framewitness.modalities import check_modality
from framewitness.pipeline.fingerprints import model_digests
from framewitness.pipeline.regrouping import regroup
from framewitness.pipeline.run import Run
from framewitness.pipeline.selection import fits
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
    trust_list: str | Path | None = None,
) -> Case:
    """Analyse a video or a still picture.

    `without` switches modalities out of `Case.verdict`; they are still measured. `progress` is called with the
    frames done and their total. With `cache`, the analysis of a long video is kept and used again. `trust_list` is a
    PEM file of the certificates that Content Credentials may be signed under, in place of the list that is kept.
    Raises `FramewitnessError` for a file that cannot be read.
    """
    off = [check_modality(name) for name in ([without] if isinstance(without, str) else without)]
    options = Options(depth, (models,) if isinstance(models, str) else tuple(models))
    run = Run(
        Path(video),
        options,
        Path(calibration) if calibration else None,
        cache,
        Path(trust_list) if trust_list else None,
    )
    case = Case(run.finish(progress), Path(video))
    for name in off:
        case.switch(name, on=False)
    return case


def repeat(case: Case, progress: Callable[[int, int], None] | None = None) -> Analysis:
    """Analyse a case's video again, with its options, its calibrations and its analyst's corrections."""
    stored = case.analysis
    if case.video is None:
        message = f"The video {stored.source.name} was not found; name it with --video."
        raise FramewitnessError(message, ErrorCode.NOT_FOUND)
    if not stored.complete:
        raise FramewitnessError("The case's analysis was stopped before its end, so it cannot be repeated.")
    models = stored.options.models
    for question, calibration in stored.calibrations.items():
        # A case of format 1 records its weights and no fingerprint.
        same_weights = calibration.models == model_digests(models, question)
        if not (fits(calibration, question, models) if calibration.fingerprint else same_weights):
            raise FramewitnessError(
                f"The case was analysed with other models or settings; repeat it with Framewitness {stored.program}.",
                ErrorCode.CALIBRATION_MISMATCH,
            )
    analysis = Run(case.video, stored.options, stored.calibrations).finish(progress)
    for change in stored.regroupings:
        analysis = regroup(analysis, change)
    return analysis
