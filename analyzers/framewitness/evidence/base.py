"""What every modality is made of: a meter that measures each face as it passes, and a summary of the measures."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from framewitness.evidence.face.soundtrack import Soundtrack
from framewitness.faces.sightings import Sighting
from framewitness.records import Evidence, FaceQuality, Options, Track
from framewitness.series import weighted_moving_mean

Result = TypeVar("Result")
SMOOTHING_SECONDS = 0.4
TREND_SECONDS = 2.0
TOP_SHARE = 0.25
MENDING_SECONDS = 1.5


class FeatureColumns:
    """Named columns that grow by a row for each frame of a piece of track. Cells not written are NaN."""

    def __init__(self) -> None:
        self._columns: dict[str, np.ndarray] = {}

    def put(self, name: str, row: int, value: Any, dtype: type = np.float32) -> None:
        column = self._columns.get(name, np.empty((0, *np.shape(value)), dtype))
        if row >= len(column):
            column = self._columns[name] = _padded(column, row + row // 8 + 32)
        column[row] = value

    def columns(self, rows: int) -> dict[str, np.ndarray]:
        """Views, in which results that are still to come will appear."""
        return {name: (c if len(c) >= rows else _padded(c, rows))[:rows] for name, c in self._columns.items()}


def _padded(column: np.ndarray, rows: int) -> np.ndarray:
    return np.concatenate([column, np.full((rows - len(column), *column.shape[1:]), np.nan, column.dtype)])


class Jobs:
    """Runs networks on other threads and hands each result back a fixed number of frames later.

    Because that number is fixed, what a meter knows never depends on timing, and every run gives the same numbers.
    """

    LAG = 16

    def __init__(self, executor: Executor) -> None:
        self._executor = executor
        self._waiting: deque[tuple[int, Future, Callable[[Any], None]]] = deque()
        self._frames = 0

    def run(self, work: Callable[[], Result], then: Callable[[Result], None]) -> None:
        self._waiting.append((self._frames, self._executor.submit(work), then))

    def afterwards(self, then: Callable[[], None]) -> None:
        """Once the results of all the work given so far have been handed back."""
        self.run(int, lambda _: then())

    def next_frame(self) -> None:
        self._frames += 1
        self.settle(self.LAG)

    def settle(self, lag: int = 0) -> None:
        while self._waiting and self._waiting[0][0] <= self._frames - lag:
            _, future, then = self._waiting.popleft()
            then(future.result())


@dataclass(frozen=True)
class AnalysisContext:
    """What the meters of one analysis share."""

    options: Options
    frame_step: float
    jobs: Jobs
    soundtrack: Soundtrack


class FeatureExtractor(ABC):
    """Measures one piece of track for one modality."""

    def __init__(self, bench: AnalysisContext, sheet: FeatureColumns) -> None:
        self.bench, self.sheet = bench, sheet

    @abstractmethod
    def see(self, sighting: Sighting, row: int) -> None:
        """Record this frame's measures in `row` of the sheet."""

    def end(self) -> None:  # noqa: B027
        """Measure what has been held back."""


@dataclass(frozen=True)
class Subject:
    """One person, as a modality's summary needs them."""

    track: Track
    times: np.ndarray
    """Of the track's rows."""
    options: Options
    integrity: np.ndarray
    """The weight of each row, above 0 and up to 1."""

    def mended(self, values: np.ndarray) -> np.ndarray:
        """Each value moved towards those of its intact neighbours, as far as its own frame is damaged."""
        around = weighted_moving_mean(values, self.integrity, self.times, MENDING_SECONDS)
        return values + (1 - self.integrity) * (around - values)

    @property
    def runs(self) -> list[np.ndarray]:
        """Stretches of consecutive rows in which the face is fit to judge."""
        return self.track.runs(self.track.unfit == FaceQuality.USABLE)

    def runs_lasting(self, seconds: float, most_rows: int) -> list[np.ndarray]:
        """The runs of at least `seconds`, once those over `most_rows` have been cut into equal parts."""
        parts = [part for rows in self.runs for part in np.array_split(rows, -(-len(rows) // most_rows))]
        return [rows for rows in parts if self.times[rows[-1]] - self.times[rows[0]] >= seconds]


def from_scores(subject: Subject, scores: np.ndarray, series: dict[str, np.ndarray], **rest: Any) -> Evidence:
    """Evidence from a score for each frame: the mean, blended with the mean of the top quarter.

    The scores are smoothed first, and the top is a share rather than a count, so that length does not raise it.
    Throughout, a frame counts by its integrity.
    """
    smooth, trend = (
        weighted_moving_mean(scores, subject.integrity, subject.times, seconds)
        for seconds in (SMOOTHING_SECONDS, TREND_SECONDS)
    )
    rows = np.argsort(smooth)[: np.isfinite(smooth).sum()]
    ranked, weights = smooth[rows], subject.integrity[rows].astype(float)
    top = weights.cumsum() > (1 - TOP_SHARE) * weights.sum()
    score = (np.average(ranked, weights=weights) + np.average(ranked[top], weights=weights[top])) / 2
    lanes = {"score": smooth, "trend": trend}
    return Evidence(float(score), series={**series, **lanes}, **rest)
