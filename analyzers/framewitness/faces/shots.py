"""Find the cuts between shots, by comparing thumbnails of consecutive frames."""

import cv2
import numpy as np

_THUMBNAIL_SIZE = (48, 27)
"""Width and height in pixels, whatever the frame's shape. At this size grain and small movements average out."""
_BORDER_LEVEL = 8
"""The grey level up to which a pixel counts as a black border."""
_EXPOSURE_GAINS = (0.7, 1.4)
"""The factors by which exposure or a flash may change the brightness within one shot."""


def thumbnail_of(image: np.ndarray) -> np.ndarray:
    """A tiny copy of the frame, cheap at any frame size."""
    width, height = _THUMBNAIL_SIZE
    sampled = cv2.resize(image, (4 * width, 4 * height), interpolation=cv2.INTER_NEAREST)
    return cv2.resize(sampled, _THUMBNAIL_SIZE, interpolation=cv2.INTER_AREA)


def picture_change(before: np.ndarray, after: np.ndarray) -> float:
    """The mean difference between two thumbnails, in grey levels, beyond what a change of brightness explains."""
    lit = np.maximum(before, after).max(axis=2) > _BORDER_LEVEL  # Black borders must not dilute the change.
    if not lit.any():
        return 0.0
    before, after = before[lit].astype(np.float32), after[lit].astype(np.float32)
    gain = np.clip(after.mean() / max(before.mean(), 1), *_EXPOSURE_GAINS)
    return float(np.abs(after - gain * before).mean())


class JumpDetector:
    """Tells a jump in the picture from the shot's usual movement, of which it keeps a running mean.

    All three settings are in grey levels. A jump exceeds `floor`, and three times the usual change by `margin`. One
    change can count for at most twice the usual change plus `rise`, so that a jump hardly raises what is usual.
    """

    def __init__(self, floor: float, margin: float, rise: float) -> None:
        self._floor, self._margin, self._rise = floor, margin, rise
        self._usual = 0.0

    def is_jump(self, change: float) -> bool:
        return change > max(self._floor, 3 * self._usual + self._margin)

    def update(self, change: float) -> None:
        self._usual += 0.5 * (min(change, 2 * self._usual + self._rise) - self._usual)


class CutDetector:
    """A cut is a change far larger than the shot's recent ones."""

    def __init__(self) -> None:
        self._previous: np.ndarray | None = None
        self._jumps = JumpDetector(floor=14, margin=8, rise=5)

    def is_cut(self, thumbnail: np.ndarray) -> bool:
        """Whether this frame, which follows the last one given, begins a new shot."""
        previous, self._previous = self._previous, thumbnail
        change = 0.0 if previous is None else picture_change(previous, thumbnail)
        cut = self._jumps.is_jump(change)
        self._jumps.update(change)
        return cut
