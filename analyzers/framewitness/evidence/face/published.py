"""Gives an installed model the frames of a track, as its record asks, and notes its scores."""

from functools import partial

import numpy as np

from framewitness.evidence.base import AnalysisContext, FeatureColumns
from framewitness.faces.sightings import Sighting
from framewitness.models.inputs import SPREAD_SECONDS, View, picks, view_of
from framewitness.models.record import ModelRecord
from framewitness.records import FaceQuality

FEWEST = 4
"""Frames that a model over time needs."""
_KEPT_A_SECOND = 15


def _read(name: str, views: list[View]) -> tuple[float, list[np.ndarray]]:
    from framewitness.models.installed import read_views

    return read_views(name, views)


class PublishedExtractor:
    def __init__(self, record: ModelRecord, bench: AnalysisContext, sheet: FeatureColumns) -> None:
        self._record, self._bench, self._sheet = record, bench, sheet
        self._run: list[tuple[int, float, View]] = []
        self._due, self._judged = -np.inf, False

    def see(self, sighting: Sighting, row: int) -> None:
        record, time = self._record, sighting.frame.time
        if sighting.unfit != FaceQuality.USABLE or time < self._due:
            return
        self._run.append((row, time, view_of(record, sighting.frame.image, sighting.face.box)))
        if not record.sequential:
            self._due = time + SPREAD_SECONDS / max(record.frames, 16) - 0.02
            self._judge(np.zeros(1, int))
        elif record.consecutive:
            if len(self._run) == record.frames:
                self._due = self._run[0][1] + SPREAD_SECONDS / 2
                self._judge(np.arange(record.frames))
        else:
            self._due = time + 1 / _KEPT_A_SECOND - 0.02
            if time - self._run[0][1] >= SPREAD_SECONDS:
                self.end()

    def end(self) -> None:
        """A remainder is judged if it is long, or all that there is."""
        if len(self._run) >= (self._record.frames if self._judged else FEWEST):
            self._judge(picks(self._record, len(self._run), self._record.frames))
        self._run = []

    def _judge(self, chosen: np.ndarray) -> None:
        rows, _, views = zip(*(self._run[position] for position in chosen), strict=True)
        self._run, self._judged = [], True
        self._bench.jobs.run(partial(_read, self._record.name, list(views)), partial(self._note, rows))

    def _note(self, rows: tuple[int, ...], reading: tuple[float, list[np.ndarray]]) -> None:
        for row, heat in zip(rows, reading[1], strict=True):
            self._sheet.put(f"logit.{self._record.name}", row, reading[0])
            self._sheet.put(f"heat.{self._record.name}", row, heat.clip(-1e4, 1e4), np.float16)
