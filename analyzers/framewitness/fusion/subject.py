"""The verdict on one subject, from the stretches into which its evidence falls."""

from dataclasses import dataclass

import numpy as np

from framewitness.fusion.ratios import DEFAULTS, counted_scores, frame_contributions, shared_out, total_of
from framewitness.fusion.stretches import jumps_at, pooled, split_at_changes
from framewitness.media.index import frame_step
from framewitness.records import Analysis, Outcome, Person, Segment, Settings, Subject, TimeModel, Verdict
from framewitness.series import stretches

SIGNS_AT = 1.0
"""The log10 LR from which there are signs of manipulation: the evidence is ten times likelier for a fake."""
LEANS_AT = 0.5
"""The log10 LR from which an inconclusive verdict leans towards manipulation."""
NO_SIGNS_AT = -0.5
"""The log10 LR up to which no signs were found: the evidence is about three times likelier for real material."""
SHORTEST_ALONE = 1.5
"""Seconds from which a stretch that reaches `SIGNS_AT` is flagged in a file of any length: a few spoken words."""
LONGEST_ABSENCE = 3.5
"""Seconds without a judged row that a flagged segment may span. It covers the gaps of a quick analysis."""
PICTURE_SECONDS = 1e-9
"""How long the one frame of a picture counts for. It is as good as no time, and can still be divided by."""


def outcome_of(log10_lr: float) -> Outcome:
    if log10_lr >= SIGNS_AT:
        return Outcome.SIGNS
    return Outcome.NO_SIGNS if log10_lr <= NO_SIGNS_AT else Outcome.INCONCLUSIVE


def row_seconds(analysis: Analysis, subject: Subject) -> float:
    """How long one row of a subject usually lasts."""
    if isinstance(subject, Person):
        return frame_step(analysis.times) or PICTURE_SECONDS
    return float(subject.end - subject.times[0]) / len(subject.times)


@dataclass(frozen=True)
class Assessment:
    """One subject's judged rows, split into stretches. The arrays have an entry for each stretch."""

    rows: list[np.ndarray]
    seconds: np.ndarray
    parts: dict[str, np.ndarray]
    """Each modality's part of the stretches' log10 LRs."""
    jumps: np.ndarray
    """How abruptly each stretch begins: see `jumps_at`."""
    time_model: TimeModel
    cap: float

    @property
    def log10_lrs(self) -> np.ndarray:
        return np.sum(list(self.parts.values()), axis=0)

    @property
    def log10_lr(self) -> float:
        """Of all the stretches together, with no allowance for other subjects. No stretch counts beyond the cap."""
        return pooled(self.log10_lrs.clip(-self.cap, self.cap), self.seconds, self.time_model.price)

    def _suspect(self) -> np.ndarray:
        """The stretches near the subject's highest level, and those that lean and into which they fade gradually."""
        values, gradual = self.log10_lrs, self.jumps < self.time_model.least_jump
        suspect = values >= min(self.time_model.edge * max(values.max(), LEANS_AT), SIGNS_AT)
        leaning = values >= LEANS_AT
        groups = np.cumsum(~(gradual & leaning & np.roll(leaning, 1)))
        return np.isin(groups, groups[suspect])

    def flagged(self, log10_lr: float) -> list[tuple[np.ndarray, float]]:
        """The rows and the mean log10 LR of each run of stretches to flag, given the subject's final `log10_lr`.

        Short of signs of manipulation, each run must earn its flag alone, so that a long video's ordinary ups and
        downs do not add up to flags.
        """
        values, found = self.log10_lrs, []
        for first, last in stretches(self._suspect()):
            run = slice(first, last + 1)
            value, seconds = float(np.average(values[run], weights=self.seconds[run])), self.seconds[run].sum()
            allowance = self.log10_lr - log10_lr + self.time_model.price * np.log10(self.seconds.sum() / seconds)
            stands_alone = value >= SIGNS_AT and seconds >= SHORTEST_ALONE
            if stands_alone or value - (0 if log10_lr >= SIGNS_AT else allowance) >= LEANS_AT:
                found.append((np.concatenate(self.rows[run]), value))
        return found


def assess(analysis: Analysis, subject: Subject, settings: Settings = DEFAULTS) -> Assessment | None:
    """None if nothing that counts was measured. Within a stretch, each row counts by its integrity."""
    parts = frame_contributions(analysis, subject, settings)
    lane = total_of(analysis, subject, parts)
    if not len(rows := np.flatnonzero(np.isfinite(lane))):
        return None
    calibration, step = analysis.calibrations[subject.question], row_seconds(analysis, subject)
    weights = np.ones(len(rows)) if subject.integrity is None else subject.integrity[rows].astype(float)
    firsts = split_at_changes(lane[rows], weights, step, calibration.time_model.switch_cost)
    seconds = step * np.diff(firsts, append=len(rows))
    scale = np.interp(seconds, [0, 1], [calibration.single_frame_factor, 1]) / np.add.reduceat(weights, firsts)
    means = {name: scale * np.add.reduceat(values[rows] * weights, firsts) for name, values in parts.items()}
    return Assessment(
        np.split(rows, firsts[1:]),
        seconds,
        means,
        jumps_at(lane[rows], firsts, step),
        calibration.time_model,
        calibration.cap,
    )


def alone(analysis: Analysis, subject: Subject, modality: str) -> float | None:
    """The log10 LR of one modality by itself, for one subject, with no allowance for other subjects."""
    assessment = assess(analysis, subject, Settings(off=tuple(subject.evidence.keys() - {modality})))
    return None if assessment is None else assessment.log10_lr + 0.0


def unassessed(subject: Subject, settings: Settings) -> Verdict:
    if counted_scores(subject, settings):
        reason = "this question has no calibration"
    elif any(evidence.measured for evidence in subject.evidence.values()):
        reason = "all the evidence that could be measured is switched off"
    else:
        reason = next((each.reason for each in subject.evidence.values() if each.reason), "nothing could be measured")
    return Verdict(Outcome.NOT_ASSESSED, reason=reason, subject=subject.id, question=subject.question)


def subject_verdict(
    analysis: Analysis, subject: Subject, settings: Settings, assessment: Assessment, log10_lr: float
) -> Verdict:
    """`log10_lr` allows for the other subjects. The segments come in the order of time, and are not capped."""
    times, segments = analysis.times_of(subject), []
    for rows, value in assessment.flagged(log10_lr):
        for run in np.split(rows, np.flatnonzero(np.diff(times[rows]) > LONGEST_ABSENCE) + 1):
            segments.append(_segment(analysis, subject, run[0], run[-1], value))
    values = assessment.log10_lrs
    total = max(log10_lr, 0.0) if values.max() >= LEANS_AT else log10_lr + 0.0  # A suspect stretch is never cleared.
    influence = assessment.seconds * 10 ** ((values - values.max()) / assessment.time_model.price)
    parts = shared_out(np.average(list(assessment.parts.values()), axis=1, weights=influence), total)
    return Verdict(
        outcome_of(total),
        total,
        calibrated=all(settings.weights.get(name, 1) == 1 for name in assessment.parts),
        subject=subject.id,
        contributions=dict(zip(assessment.parts, parts.tolist(), strict=True)),
        segments=tuple(segments),
        question=subject.question,
    )


def _segment(analysis: Analysis, subject: Subject, first_row: int, last_row: int, log10_lr: float) -> Segment:
    start, times = float(analysis.times_of(subject)[first_row]), analysis.times
    if isinstance(subject, Person):
        first, last = subject.track.frames[[first_row, last_row]].tolist()
        end = times[last + 1] if last + 1 < len(times) else analysis.source.duration
    else:
        end = np.append(subject.times, subject.end)[last_row + 1]
        on_screen = np.array([np.searchsorted(times, start, "right"), np.searchsorted(times, end)]) - 1
        first, last = on_screen.clip(0).tolist() if len(times) else (None, None)
    return Segment(subject.id, start, float(end), first, last, log10_lr, subject.question)
