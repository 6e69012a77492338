"""How clearly a frame shows a face: by itself, and against the frames around it.

A starved codec or a smeared picture takes detail from some frames and not from their neighbours. The detectors would
mistake that for manipulation, so they prefer the clear frames, and the others lose weight.
"""

from collections import deque

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

CLARITY_FRAMES = 32
"""Frames that are compared with one another. It is about a second, in which light and pose change little."""
_NEAR_FRAMES = 3
"""Frames on either side that count as a frame's near neighbours."""
_NEAR_LOSS, _FAR_LOSS = 0.04, 0.15
"""Shares of its detail that a clear frame may lack, against its near neighbours and against all `CLARITY_FRAMES`."""


def inner_face(aligned: np.ndarray) -> np.ndarray:
    """The grey levels from brow to mouth of an aligned face, without hair or background."""
    return cv2.cvtColor(aligned[20:-12, 20:-20], cv2.COLOR_RGB2GRAY)


def sharpness(aligned: np.ndarray) -> float:
    """An aligned face's fine detail over its contrast. It can be compared between faces."""
    grey = inner_face(aligned).astype(np.float32)
    return float((grey - cv2.GaussianBlur(grey, (0, 0), 1.0)).std() / (grey.std() + 1))


def fine_detail(aligned: np.ndarray) -> float:
    """The natural logarithm of the strength of the finest edges of an aligned face, in RGB or grey."""
    middle = aligned[10:90, 12:84]
    grey = (middle if middle.ndim == 2 else cv2.cvtColor(middle, cv2.COLOR_RGB2GRAY)).astype(np.float32)
    return float(np.log(np.abs(grey - cv2.GaussianBlur(grey, (0, 0), 0.6)).mean() + 0.01))


def detail_loss(details: np.ndarray) -> np.ndarray:
    """How much `fine_detail` each of a run of frames lacks, as a multiple of what a clear frame may lack."""

    def below_neighbours(reach: int, percentile: float) -> np.ndarray:
        around = sliding_window_view(np.pad(details, reach, "reflect"), 2 * reach + 1)
        return np.percentile(around, percentile, axis=1, method="higher") - details

    near, far = below_neighbours(_NEAR_FRAMES, 80), below_neighbours(CLARITY_FRAMES // 2, 75)
    return np.maximum(near / _NEAR_LOSS, far / _FAR_LOSS)


def clear_frames(details: np.ndarray, at_least: int = 0) -> np.ndarray:
    """The positions of the clear frames in a run, made up to `at_least` with the best of the others."""
    losses = detail_loss(details)
    return np.flatnonzero(losses <= np.sort(losses)[:at_least].max(initial=1))


class ClarityWindow:
    """`clear_frames` for frames that arrive one at a time. It remembers the last `CLARITY_FRAMES` of them."""

    def __init__(self) -> None:
        self._details: deque[float] = deque(maxlen=CLARITY_FRAMES)

    def add(self, detail: float) -> None:
        self._details.append(detail)

    def reset(self) -> None:
        self._details.clear()

    def clear_among_latest(self, count: int, at_least: int = 0) -> np.ndarray:
        """The positions of the clear frames within the last `count`. `at_least` applies to the whole window."""
        positions = clear_frames(np.array(self._details), at_least) - (len(self._details) - count)
        return positions[positions >= 0]

    def latest_is_clear(self) -> bool:
        return bool(len(self.clear_among_latest(1)))
