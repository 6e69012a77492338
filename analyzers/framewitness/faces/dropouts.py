"""Find the frames at which the picture drops out: black ones, and brief bursts of garbage after which it returns."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from framewitness.faces.detect import detect_faces
from framewitness.faces.roll import RIGHT_ANGLES, with_turned_faces
from framewitness.faces.shots import JumpDetector, picture_change, thumbnail_of
from framewitness.media import Frame
from framewitness.records import Box

MAX_BURST_FRAMES = 6
"""Anything longer may be a shot of its own, and is analysed as one."""
_BLACK_LEVEL = 5
"""The brightest grey level in a black frame."""


class ScreenedFrame(NamedTuple):
    frame: Frame
    thumbnail: np.ndarray
    dropped: bool
    """The picture has dropped out in this frame."""


def region_of(image: np.ndarray, region: Box | None) -> tuple[np.ndarray, np.ndarray]:
    """The part of a frame within `region`, which is empty if they do not meet, and its top left corner."""
    left, top, right, bottom = np.clip(region or (0, 0, np.inf, np.inf), 0, image.shape[1::-1] * 2).astype(int)
    return image[top:bottom, left:right], np.array([left, top])


def _screened(frame: Frame, region: Box | None) -> ScreenedFrame:
    part, _ = region_of(frame.image, region)
    thumbnail = thumbnail_of(part if part.size else frame.image)
    return ScreenedFrame(frame, thumbnail, bool(thumbnail.max() <= _BLACK_LEVEL))


def _face_confidence(frame: Frame) -> float:
    """How clearly the frame shows a face that fills an eighth of its height or more."""
    min_size = max(44, min(frame.size) / 8)
    faces = detect_faces(frame.image, min_size) or with_turned_faces(
        frame.image, [], dict.fromkeys(RIGHT_ANGLES, min_size)
    )
    return max((face.confidence for face in faces), default=0)


def screen_dropouts(frames: Iterable[Frame], region: Box | None) -> Iterator[ScreenedFrame]:
    """Each of `frames`, marked if the picture within `region` drops out there."""
    source = (_screened(frame, region) for frame in frames)
    upcoming: deque[ScreenedFrame] = deque()
    jumps = JumpDetector(floor=8, margin=4, rise=2)
    last_good, bursting = None, False
    while current := (upcoming.popleft() if upcoming else next(source, None)):
        if not current.dropped and last_good and current.frame.index - last_good.frame.index <= MAX_BURST_FRAMES + 1:
            change = picture_change(last_good.thumbnail, current.thumbnail)
            if jumps.is_jump(change):
                upcoming.extend(islice(source, MAX_BURST_FRAMES - len(upcoming)))
                recovery = _recovery(last_good, current, upcoming, change)
                # Between two kinds of frame that take turns, the one with the clearer face is the picture.
                bursting = recovery is not None and (
                    bursting or _face_confidence(last_good.frame) > _face_confidence(current.frame)
                )
                if bursting:
                    burst = [current, *(upcoming.popleft() for _ in range(recovery or 0))]
                    yield from (each._replace(dropped=True) for each in burst)
                    continue
            jumps.update(change)
        last_good = last_good if current.dropped else current
        yield current


def _recovery(
    last_good: ScreenedFrame, current: ScreenedFrame, upcoming: Iterable[ScreenedFrame], change: float
) -> int | None:
    """The position in `upcoming` at which the picture is like `last_good` again."""
    for position, later in enumerate(upcoming):
        consecutive = later.frame.index == current.frame.index + position + 1
        if consecutive and picture_change(last_good.thumbnail, later.thumbnail) < change / 2:
            return position
    return None
