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

    def parts(self, scores: Mapping[str, Score]) -> dict[str, Score]:
        """Each modality's term of that sum."""
        return {name: weight * (scores[name] - self.centres[name]) for name, weight in self.weights.items()}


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

    def skill_of(self, modality: str) -> Skill:
        """A modality that was added after the fit has been measured on no clip."""
        return self.skill.get(modality, Skill(None, 0, 0))
