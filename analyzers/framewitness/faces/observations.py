"""From frames to the faces in them, each tracked, aligned and ready to be measured."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from framewitness.faces.align import aligned_face
from framewitness.faces.clarity import fine_detail, sharpness
from framewitness.faces.detect import Detection
from framewitness.faces.dropouts import ScreenedFrame, screen_dropouts
from framewitness.faces.quality import face_quality
from framewitness.faces.shots import CutDetector
from framewitness.faces.track import Tracker
from framewitness.media import Frame
from framewitness.media.crop import FaceView, cut_out, square_around, upright_view
from framewitness.records import Box, FaceQuality, Seed

_BLOCK_FRAMES = 15
"""Frames between searches for new faces. They are held in memory, so that a new face can be followed back."""
_BLOCK_PIXELS = 70_000_000
"""Bounds the memory that a block of large frames takes, at about 200 MB."""
MAX_BLACKOUT_SECONDS = 2.0
"""A face is still followed across black frames that last no longer."""
_FROZEN_CHANGE = 0.1
"""Grey levels a pixel, summed over the colours, under which a face is a repeat. Sensor noise alone gives more."""


@dataclass(frozen=True, eq=False)
class FaceObservation:
    """One face in one frame."""

    frame: Frame
    tracklet: int
    """The number of the unbroken stretch of tracking that it belongs to."""
    face: Detection
    aligned: np.ndarray
    quality: FaceQuality
    thumbnail: np.ndarray
    """A tiny copy of the whole frame, or of the analysed region."""
    sharpness: float
    detail: float
    """`clarity.fine_detail` of the aligned face."""
    frozen: bool = False
    """The face is a repeat of the frame before."""
    dropped: bool = False
    """The picture has dropped out, and the face's place is the one at which it was last seen."""

    @cached_property
    def upright(self) -> FaceView:
        """The picture and the box from which to crop this face."""
        return upright_view(self.frame.image, self.face.box, self.face.roll)


class TrackedFrame(NamedTuple):
    frame: Frame
    cut: bool
    """A new shot begins with this frame."""
    faces: list[FaceObservation]
    crowded: bool
    """More than `track.MAX_FACES` faces are on screen, and the smaller ones are left out."""


class _Block(NamedTuple):
    """Consecutive frames of one shot and one size."""

    frames: list[ScreenedFrame]
    restart: bool
    """Faces cannot be followed into it from the block before."""
    cut: bool


def _blocks(frames: Iterable[Frame], region: Box | None) -> Iterator[_Block]:
    cuts, block = CutDetector(), _Block([], restart=True, cut=False)
    previous, last_picture_time = None, np.inf
    for screened in screen_dropouts(frames, region):
        frame, thumbnail, dropped = screened
        skipped = previous is not None and frame.index != previous.index + 1
        resized = previous is not None and frame.size != previous.size
        blackout = dropped and frame.time - last_picture_time > MAX_BLACKOUT_SECONDS
        cut = blackout or (not dropped and cuts.is_cut(thumbnail) and not skipped)
        previous, last_picture_time = frame, np.inf if blackout else last_picture_time if dropped else frame.time
        restart = cut or skipped or resized
        full = len(block.frames) >= min(_BLOCK_FRAMES, max(2, _BLOCK_PIXELS * 3 // frame.image.size))
        if block.frames and (restart or full):
            yield block
            block = _Block([], restart, cut)
        block.frames.append(screened)
    if block.frames:
        yield block


def _is_frozen(face: Detection, image: np.ndarray, before: np.ndarray | None) -> bool:
    if before is None:
        return False
    square = square_around(face.box, 0.6)
    return cv2.norm(cut_out(image, square), cut_out(before, square), cv2.NORM_L1) < _FROZEN_CHANGE * square.side**2


def _observe(screened: ScreenedFrame, tracklet: int, face: Detection, before: np.ndarray | None) -> FaceObservation:
    frame = screened.frame
    aligned = aligned_face(frame.image, face.landmarks)
    face_sharpness = sharpness(aligned)
    return FaceObservation(
        frame,
        tracklet,
        face,
        aligned,
        face_quality(frame, face, aligned, face_sharpness),
        screened.thumbnail,
        face_sharpness,
        fine_detail(aligned),
        frozen=_is_frozen(face, frame.image, before),
    )


def track_faces(
    frames: Iterable[Frame], region: Box | None = None, seeds: Sequence[Seed] = ()
) -> Iterator[TrackedFrame]:
    """The faces in each of `frames`, which may skip some of the video's.

    Only faces within `region` are sought. `seeds` are faces that the analyst drew because the search missed them.
    """
    tracker, restart, before, crowded = Tracker(region, seeds), True, None, False
    faces: list[FaceObservation] = []
    for block in _blocks(frames, region):
        if block.restart:
            restart, faces, crowded = True, [], False
        pictures = [each.frame for each in block.frames if not each.dropped]
        tracked = iter(tracker.track(pictures, restart) if pictures else ())
        restart = restart and not pictures
        for position, screened in enumerate(block.frames):
            frame = screened.frame
            if screened.dropped:
                faces = [replace(each, frame=frame, quality=FaceQuality.DAMAGED, dropped=True) for each in faces]
            else:
                by_tracklet, crowded = next(tracked)
                faces = [_observe(screened, *numbered, before) for numbered in sorted(by_tracklet.items())]
                before = frame.image
            yield TrackedFrame(frame, block.cut and not position, faces, crowded)
