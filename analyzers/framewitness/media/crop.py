"""Square cut-outs of a face, turned upright where the face lies turned.

A box is left, top, right and bottom, in pixels of the frame. A roll is the angle by which a face lies turned, in
degrees clockwise.
"""

from typing import NamedTuple

import cv2
import numpy as np

UPRIGHT_VIEW_SCALE = 2.2
"""Side of an upright view over the face box's longer side. The widest crop of any detector fits inside."""


class Square(NamedTuple):
    """A square in frame pixels. It may reach past the frame's edge."""

    left: int
    top: int
    side: int


class FaceView(NamedTuple):
    """A picture in which a face is upright, and the face's box in that picture."""

    image: np.ndarray
    box: np.ndarray


def box_centre(box: np.ndarray) -> np.ndarray:
    return (box[:2] + box[2:]) / 2


def square_around(box: np.ndarray, scale: float, drop: float = 0) -> Square:
    """The square `scale` times the box's longer side across, its centre `drop` times that side below the box's."""
    left, top, right, bottom = (float(value) for value in box)
    longer = max(right - left, bottom - top)
    side = max(2, round(scale * longer))
    return Square(round((left + right - side) / 2), round((top + bottom - side) / 2 + drop * longer), side)


def cut_out(image: np.ndarray, square: Square) -> np.ndarray:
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
    """The square of `square_around`, resized to `size` pixels: the face as a network sees it."""
    return resize(cut_out(image, square_around(box, scale, drop)), size)


class Rotation:
    """Maps between a frame and a view of it in which a face with the given roll is upright.

    The view is `size` (width, height) pixels, and its middle shows the point `centre` of the frame.
    """

    def __init__(self, roll: float, centre: np.ndarray, size: tuple[int, int]) -> None:
        cos, sin = np.cos(np.radians(float(roll))).round(12), np.sin(np.radians(float(roll))).round(12)
        self._matrix = np.array([[cos, -sin], [sin, cos]])
        # A shift by whole pixels lets a right angle copy pixels exactly. Resampling would blur what detectors read.
        self._shift = np.round(centre - self._matrix @ size / 2)
        self._size, self._right_angle, self._sideways = size, roll % 90 == 0, abs(sin) > abs(cos)

    def view(self, image: np.ndarray, interpolation: int = cv2.INTER_LANCZOS4) -> np.ndarray:
        """The view's pixels, black where it leaves the frame."""
        first_pixel = self.to_frame(np.array([0.5, 0.5])) - 0.5  # OpenCV counts from the middle of a pixel.
        flags = cv2.WARP_INVERSE_MAP | (cv2.INTER_NEAREST if self._right_angle else interpolation)
        return cv2.warpAffine(image, np.column_stack([self._matrix, first_pixel]), self._size, flags=flags)

    def to_frame(self, points: np.ndarray) -> np.ndarray:
        return points @ self._matrix.T + self._shift

    def box_to_frame(self, box: np.ndarray) -> np.ndarray:
        return self._box_at(self.to_frame(box_centre(box)), box)

    def box_to_view(self, box: np.ndarray) -> np.ndarray:
        return self._box_at((box_centre(box) - self._shift) @ self._matrix, box)

    def _box_at(self, centre: np.ndarray, box: np.ndarray) -> np.ndarray:
        """A box keeps the lengths of its sides at any roll, so that its longer side is always the face's size."""
        half = (box[2:] - box[:2])[:: -1 if self._sideways else 1] / 2
        return np.concatenate([centre - half, centre + half])


def rotation_around(box: np.ndarray, roll: float, scale: float) -> Rotation:
    """The rotation to a square view of the face, `scale` times the box's longer side across."""
    side = square_around(box, scale).side
    return Rotation(roll, box_centre(box), (side, side))


def upright_view(image: np.ndarray, box: np.ndarray, roll: float) -> FaceView:
    """What to crop a face from: the frame itself, or for a turned face its surroundings turned upright."""
    if not roll:
        return FaceView(image, box)
    rotation = rotation_around(box, roll, UPRIGHT_VIEW_SCALE)
    return FaceView(rotation.view(image), rotation.box_to_view(box))
