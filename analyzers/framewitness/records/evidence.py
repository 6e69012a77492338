"""What a modality measured of one subject."""

from dataclasses import dataclass, field

import numpy as np

Series = dict[str, np.ndarray]
"""Named arrays with a row for each row of a subject. NaN means that nothing was measured there."""


@dataclass(frozen=True, eq=False)
class DetectorResult:
    """What one network made of a subject, row by row. NaN marks the rows that it did not see."""

    logits: np.ndarray
    """(rows,): its raw output. Higher is more suspect."""
    heat: np.ndarray
    """(rows, height, width): a logit for each patch of the crop that it saw."""
    heat_scale: float
    """The side of that crop, as a multiple of the face box's longer side."""
    heat_drop: float
    """How far the crop's centre lies below the box's, in the same unit."""
    lane: np.ndarray | None = None
    """(rows,): the logits, filled in between samples and corrected for blur and damage."""
    score: float | None = None
    """The lane, pooled into one uncalibrated number."""
    vote_weight: float = 1.0
    """Its weight in the mean of the detectors' lanes. 0 if it is only shown."""


@dataclass(frozen=True, eq=False)
class Evidence:
    """What one modality found for one subject: a score, or the reason why there is none."""

    score: float | None = None
    """Uncalibrated. Higher is more suspect."""
    reason: str | None = None
    """Why there is no score, as a lower-case clause."""
    remark: str = ""
    """A sentence about what was measured."""
    features: dict[str, float] = field(default_factory=dict)
    """Single figures, which the JSON summary lists."""
    series: Series = field(default_factory=dict)
    """Fusion reads the one called `score`, which is the score row by row."""
    plots: dict[str, np.ndarray] = field(default_factory=dict)
    """Curves over something other than time, such as a spectrum."""
    detectors: dict[str, DetectorResult] = field(default_factory=dict)
    """By model name. Those that count come before those that are only shown."""

    @property
    def measured(self) -> bool:
        return self.score is not None

    @property
    def status(self) -> str:
        return "measured" if self.measured else "not_assessed"
