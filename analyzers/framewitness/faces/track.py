"""Keep track of every face through a video, a block of frames at a time.

A tracklet is one face followed without a break. Tracklets end at cuts, and when two faces come to overlap, so that
people who cross are never swapped. `faces.identity` later joins tracklets into people.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from framewitness.faces.detect import KNOWN_FACE_OVERLAP, Detection, overlap, refine_faces
from framewitness.faces.follow import MIN_TRACKING_CONFIDENCE, follow_face
from framewitness.faces.roll import with_best_roll
from framewitness.faces.search import FaceSearch
from framewitness.media import Frame
from framewitness.media.crop import box_centre
from framewitness.records import Box, Seed

MAX_FACES = 50
"""Faces that are followed at once, which bounds a frame's time and memory. In a larger crowd the largest are."""
_DISPLACING_SIZE = 1.25
"""In a crowd, a new face must be so many times larger than the smallest to replace it, or equals would take turns."""
_MAX_UNSEEN_FRAMES, _MAX_UNSEEN_FRAMES_IF_DRAWN = 4, 40
"""Frames for which a face may go unseen before its tracklet ends. The analyst draws faces that MTCNN sees badly."""
_CROSSING_OVERLAP = 0.45
"""The `overlap` at which two followed faces could be confused, so that both tracklets end."""
_MIN_FOLLOWED_SIZE = 12
"""Pixels. MTCNN cannot see a smaller face."""


class FrameFaces(NamedTuple):
    by_tracklet: dict[int, Detection]
    crowded: bool
    """More than `MAX_FACES` faces are on screen, and the smaller ones are left out."""


@dataclass
class _ActiveTracklet:
    number: int
    face: Detection
    unseen_frames: int = 0
    drawn: bool = False


class Tracker:
    """Searches the last frame of each block, then follows new faces back to where they came in."""

    def __init__(self, region: Box | None = None, seeds: Sequence[Seed] = ()) -> None:
        self._region, self._seeds = region, seeds
        self._search = FaceSearch(region)
        self._active: list[_ActiveTracklet] = []
        self._previous: Frame | None = None
        self._numbers = count()
        self._overflowed = False
        """A face has been left out for lack of room since the last thorough search."""

    def track(self, block: Sequence[Frame], restart: bool) -> list[FrameFaces]:
        """The faces in each of consecutive frames. `restart` says that they do not follow on from the last block."""
        if restart:
            self._active = []
            self._search.new_shot()
        self._overflowed &= not self._search.next_is_thorough
        faces = [self._advance(frame) for frame in block]
        for position, frame in enumerate(block):
            for seed in self._seeds:
                if seed.frame == frame.index:
                    self._start_tracklet(block, faces, position, _drawn_face(frame.image, seed.box), drawn=True)
        for position in sorted({0, len(block) - 1} if restart else {len(block) - 1}):
            for face in self._search.find(block[position].image, faces[position].values()):
                self._start_tracklet(block, faces, position, face)
        return [FrameFaces(each, self._overflowed and len(each) > MAX_FACES // 2) for each in faces]

    def _advance(self, frame: Frame) -> dict[int, Detection]:
        """Follow the active tracklets into the next frame."""
        previous, self._previous = self._previous, frame
        if previous is None:
            return {}
        followed = [tracklet for tracklet in self._active if self._step(tracklet, previous, frame)]
        self._active = [
            tracklet
            for tracklet in followed
            if all(
                each is tracklet or overlap(tracklet.face.box, each.face.box) <= _CROSSING_OVERLAP for each in followed
            )
        ]
        return {tracklet.number: tracklet.face for tracklet in self._active}

    def _step(self, tracklet: _ActiveTracklet, before: Frame, after: Frame) -> bool:
        """Follow one tracklet into a neighbouring frame, and say whether it goes on."""
        face = tracklet.face = follow_face(tracklet.face, before.image, after.image)
        tracklet.unseen_frames = 0 if face.confidence >= MIN_TRACKING_CONFIDENCE else tracklet.unseen_frames + 1
        x, y = box_centre(face.box)
        left, top, right, bottom = self._region or (0, 0, *after.size)
        plausible = left <= x <= right and top <= y <= bottom and _MIN_FOLLOWED_SIZE <= face.size <= 2 * max(after.size)
        max_unseen = _MAX_UNSEEN_FRAMES_IF_DRAWN if tracklet.drawn else _MAX_UNSEEN_FRAMES
        return bool(plausible) and tracklet.unseen_frames <= max_unseen

    def _start_tracklet(
        self,
        block: Sequence[Frame],
        faces: list[dict[int, Detection]],
        start: int,
        face: Detection,
        drawn: bool = False,
    ) -> None:
        """Add a face at position `start`, unless it is known already, and follow it to both ends of the block."""

        def is_known(position: int, face: Detection) -> bool:
            return any(overlap(face.box, other.box) > KNOWN_FACE_OVERLAP for other in faces[position].values())

        if is_known(start, face) or not (drawn or self._make_room(faces, start, face)):
            return
        number = next(self._numbers)
        face = faces[start][number] = with_best_roll(block[start].image, face)
        for step, positions in (-1, range(start - 1, -1, -1)), (1, range(start + 1, len(block))):
            tracklet = _ActiveTracklet(number, face, drawn=drawn)
            for position in positions:
                goes_on = self._step(tracklet, block[position - step], block[position])
                if not goes_on or is_known(position, tracklet.face) or (step < 0 and tracklet.unseen_frames):
                    break
                faces[position][number] = tracklet.face
        if number in faces[-1]:
            self._active.append(tracklet)

    def _make_room(self, faces: list[dict[int, Detection]], position: int, face: Detection) -> bool:
        """Whether a new face may be followed. In a full frame, the smallest face leaves the block to a larger one."""
        if len(faces[position]) < MAX_FACES:
            return True
        self._overflowed = True
        drawn = {tracklet.number for tracklet in self._active if tracklet.drawn}
        sizes = {number: np.inf if number in drawn else other.size for number, other in faces[position].items()}
        smallest = min(sizes, key=sizes.__getitem__)
        if face.size < _DISPLACING_SIZE * sizes[smallest]:
            return False
        for each in faces:
            each.pop(smallest, None)
        self._active = [tracklet for tracklet in self._active if tracklet.number != smallest]
        return True


def _drawn_face(image: np.ndarray, box: Box) -> Detection:
    """The face in a box that the analyst drew. The box stands as drawn if O-Net sees no face in it."""
    (face,) = refine_faces(image, [np.array(box)])
    return face if face.confidence >= MIN_TRACKING_CONFIDENCE else face._replace(box=np.array(box))
