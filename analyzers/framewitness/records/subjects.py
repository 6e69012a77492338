"""What evidence is about: a person, or a stretch of the file such as a shot or a spoken sentence."""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from framewitness.records.evidence import DetectorResult, Evidence, Series
from framewitness.records.tracks import Track

FACE_QUESTION = "face"
"""The name of the question that is asked about each person."""


class _Measured:
    """What every kind of subject has. Its rows are the moments at which it was measured: see `Analysis.times_of`."""

    id: int
    """From 1, within the subject's question."""
    evidence: dict[str, Evidence]
    """By modality."""
    conditions: Series
    """The state of the recording row by row, such as its sharpness. It is no sign of manipulation."""

    def evidence_of(self, modality: str) -> Evidence:
        """A modality that was not part of the analysis, such as one from a later release, is "not assessed"."""
        return self.evidence.get(modality) or Evidence(reason="it was not part of this analysis")

    @property
    def detectors(self) -> dict[str, DetectorResult]:
        """The detectors' results of all the modalities, by model name."""
        return {name: result for evidence in self.evidence.values() for name, result in evidence.detectors.items()}

    @property
    def integrity(self) -> np.ndarray | None:
        """How far each row can be trusted, above 0 and up to 1. None if that was not measured."""
        return self.conditions.get("integrity")


@dataclass(frozen=True, eq=False)
class Person(_Measured):
    """One face, in every frame that shows it. It has a row for each of those frames."""

    question: ClassVar[str] = FACE_QUESTION
    kind: ClassVar[str] = "person"

    id: int
    track: Track
    evidence: dict[str, Evidence]
    portrait: np.ndarray
    """A small RGB picture of the face."""
    conditions: Series = field(default_factory=dict)

    @property
    def label(self) -> str:
        return f"Person {self.id}"


@dataclass(frozen=True, eq=False)
class Stretch(_Measured):
    """A part of the file that a question judges as a whole. It has a row for each entry of `times`."""

    id: int
    question: str
    kind: str
    """What a reader calls it, such as "shot" or "speech"."""
    times: np.ndarray
    """The second at which each row starts, rising."""
    end: float
    """The second at which the last row ends."""
    evidence: dict[str, Evidence]
    conditions: Series = field(default_factory=dict)

    @property
    def label(self) -> str:
        return f"{self.kind.capitalize()} {self.id}"


Subject = Person | Stretch
"""Anything that has evidence and gets a verdict of its own."""
