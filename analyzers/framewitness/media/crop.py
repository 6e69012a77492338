"""Square cut-outs of a face, and the way back from a cut-out to the frame."""

from typing import NamedTuple

import cv2
import numpy as np


class Square(NamedTuple):
    """A square in frame pixels. It may reach past the frame's edge."""

    left: int
    top: int
    side: int


def square_around(box: np.ndarray, scale: float, drop: float = 0) -> Square:
    """The square `scale` times the box's longer side across, its centre `drop` times that side below the box's."""
    x0, y0, x1, y1 = (float(value) for value in box)
    longer = max(x1 - x0, y1 - y0)
    side = max(2, round(scale * longer))
    return Square(round((x0 + x1 - side) / 2), round((y0 + y1 - side) / 2 + drop * longer), side)


def cut(image: np.ndarray, square: Square) -> np.ndarray:
    """The square's own pixels, black where it leaves the frame."""
    left, top, side = square
    inside = image[max(top, 0) : max(top + side, 0), max(left, 0) : max(left + side, 0)]
    if inside.shape[:2] == (side, side):
        return inside
    patch = np.zeros((side, side, *image.shape[2:]), image.dtype)
    y, x = max(-top, 0), max(-left, 0)
    patch[y : y + inside.shape[0], x : x + inside.shape[1]] = inside
    return patch


def resize(patch: np.ndarray, size: int) -> np.ndarray:
    """Resize a square patch without aliasing."""
    while len(patch) >= 3 * size:  # Halving is far quicker than one large step, and as good.
        patch = cv2.resize(patch, (len(patch) // 2,) * 2)
    return cv2.resize(patch, (size, size), interpolation=cv2.INTER_AREA if len(patch) > size else cv2.INTER_CUBIC)


def crop(image: np.ndarray, box: np.ndarray, scale: float, size: int, drop: float = 0) -> np.ndarray:
    """The face in `box` as a network sees it."""
    return resize(cut(image, square_around(box, scale, drop)), size)
