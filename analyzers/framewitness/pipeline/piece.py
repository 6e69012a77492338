"""Collects all that is measured of one unbroken piece of track."""

import math
import os
import pickle
from typing import IO

import numpy as np

from framewitness.evidence.base import AnalysisContext, FeatureColumns
from framewitness.evidence.catalogue import METHODS, Series
from framewitness.faces.likeness import describe, likeness
from framewitness.faces.sightings import Sighting
from framewitness.media.crop import crop
from framewitness.models.scorers import table
from framewitness.records import FaceQuality, Track

_LIKENESS_STRIDE = 8


def portrait_of(image: np.ndarray, box: np.ndarray) -> np.ndarray:
    return crop(image, box, 1.3, 64)


class TrackletRecorder:
    def __init__(self, bench: AnalysisContext, first: Sighting) -> None:
        self.rows = self._next_row = 0
        """Frames that drop out count only once the face has come back."""
        self.portrait = portrait_of(first.frame.image, first.face.box)
        self._descriptions = np.zeros(len(table("likeness")["mean"]))
        self._jobs, self._number = bench.jobs, first.piece
        self._first, self._clear = first.frame.index, 0
        self._geometry, self._sheets = FeatureColumns(), {name: FeatureColumns() for name in METHODS}
        self._meters = [meter(bench, self._sheets[name]) for name, (meter, _) in METHODS.items()]
        self._shelved: tuple[IO[bytes], int] | None = None

    def see(self, sighting: Sighting) -> None:
        row, self._next_row = self._next_row, self._next_row + 1
        self._geometry.put("boxes", row, sighting.face.box)
        self._geometry.put("landmarks", row, sighting.face.landmarks)
        self._geometry.put("unfit", row, sighting.unfit, np.float16)
        for meter in self._meters:
            meter.see(sighting, row)
        self.rows = self.rows if sighting.dropped else row + 1
        if sighting.unfit in (FaceQuality.USABLE, FaceQuality.SMALL):
            if self._clear % _LIKENESS_STRIDE == 0:
                self._descriptions += describe(sighting.stable)
            if self._clear == _LIKENESS_STRIDE:
                self.portrait = portrait_of(sighting.frame.image, sighting.face.box)
            self._clear += 1

    @property
    def likeness(self) -> np.ndarray | None:
        samples = math.ceil(self._clear / _LIKENESS_STRIDE)
        return likeness(self._descriptions / samples, table("likeness")) if samples else None

    def end(self, shelf: IO[bytes] | None = None) -> None:
        """Let the meters finish. The measures then wait on `shelf`, so that joining pieces does not hold them twice."""
        for meter in self._meters:
            meter.end()
        self._meters = []
        if shelf:
            self._jobs.afterwards(lambda: self._shelve(shelf))

    def _shelve(self, shelf: IO[bytes]) -> None:
        position = shelf.seek(0, os.SEEK_END)
        pickle.dump(self.measures, shelf, protocol=5)
        self._shelved, self._sheets = (shelf, position), {}

    @property
    def measures(self) -> dict[str, Series]:
        if self._shelved:
            shelf, position = self._shelved
            shelf.seek(position)
            return pickle.load(shelf)
        return {name: sheet.columns(self.rows) for name, sheet in self._sheets.items()}

    @property
    def track(self) -> Track:
        geometry = self._geometry.columns(self.rows)
        return Track(
            np.arange(self._first, self._first + self.rows, dtype=np.int32),
            geometry["boxes"],
            geometry["landmarks"],
            geometry["unfit"].astype(np.uint8),
            np.full(self.rows, self._number, np.int32),
        )
