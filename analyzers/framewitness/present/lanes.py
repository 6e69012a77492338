"""What the timeline's lanes hold, following the analyzers' declarations."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from framewitness.case.state import State
from framewitness.declaration import Analyzer
from framewitness.fusion.ratios import frame_contributions, has_skill, total_of
from framewitness.modalities import modalities, questions
from framewitness.present.answers import answers
from framewitness.present.charts import by_frame
from framewitness.present.colours import GREEN, PINK
from framewitness.records import Analysis, Calibration, Person, Series, Subject

SCORE_REACH = 3.0
"""The distance from its neutral level at which a score fills its lane. Scores are logits, and few go further."""
SIGNAL_REACH = 3.0
"""Standard deviations at which a plain signal fills its lane."""
MIN_RATIO_REACH = 1.5
"""log10 LR. The threshold for signs of manipulation must lie well inside the lane."""
RATIO_HEIGHT = 2.2
"""The height of a lane of likelihood ratios, as a multiple of the others'."""


class Lane(NamedTuple):
    name: str
    values: np.ndarray | None
    """By frame, NaN where not assessed."""
    reach: float
    """The value at the lane's top edge; zero is in the middle."""
    signed: bool = True
    """Above zero points to manipulation."""
    dim: bool = False
    """It does not count towards the verdict."""
    reason: str = ""
    """Written over the lane."""
    height: float = 1
    colour: str = GREEN
    """Of a lane that is not signed."""


def lanes_of(state: State, person: Person | None) -> list[Lane]:
    """The lanes of one person, and then those of every other question, whose stretches share a lane."""
    analysis = state.analysis
    lanes = _question_lanes(state, person.question, person.label, [person]) if person else []
    if person and person.integrity is not None:
        lanes.append(Lane("Integrity", by_frame(analysis, person, person.integrity - 1), 1, signed=False, colour=PINK))
    for name, question in questions(analysis).items():
        if name != Person.question:
            lanes += _question_lanes(state, name, question.title, analysis.subjects(name))
    return lanes


def _joined(
    analysis: Analysis, subjects: Sequence[Subject], series_of: Callable[[Subject], np.ndarray | None]
) -> np.ndarray | None:
    """One value a frame from subjects that follow one another, or None if none of them has the series."""
    joined = None
    for subject in subjects:
        if (series := series_of(subject)) is not None:
            spread = by_frame(analysis, subject, series)
            joined = spread if joined is None else np.fmax(joined, spread)
    return joined


def _question_lanes(state: State, question: str, title: str, subjects: Sequence[Subject]) -> list[Lane]:
    analysis, lanes = state.analysis, []
    parts = {subject: frame_contributions(analysis, subject, state.settings) for subject in subjects}
    if subjects and (calibration := analysis.calibrations.get(question)):
        ratios = _joined(analysis, subjects, lambda subject: total_of(analysis, subject, parts[subject]))
        lanes.append(Lane(title, ratios, _ratio_reach(calibration), height=RATIO_HEIGHT))
    for modality in modalities(analysis, question).values():
        lanes += _modality_lanes(state, question, modality, parts)
    return lanes


def _ratio_reach(calibration: Calibration) -> float:
    return max(MIN_RATIO_REACH, calibration.cap)


def _modality_lanes(state: State, question: str, modality: Analyzer, parts: dict[Subject, Series]) -> list[Lane]:
    """A modality that counts shows its part of the ratio, so that the lanes add up. Any other shows its raw score."""
    analysis, name, subjects = state.analysis, modality.name, list(parts)
    calibration, evidence = analysis.calibrations.get(question), [subject.evidence_of(name) for subject in subjects]
    off, counts = name in state.settings.off, calibration is not None and has_skill(calibration, name)
    # Scores are drawn about the level at which they stop favouring either side.
    centre = calibration.fits[name].centres[name] if calibration and counts else 0.0
    values = _joined(analysis, subjects, lambda subject: subject.evidence_of(name).series.get(modality.lane.series))
    if values is None or not np.isfinite(values).any():
        reason = evidence[0].reason if evidence else answers(analysis, state.verdict)[question].reason
        words = f"not assessed: {reason}" if reason else "not measured over time"
        lanes = [Lane(modality.title, None, 1, dim=True, reason=words)]
    elif modality.lane.signed and calibration and counts and not off:
        own = _joined(analysis, subjects, lambda subject: parts[subject].get(name))
        lanes = [Lane(modality.title, own, _ratio_reach(calibration))]
    elif modality.lane.signed:
        lanes = [Lane(modality.title, values - centre, SCORE_REACH, dim=True)]
    else:
        reach, measured = SIGNAL_REACH * float(np.nanstd(values)) or 1.0, any(each.measured for each in evidence)
        lanes = [Lane(modality.title, values, reach, signed=False, dim=off or not measured)]
    models = dict.fromkeys(model for each in evidence for model in each.detectors)
    detector_lanes = (_detector_lane(analysis, subjects, model, centre, off) for model in models)
    return lanes + [lane for lane in detector_lanes if lane]


def _detector_lane(
    analysis: Analysis, subjects: Sequence[Subject], model: str, centre: float, off: bool
) -> Lane | None:
    values = _joined(analysis, subjects, lambda each: result.lane if (result := each.detectors.get(model)) else None)
    if values is None:
        return None
    counts = model not in analysis.options.uncalibrated
    remarks = {"not counted": not counts, "not for forensic use": model in analysis.options.not_forensic}
    reason = "; ".join(remark for remark, applies in remarks.items() if applies)
    return Lane(f"   {model}", values - centre if counts else values, SCORE_REACH, dim=off or not counts, reason=reason)
