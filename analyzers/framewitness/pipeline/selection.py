"""Which of the chosen models count towards the verdict: those that a calibration has measured together."""

from dataclasses import replace
from pathlib import Path

from framewitness.errors import FramewitnessError
from framewitness.evidence.catalogue import HELPER_MODELS
from framewitness.evidence.face.spatial import running
from framewitness.fusion.calibration import SHIPPED, find_calibration, own_calibrations
from framewitness.models.registry import chosen, detector, parts_of
from framewitness.models.scorers import digest
from framewitness.models.store import entry
from framewitness.records import Calibration, Options


def model_digests(models: tuple[str, ...]) -> dict[str, str]:
    names = {name for record in chosen(models) for name in parts_of(record)} | set(HELPER_MODELS)
    return {name: digest(name) for name in sorted(names)}


def selected(options: Options, path: Path | None = None) -> tuple[Options, Calibration]:
    """The options as they will run, and their calibration. Installed models that it lacks are only shown."""
    names = tuple(dict.fromkeys(record.name for record in running(options)))
    shipped = tuple(name for name in names if detector(name).shipped)
    installed = tuple(name for name in names if name not in shipped)
    if installed:
        model_digests(installed)  # Fails if weights are missing.
        warned = tuple(name for name in installed if entry(name).not_forensic)
        options = replace(options, models=names, uncalibrated=(), not_forensic=warned)
    places = [path] if path else [SHIPPED, *own_calibrations()]
    for attempt in options, replace(options, models=shipped, uncalibrated=installed):
        if calibration := find_calibration(model_digests(attempt.models), places):
            return attempt, calibration
    raise FramewitnessError(f"{places[0]} was fitted for other weights; run `framewitness calibrate` again.")
