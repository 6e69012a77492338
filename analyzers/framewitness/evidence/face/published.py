"""Gives an installed model the frames of a tracklet that its record asks for."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from framewitness.evidence.deferred import DeferredWork
from framewitness.faces.observations import FaceObservation
from framewitness.models.inputs import SPREAD_SECONDS, View, frame_indices, view_of
from framewitness.models.record import ModelRecord
from framewitness.records import FaceQuality

MIN_CLIP_FRAMES = 4
"""The fewest frames from which a model over time is given a clip, by repeating them."""
MIN_SAMPLES = 16
"""A model of single frames sees at least this many in `SPREAD_SECONDS`, so that its lane can show a splice."""
CANDIDATES_PER_SECOND = 15
"""Frames that are held for a model over time to pick from. More would only cost memory."""
JITTER_SECONDS = 0.02
"""A frame that comes this much before it is due still counts as due."""
MAX_HEAT = 1e4
"""Heat is clipped to this either way, so that it fits a 16-bit float."""


class _Candidate(NamedTuple):
    row: int
    time: float
    view: View


def _read(name: str, views: list[View]) -> tuple[float, list[np.ndarray]]:
    from framewitness.models.installed import read_views  # It loads torch, which the shipped detectors do without.

    return read_views(name, views)


class PublishedModelSampler:
    """Calls `keep` with the row, the logit and the heat map of each frame that the model saw."""

    def __init__(
        self, record: ModelRecord, deferred: DeferredWork, keep: Callable[[int, float, np.ndarray], None]
    ) -> None:
        self._record, self._deferred, self._keep = record, deferred, keep
        self._candidates: list[_Candidate] = []
        self._due_time, self._has_scored = -np.inf, False

    def see(self, observation: FaceObservation, row: int) -> None:
        record, time = self._record, observation.frame.time
        if observation.quality != FaceQuality.USABLE or time < self._due_time:
            return
        self._candidates.append(_Candidate(row, time, view_of(record, *observation.upright)))
        if not record.sequential:
            self._due_time = time + SPREAD_SECONDS / max(record.frames, MIN_SAMPLES) - JITTER_SECONDS
            self._score(np.zeros(1, int))
        elif record.consecutive:
            if len(self._candidates) == record.frames:
                self._due_time = self._candidates[0].time + SPREAD_SECONDS / 2
                self._score(np.arange(record.frames))
        else:
            self._due_time = time + 1 / CANDIDATES_PER_SECOND - JITTER_SECONDS
            if time - self._candidates[0].time >= SPREAD_SECONDS:
                self.end()

    def end(self) -> None:
        """A remainder is scored if it fills a clip, or is all that there is."""
        if len(self._candidates) >= (self._record.frames if self._has_scored else MIN_CLIP_FRAMES):
            self._score(frame_indices(self._record, len(self._candidates), self._record.frames))
        self._candidates = []

    def _score(self, positions: np.ndarray) -> None:
        rows, _, views = zip(*(self._candidates[position] for position in positions), strict=True)
        self._candidates, self._has_scored = [], True
        self._deferred.run(partial(_read, self._record.name, list(views)), partial(self._pass_on, rows))

    def _pass_on(self, rows: tuple[int, ...], reading: tuple[float, list[np.ndarray]]) -> None:
        logit, heat_maps = reading
        for row, heat in zip(rows, heat_maps, strict=True):
            self._keep(row, logit, heat.clip(-MAX_HEAT, MAX_HEAT))
