"""The fitted numbers that turn one question's scores into likelihood ratios."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

Score = TypeVar("Score", float, np.ndarray)


@dataclass(frozen=True)
class Fit:
    """log10 LR = the sum over the modalities of weight x (score - centre)."""

    weights: dict[str, float]
    centres: dict[str, float]
    kinds: dict[str, "Fit"] = field(default_factory=dict)
    """A fit for each kind of manipulation. If there are any, the mean of their ratios takes the place of this one's."""

    def parts(self, scores: Mapping[str, Score]) -> dict[str, Score]:
        """Each modality's term of that sum."""
        return {name: weight * (scores[name] - self.centres[name]) for name, weight in self.weights.items()}


@dataclass(frozen=True)
class Reliability:
    """How fast a modality's evidence fades as the recording gets worse.

    An impairment, such as grain, is a condition of the subject that is 0 in a good recording and rises from there. The
    evidence is multiplied by exp(-sum of rate x impairment), so a detector that has gone blind says nothing either way.
    """

    accusing: dict[str, float] = field(default_factory=dict)
    """The rate for each impairment, for evidence that points to manipulation."""
    clearing: dict[str, float] = field(default_factory=dict)
    """The same, for evidence that points away from it."""

    @property
    def impairments(self) -> set[str]:
        return self.accusing.keys() | self.clearing.keys()

    def discounted(self, log10_lrs: np.ndarray, conditions: Mapping[str, np.ndarray]) -> np.ndarray:
        """The last axis of `log10_lrs` is the rows of `conditions`. What was not measured counts as unimpaired."""
        accusing, clearing = (
            sum(rate * np.nan_to_num(conditions.get(name, 0.0)) for name, rate in rates.items())
            for rates in (self.accusing, self.clearing)
        )
        return log10_lrs * np.exp(-np.where(log10_lrs > 0, accusing, clearing))


@dataclass(frozen=True)
class TimeModel:
    """How evidence adds up over time and subjects. The defaults are for a calibration that has not fitted it."""

    switch_cost: float = 0.3
    """How much a change of level must explain to start a new stretch, in seconds times squared log10 LR."""
    edge: float = 0.5
    """The share of a subject's highest log10 LR from which a stretch is among the most suspect."""
    least_jump: float = 0.25
    """The quick change in log10 LR that marks a splice. Without one, a flag runs on as far as the evidence leans."""
    price: float = 1.0
    """What a stretch's log10 LR loses for each tenfold fall in its share of the time. 1 is the most cautious."""


@dataclass(frozen=True)
class Skill:
    """How well one modality alone told the calibration clips apart, and on how many real and fake clips."""

    auc: float | None
    real: int
    fake: int


@dataclass(frozen=True)
class Calibration:
    """The calibration of one question."""

    fits: dict[str, Fit]
    """By the names of a subset of the modalities that showed skill, sorted and joined with `+`."""
    skill: dict[str, Skill]
    """For every modality that was measured when it was fitted."""
    cap: float
    """The largest log10 LR, either way, that the number of calibration clips supports."""
    single_frame_factor: float
    """What a log10 LR from a single frame is multiplied by. The factor rises to 1 at a second of evidence."""
    basis: str
    """A sentence that says what it was fitted on."""
    models: dict[str, str]
    """SHA-256 of each weight file that the scores came from."""
    error_rates: list[str] = field(default_factory=list)
    """Sentences for the report, measured on clips that had no part in training or calibration."""
    fingerprint: str = ""
    """Stands for the tracker, crops and settings that the scores came from: see `pipeline.fingerprint`."""
    reliability: dict[str, Reliability] = field(default_factory=dict)
    """By modality. One that is not listed counts in full however poor the recording is."""
    clearing_factor: float = 1.0
    """What a negative log10 LR is multiplied by, so that few fakes are cleared."""
    time_model: TimeModel = TimeModel()

    def skill_of(self, modality: str) -> Skill:
        """A modality that was added after the fit has been measured on no clip."""
        return self.skill.get(modality, Skill(None, 0, 0))
