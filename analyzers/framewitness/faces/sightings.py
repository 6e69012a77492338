"""From frames to the faces in them, each ready to be measured."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import cv2
import numpy as np

from framewitness.faces.align import stabilised
from framewitness.faces.clarity import detail
from framewitness.faces.detect import Detection
from framewitness.faces.dropouts import Glimpsed, glimpsed
from framewitness.faces.quality import unfitness
from framewitness.faces.shots import CutFinder
from framewitness.faces.track import Tracker
from framewitness.media import Frame
from framewitness.media.crop import cut, square_around
from framewitness.records import FaceQuality, Options

_BLOCK = 15
_BLOCK_PIXELS = 70_000_000
"""Bounds the memory that a block of large frames takes."""
BLACKOUT = 2.0
"""Seconds of black frames across which a face is still followed."""


class Sighting(NamedTuple):
    """One face in one frame."""

    frame: Frame
    piece: int
    face: Detection
    stable: np.ndarray
    unfit: FaceQuality
    glimpse: np.ndarray
    """A tiny copy of the whole frame."""
    detail: float
    frozen: bool = False
    """The face is a repeat of the frame before."""
    dropped: bool = False
    """The picture has dropped out, and the face's place is the one at which it was last seen."""


class Scene(NamedTuple):
    frame: Frame
    cut: bool
    sightings: list[Sighting]


class _Block(NamedTuple):
    frames: list[Glimpsed]
    fresh: bool
    """It does not follow on from the block before."""
    cut: bool


def _blocks(frames: Iterable[Frame], options: Options) -> Iterator[_Block]:
    finder, block, last, lit_at = CutFinder(), _Block([], True, False), None, np.inf
    for each in glimpsed(frames, options.region):
        frame, small, dropped = each
        gap = last is not None and frame.index != last + 1
        ended = dropped and frame.time - lit_at > BLACKOUT
        is_cut = ended or (not dropped and finder.is_cut(small) and not gap)
        last, lit_at = frame.index, np.inf if ended else lit_at if dropped else frame.time
        full = len(block.frames) >= min(_BLOCK, max(2, _BLOCK_PIXELS * 3 // frame.image.size))
        if block.frames and (is_cut or gap or full):
            yield block
            block = _Block([], is_cut or gap, is_cut)
        block.frames.append(each)
    if block.frames:
        yield block


def _is_frozen(face: Detection, image: np.ndarray, before: np.ndarray | None) -> bool:
    square = square_around(face.box, 0.6)
    return before is not None and cv2.norm(cut(image, square), cut(before, square), cv2.NORM_L1) < 0.1 * square.side**2


def scenes(frames: Iterable[Frame], options: Options) -> Iterator[Scene]:
    """The faces in each of `frames`, which may have gaps between them."""
    tracker, fresh, before = Tracker(options.region, options.seeds), True, None
    sightings: list[Sighting] = []
    for block in _blocks(frames, options):
        if block.fresh:
            fresh, sightings = True, []
        lit = [each.frame for each in block.frames if not each.dropped]
        tracked, fresh = dict(tracker.feed(lit, fresh) if lit else ()), fresh and not lit
        for position, (frame, small, _) in enumerate(block.frames):
            if frame in tracked:
                size, sightings = (frame.image.shape[1], frame.image.shape[0]), []
                for piece, face in sorted(tracked[frame].items()):
                    stable = stabilised(frame.image, face.landmarks)
                    unfit, frozen = unfitness(face, stable, size, frame.damaged), _is_frozen(face, frame.image, before)
                    sightings.append(Sighting(frame, piece, face, stable, unfit, small, detail(stable), frozen))
                before = frame.image
            else:
                sightings = [each._replace(frame=frame, unfit=FaceQuality.DAMAGED, dropped=True) for each in sightings]
            yield Scene(frame, block.cut and not position, sightings)
