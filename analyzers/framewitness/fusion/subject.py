"""The verdict on one subject, from its modalities' scores."""

import math
from collections.abc import Mapping

import numpy as np

from framewitness.fusion.calibration import subset_key
from framewitness.fusion.segments import suspect_stretches
from framewitness.media.index import frame_step
from framewitness.records import Analysis, Calibration, Outcome, Person, Score, Segment, Settings, Subject, Verdict

SIGNS_AT = 1.0
"""The log10 LR from which there are signs of manipulation: the evidence is ten times likelier for a fake."""
LEANS_AT = 0.5
"""The log10 LR from which an inconclusive verdict leans towards manipulation."""
NO_SIGNS_AT = -0.5
"""The log10 LR up to which no signs were found: the evidence is about three times likelier for real material."""
LOOK_SECONDS = 2.0
"""Each stretch of this length is one more chance of a false alarm."""
DEFAULTS = Settings()


def outcome_of(log10_lr: float) -> Outcome:
    if log10_lr >= SIGNS_AT:
        return Outcome.SIGNS
    return Outcome.NO_SIGNS if log10_lr <= NO_SIGNS_AT else Outcome.INCONCLUSIVE


def has_skill(calibration: Calibration, modality: str) -> bool:
    """Whether the modality told real from fake when it was calibrated, and so has any weight."""
    return modality in calibration.fits


def contributions(calibration: Calibration, scores: Mapping[str, Score], settings: Settings) -> dict[str, Score]:
    """Each modality's part of the log10 LR, by the fit for exactly the modalities that count."""
    fit = calibration.fits.get(subset_key([name for name in scores if has_skill(calibration, name)]))
    parts = fit.parts(scores) if fit else {}
    return {name: settings.weights.get(name, 1) * parts.get(name, 0 * score) for name, score in scores.items()}


def counted_scores(subject: Subject, settings: Settings) -> dict[str, float]:
    """The scores of the modalities that were measured and are switched on."""
    return {
        name: evidence.score
        for name, evidence in subject.evidence.items()
        if evidence.score is not None and name not in settings.off
    }


def _lanes(analysis: Analysis, subject: Subject, settings: Settings, key: str) -> dict[str, np.ndarray]:
    """Contributions row by row. A modality with no value in a row stands at its overall score there."""
    scores, nothing = counted_scores(subject, settings), np.full(len(analysis.times_of(subject)), np.nan)
    lanes = {name: subject.evidence[name].series.get(key, nothing) for name in scores}
    judged = np.isfinite(list(lanes.values())).any(axis=0)
    filled = {name: np.where(judged & np.isnan(lane), scores[name], lane) for name, lane in lanes.items()}
    return contributions(analysis.calibrations[subject.question], filled, settings)


def frame_lrs(analysis: Analysis, subject: Subject, settings: Settings = DEFAULTS) -> np.ndarray:
    """A log10 LR for each row of a subject, NaN where it was not judged. For display and ranking."""
    lanes = _lanes(analysis, subject, settings, "score") if subject.question in analysis.calibrations else {}
    return np.sum(list(lanes.values()), axis=0) if lanes else np.full(len(analysis.times_of(subject)), np.nan)


def alone(analysis: Analysis, subject: Subject, modality: str) -> float | None:
    """The log10 LR of one modality by itself, for one subject."""
    score, calibration = subject.evidence_of(modality).score, analysis.calibrations.get(subject.question)
    if score is None or calibration is None:
        return None
    log10_lr = contributions(calibration, {modality: score}, DEFAULTS)[modality]
    return float(np.clip(log10_lr, -calibration.cap, calibration.cap)) + 0.0


def row_seconds(analysis: Analysis, subject: Subject) -> float:
    """How long one row of a subject usually lasts."""
    if isinstance(subject, Person):
        return frame_step(analysis.times)
    return float(subject.end - subject.times[0]) / len(subject.times)


def judge_subject(analysis: Analysis, subject: Subject, settings: Settings, looks: int) -> Verdict:
    """`looks` is the number of subjects that its question judged, each one more chance of a false alarm.

    The segments come in the order of time, and their ratios are not capped.
    """
    calibration, scores = analysis.calibrations.get(subject.question), counted_scores(subject, settings)
    if not scores or calibration is None:
        reason = "this question has no calibration" if scores else _why_unscored(subject)
        return Verdict(Outcome.NOT_ASSESSED, reason=reason, subject=subject.id, question=subject.question)
    parts = contributions(calibration, scores, settings)
    total = sum(parts.values())
    trends = _lanes(analysis, subject, settings, "trend")
    trend = np.sum(list(trends.values()), axis=0)
    seconds = np.isfinite(trend).sum() * row_seconds(analysis, subject)
    trust = min(1.0, calibration.single_frame_factor + (1 - calibration.single_frame_factor) * seconds)
    found = suspect_stretches(analysis.times_of(subject), trust * frame_lrs(analysis, subject, settings), trust * trend)

    if found:
        # The worst stretch speaks for the subject, less what so many looks would turn up by chance.
        row = int(np.nanargmax(trend))
        stretch = max(0.0, float(trend[row]) - math.log10(max(1.0, seconds / LOOK_SECONDS)))
        if stretch > total:
            parts, total = {name: float(lane[row]) for name, lane in trends.items()}, stretch
    total *= trust
    if total > 0:
        total = max(0.0, total - math.log10(looks))
    total = float(np.clip(total, -calibration.cap, calibration.cap))

    raw = sum(parts.values())
    return Verdict(
        outcome_of(total),
        total,
        calibrated=all(settings.weights.get(name, 1) == 1 for name in scores),
        subject=subject.id,
        contributions={name: part * total / raw if raw else 0.0 for name, part in parts.items()},
        segments=tuple(_segment(analysis, subject, *each) for each in found),
        question=subject.question,
    )


def _why_unscored(subject: Subject) -> str:
    if any(evidence.measured for evidence in subject.evidence.values()):
        return "all the evidence that could be measured is switched off"
    return next((each.reason for each in subject.evidence.values() if each.reason), "nothing could be measured")


def _segment(analysis: Analysis, subject: Subject, first_row: int, last_row: int, peak: float) -> Segment:
    start, times = float(analysis.times_of(subject)[first_row]), analysis.times
    if isinstance(subject, Person):
        first, last = subject.track.frames[[first_row, last_row]].tolist()
        end = times[last + 1] if last + 1 < len(times) else analysis.source.duration
    else:
        end = np.append(subject.times, subject.end)[last_row + 1]
        on_screen = np.array([np.searchsorted(times, start, "right"), np.searchsorted(times, end)]) - 1
        first, last = on_screen.clip(0).tolist() if len(times) else (None, None)
    return Segment(subject.id, start, float(end), first, last, peak, subject.question)
