"""Collects all that is measured of one unbroken piece of track."""

import math

import numpy as np

from framewitness.evidence.base import Bench, Sheet
from framewitness.evidence.catalogue import METHODS
from framewitness.faces.likeness import describe, likeness
from framewitness.faces.sightings import Sighting
from framewitness.media.crop import crop
from framewitness.models.scorers import table
from framewitness.pipeline.parts import Part
from framewitness.records import Track, Unfit

_LIKENESS_STRIDE = 8


def portrait_of(image: np.ndarray, box: np.ndarray) -> np.ndarray:
    return crop(image, box, 1.3, 64)


class Piece:
    def __init__(self, bench: Bench, first: Sighting) -> None:
        self.rows = 0
        self._descriptions = np.zeros(len(table("likeness")["mean"]))
        self._bench, self._number = bench, first.piece
        self._first, self._clear = first.frame.index, 0
        self._portrait = portrait_of(first.frame.image, first.face.box)
        self._geometry, self._sheets = Sheet(), {name: Sheet() for name in METHODS}
        self._meters = [meter(bench, self._sheets[name]) for name, (meter, _) in METHODS.items()]

    def see(self, sighting: Sighting) -> None:
        self._geometry.put("boxes", self.rows, sighting.face.box)
        self._geometry.put("landmarks", self.rows, sighting.face.landmarks)
        self._geometry.put("unfit", self.rows, sighting.unfit, np.float16)
        for meter in self._meters:
            meter.see(sighting, self.rows)
        self.rows += 1
        if sighting.unfit in (Unfit.FIT, Unfit.SMALL):
            if self._clear % _LIKENESS_STRIDE == 0:
                self._descriptions += describe(sighting.stable)
            if self._clear == _LIKENESS_STRIDE:
                self._portrait = portrait_of(sighting.frame.image, sighting.face.box)
            self._clear += 1

    @property
    def likeness(self) -> np.ndarray | None:
        samples = math.ceil(self._clear / _LIKENESS_STRIDE)
        return likeness(self._descriptions / samples, table("likeness")) if samples else None

    def end(self) -> None:
        """Let go of the pictures that the meters hold."""
        self._meters = []

    def part(self) -> Part:
        geometry = self._geometry.columns(self.rows)
        track = Track(
            np.arange(self._first, self._first + self.rows, dtype=np.int32),
            geometry["boxes"],
            geometry["landmarks"],
            geometry["unfit"].astype(np.uint8),
            np.full(self.rows, self._number, np.int32),
        )
        return Part(track, {name: sheet.columns(self.rows) for name, sheet in self._sheets.items()}, self._portrait)
