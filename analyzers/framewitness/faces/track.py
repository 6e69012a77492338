"""Keep track of every face through a video, a block of frames at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from framewitness.errors import FramewitnessError
from framewitness.faces.detect import CONFIDENCE, Detection, overlap, refine, search
from framewitness.faces.follow import HOLD, follow
from framewitness.media import Frame
from framewitness.records import Box, Seed

MAX_FACES = 50
_PATIENCE = 4
"""Frames for which a face may go unseen before its piece of track ends."""
_THOROUGH_EVERY = 5
"""One search in this many goes down to the smallest faces."""


@dataclass
class _Live:
    piece: int
    face: Detection
    unseen: int = 0
    drawn: bool = False


class Tracker:
    """Searches the last frame of each block, then follows new faces back to where they came in.

    A piece of track is one face followed without a break. Pieces end at cuts, and when two faces come to overlap, so
    that people who cross are never swapped.
    """

    def __init__(self, region: Box | None = None, seeds: Sequence[Seed] = ()) -> None:
        self._region, self._seeds = region, seeds
        self._live: list[_Live] = []
        self._previous: Frame | None = None
        self._pieces = count()
        self._searches = 0

    def feed(self, block: Sequence[Frame], fresh: bool) -> Iterator[tuple[Frame, dict[int, Detection]]]:
        """Yield the faces of each frame by piece. `fresh` says that the block does not follow on from the last."""
        if fresh:
            self._live, self._searches = [], 0
        found = [(0, face) for face in self._search(block[0].image)] if fresh else []
        if len(block) > 1 or not fresh:
            found += [(len(block) - 1, face) for face in self._search(block[-1].image)]
        seen = [self._advance(frame) for frame in block]
        for position, frame in enumerate(block):
            for seed in self._seeds:
                if seed.frame == frame.index:
                    self._begin(block, seen, position, _drawn_face(frame.image, seed.box), drawn=True)
        for position, face in found:
            self._begin(block, seen, position, face)
        yield from zip(block, seen, strict=True)

    def _search(self, image: np.ndarray) -> list[Detection]:
        left, top, right, bottom = np.clip(self._region or (0, 0, np.inf, np.inf), 0, image.shape[1::-1] * 2).astype(
            int
        )
        part = image[top:bottom, left:right]
        thorough, self._searches = self._searches % _THOROUGH_EVERY == 0, self._searches + 1
        across = float(np.sqrt(part.shape[0] * part.shape[1]))
        found = search(part, max(24, across / 32) if thorough else max(44, across / 14)) if across else []
        if len(found) > MAX_FACES:
            raise FramewitnessError(
                f"A frame shows over {MAX_FACES} faces, which is the limit; analyse a region of it."
            )
        moved = refine(image, [face.box + np.array([left, top, left, top]) for face in found])
        return [face for face in moved if face.confidence >= CONFIDENCE]

    def _advance(self, frame: Frame) -> dict[int, Detection]:
        previous, self._previous = self._previous, frame
        if previous is None:
            return {}
        self._live = [live for live in self._live if self._step(live, previous, frame)]
        tangled = {
            live.piece
            for live in self._live
            for other in self._live
            if live is not other and overlap(live.face.box, other.face.box) > 0.45
        }
        self._live = [live for live in self._live if live.piece not in tangled]
        return {live.piece: live.face for live in self._live}

    def _step(self, live: _Live, before: Frame, after: Frame) -> bool:
        live.face = follow(live.face, before.image, after.image)
        live.unseen = 0 if live.face.confidence >= HOLD else live.unseen + 1
        x, y = (live.face.box[:2] + live.face.box[2:]) / 2
        left, top, right, bottom = self._region or (0, 0, *after.image.shape[1::-1])
        inside = left <= x <= right and top <= y <= bottom and 12 <= live.face.size <= 2 * max(after.image.shape)
        return bool(inside) and live.unseen <= (10 if live.drawn else 1) * _PATIENCE

    def _begin(
        self, block: Sequence[Frame], seen: list[dict[int, Detection]], start: int, face: Detection, drawn: bool = False
    ) -> None:
        """Start a piece, unless the face is known already, and follow it to both ends of the block."""

        def taken(position: int, face: Detection) -> bool:
            return any(overlap(face.box, other.box) > 0.3 for other in seen[position].values())

        if taken(start, face):
            return
        piece = next(self._pieces)
        seen[start][piece] = face
        for step, positions in (-1, range(start - 1, -1, -1)), (1, range(start + 1, len(block))):
            live = _Live(piece, face, drawn=drawn)
            for position in positions:
                alive = self._step(live, block[position - step], block[position])
                if not alive or taken(position, live.face) or (step < 0 and live.unseen):
                    break
                seen[position][piece] = live.face
        if piece in seen[-1]:
            self._live.append(live)


def _drawn_face(image: np.ndarray, box: Box) -> Detection:
    (face,) = refine(image, [np.array(box)])
    return face if face.confidence >= HOLD else face._replace(box=np.array(box))
