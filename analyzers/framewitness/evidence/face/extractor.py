"""The base class of analyzers that read faces.

They work in two stages. An extractor records numbers for each frame of a tracklet as the video passes. Once tracklets
have been joined into people, `summarise` turns one person's numbers into evidence.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from framewitness.evidence.columns import FeatureColumns
from framewitness.evidence.deferred import DeferredWork
from framewitness.evidence.face.soundtrack import Soundtrack
from framewitness.evidence.pooling import pooled_evidence
from framewitness.faces.observations import FaceObservation
from framewitness.models.record import ModelRecord
from framewitness.models.scorers import Reading
from framewitness.records import DetectorResult, Evidence, Options, Series, Track


@dataclass(frozen=True)
class FaceContext:
    """What the extractors of one analysis share."""

    options: Options
    frame_step: float
    """The usual seconds from one frame to the next. 0 in a still picture."""
    deferred: DeferredWork
    soundtrack: Soundtrack | None
    """None if the file has no sound."""


@dataclass(frozen=True)
class Measurements:
    """What one extractor recorded. Every array has a row for each row of the track."""

    series: Series = field(default_factory=dict)
    detectors: dict[str, DetectorResult] = field(default_factory=dict)


@dataclass(frozen=True)
class TrackedFace:
    """One person's track and its conditions, as `summarise` needs them."""

    track: Track
    times: np.ndarray
    """Seconds, for each row of the track."""
    options: Options
    integrity: np.ndarray
    """The weight of each row, above 0 and up to 1."""
    conditions: Series = field(default_factory=dict)

    @property
    def usable_runs(self) -> list[np.ndarray]:
        """The runs of consecutive rows in which the face can be judged."""
        return self.track.runs(self.track.usable)

    def runs_lasting(self, seconds: float, max_rows: int) -> list[np.ndarray]:
        """The usable runs of at least `seconds`, once those over `max_rows` have been cut into equal parts."""
        parts = [part for rows in self.usable_runs for part in np.array_split(rows, -(-len(rows) // max_rows))]
        return [rows for rows in parts if self.times[rows[-1]] - self.times[rows[0]] >= seconds]

    def pooled(self, scores: np.ndarray, series: Series | None = None, **rest: Any) -> Evidence:
        """`pooled_evidence` from a score for each row, in which each row counts by its integrity."""
        return pooled_evidence(scores, self.times, self.integrity, series, **rest)


class FaceStep:
    """Follows one tracklet, and records numbers for its rows in `columns`."""

    def __init__(self, context: FaceContext) -> None:
        self.context, self.columns = context, FeatureColumns()

    def see(self, observation: FaceObservation, row: int) -> None:
        """The face in the next frame, whatever its quality."""

    def see_reading(self, detector: ModelRecord, row: int, box: np.ndarray, reading: Reading) -> None:
        """What a shipped detector made of the face in an earlier row. `box` is the one that it was cropped from."""

    def end(self) -> None:
        """The tracklet has ended: measure what has been held back."""

    def measurements(self, rows: int) -> Measurements:
        return Measurements(self.columns.first_rows(rows))


class FeatureExtractor(FaceStep, ABC):
    """A step whose numbers become one modality's evidence."""

    derived_series: ClassVar[tuple[str, ...]] = ("score",)
    """The series that `summarise` adds. They are dropped before it is called again."""

    @staticmethod
    def load_networks() -> None:
        """Load the networks that it runs, so that the first face does not wait for them."""

    @staticmethod
    @abstractmethod
    def summarise(face: TrackedFace, measurements: Measurements) -> Evidence:
        """One person's evidence, which must keep the measurements in its `series` and `detectors`.

        It may use nothing but its arguments and shipped weights, because it is called again on a saved case when the
        analyst splits or merges people. Any series may be absent, such as for a face that was seen only briefly.
        """
