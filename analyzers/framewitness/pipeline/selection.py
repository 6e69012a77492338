"""Finds each question's calibration, and with it which of the chosen models count towards the verdict."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from framewitness.errors import ErrorCode, FramewitnessError
from framewitness.evidence.face.detectors import running_detectors
from framewitness.fusion.calibration import SHIPPED, own_calibrations, read_calibrations
from framewitness.modalities import modalities, questions
from framewitness.models.registry import detector
from framewitness.models.store import entry
from framewitness.pipeline.fingerprints import fingerprint, model_digests
from framewitness.records import FACE_QUESTION, Calibration, Options


def selected(options: Options, path: Path | None = None) -> tuple[Options, Calibration]:
    """The options as they will run, and the face question's calibration.

    `path` is a calibration file to use in place of the shipped and the kept ones. Installed models that no calibration
    has measured together with the others become `uncalibrated`: they are shown, and do not count.
    """
    names = tuple(dict.fromkeys(record.name for record in running_detectors(options)))
    shipped = tuple(name for name in names if detector(name).shipped)
    installed = tuple(name for name in names if name not in shipped)
    if installed:
        model_digests(installed)  # Fails if weights are missing.
        warned = tuple(name for name in installed if entry(name).not_forensic)
        options = replace(options, models=names, uncalibrated=(), not_forensic=warned)
    candidates = read_calibrations(path) if path else _default_calibrations()
    for attempt in options, replace(options, models=shipped, uncalibrated=installed):
        if calibration := _first_that_fits(candidates, FACE_QUESTION, attempt.models):
            return attempt, calibration
    raise FramewitnessError(
        f"{path or SHIPPED} was fitted for other weights, crops or settings; run `framewitness calibrate` again.",
        ErrorCode.CALIBRATION_MISMATCH,
    )


def other_calibrations(path: Path | None = None) -> dict[str, Calibration]:
    """The calibration of each question but the face's that has one. Those in `path` are tried first."""
    names = [name for name in questions() if name != FACE_QUESTION]
    candidates = [*(read_calibrations(path) if path else ()), *_default_calibrations()] if names else []
    return {name: found for name in names if (found := _first_that_fits(candidates, name, ()))}


def fits(calibration: Calibration, question: str, models: tuple[str, ...]) -> bool:
    """Whether the calibration was fitted on the very scores that this release gives with these face detectors.

    A modality that it has never measured does not spoil it. That modality just has no weight.
    """
    measured = calibration.skill.keys()
    return (
        bool(measured)
        and measured <= modalities(question=question).keys()
        and calibration.models == model_digests(models, question)
        and calibration.fingerprint == fingerprint(models, measured)
    )


def _default_calibrations() -> list[Calibration]:
    return [*read_calibrations(SHIPPED), *own_calibrations()]


def _first_that_fits(candidates: Sequence[Calibration], question: str, models: tuple[str, ...]) -> Calibration | None:
    return next((calibration for calibration in candidates if fits(calibration, question, models)), None)
