"""From frames to the faces in them, each ready to be measured."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from framewitness.faces.align import stabilised
from framewitness.faces.detect import Detection
from framewitness.faces.quality import unfitness
from framewitness.faces.shots import CutFinder, glimpse
from framewitness.faces.track import Tracker
from framewitness.media import Frame
from framewitness.records import Options, Unfit

_BLOCK = 15
_BLOCK_PIXELS = 70_000_000
"""Bounds the memory that a block of large frames takes."""


class Sighting(NamedTuple):
    """One face in one frame."""

    frame: Frame
    piece: int
    face: Detection
    stable: np.ndarray
    unfit: Unfit
    glimpse: np.ndarray
    """A tiny copy of the whole frame."""


class Scene(NamedTuple):
    frame: Frame
    cut: bool
    sightings: list[Sighting]


def scenes(frames: Iterable[Frame], options: Options) -> Iterator[Scene]:
    """The faces in each of `frames`, which may have gaps between them."""
    tracker, finder = Tracker(options.region, options.seeds), CutFinder()
    block: list[Frame] = []
    glimpses: list[np.ndarray] = []
    fresh, after_cut, last = True, False, None

    def flush() -> Iterator[Scene]:
        for (frame, faces), small in zip(tracker.feed(block, fresh), glimpses, strict=True):
            size = frame.image.shape[1], frame.image.shape[0]
            sightings = []
            for piece, face in sorted(faces.items()):
                stable = stabilised(frame.image, face.landmarks)
                sightings.append(
                    Sighting(frame, piece, face, stable, unfitness(face, stable, size, frame.damaged), small)
                )
            yield Scene(frame, after_cut and frame is block[0], sightings)

    for frame in frames:
        left, top, right, bottom = np.maximum(options.region or (0, 0, 1e6, 1e6), 0).astype(int)
        small = glimpse(frame.image[top:bottom, left:right])
        gap = last is not None and frame.index != last + 1
        cut, last = finder.is_cut(small) and not gap, frame.index
        full = len(block) >= min(_BLOCK, max(2, _BLOCK_PIXELS * 3 // frame.image.size))
        if block and (cut or gap or full):
            yield from flush()
            block, glimpses, fresh, after_cut = [], [], cut or gap, cut
        block.append(frame)
        glimpses.append(small)
    if block:
        yield from flush()
