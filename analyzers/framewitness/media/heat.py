"""Heat maps: their colours, and their exact place on the frame."""

from typing import NamedTuple

import cv2
import numpy as np

from framewitness.media.crop import Rotation, Square, rotation_around, square_around

_COLOURS = cv2.applyColorMap(np.linspace(90, 255, 256).astype(np.uint8)[:, None], cv2.COLORMAP_INFERNO)[:, 0, ::-1]
_OPACITY = np.interp(np.arange(256), [0, 120, 200, 255], [0, 0, 230, 255]).astype(np.uint8)
PALETTE = np.column_stack([_COLOURS, _OPACITY])
"""RGBA for a local score from 0 to 1. It is clear below a half, so that a face without signs shows no colour."""
_MAX_LOGIT = 3.0
"""A higher logit would spread the hottest colour instead of showing where the peak is."""


class Heat(NamedTuple):
    """Where in a face a detector found signs of manipulation."""

    logits: np.ndarray
    """A square grid over the upright face."""
    square: Square
    """The part of the frame that `rgba` covers."""
    ceiling: float = _MAX_LOGIT
    """The logit that all the detectors together give the face. No place is drawn hotter than that."""
    roll: float = 0.0
    """Degrees clockwise by which the face, and so the grid, lies turned in the frame."""

    def rgba(self, side: int) -> np.ndarray:
        """The map as a picture to lay over `square`. Its hottest place takes the logit of the whole face."""
        below_peak = self.logits.astype(np.float32) - self.logits.max()
        face_logit = min(float(self.logits.max() + np.log(np.exp(below_peak).mean())), self.ceiling, _MAX_LOGIT)
        upright_side = max(1, round(side / _bounding_scale(self.roll)))
        smooth = cv2.resize(below_peak + np.float32(face_logit), (upright_side,) * 2, interpolation=cv2.INTER_CUBIC)
        levels = (127.5 + 127.5 * np.tanh(smooth / 2)).astype(np.uint8)
        return PALETTE[Rotation(-self.roll, np.full(2, upright_side / 2), (side, side)).view(levels, cv2.INTER_LINEAR)]


def _bounding_scale(roll: float) -> float:
    """Side of the level square that holds a turned one, over the turned one's side."""
    return float(abs(np.cos(np.radians(roll))) + abs(np.sin(np.radians(roll))))


def heat_on_face(
    logits: np.ndarray, box: np.ndarray, roll: float, scale: float, drop: float, ceiling: float = _MAX_LOGIT
) -> Heat:
    """Place on the frame a map over the upright face's `square_around(box, scale, drop)`."""
    if not roll:
        return Heat(logits, square_around(box, scale, drop), ceiling)
    rotation = rotation_around(box, roll, scale)
    left, top, side = square_around(rotation.box_to_view(box), scale, drop)
    covered = rotation.box_to_frame(np.array([left, top, left + side, top + side]))
    return Heat(logits, square_around(covered, _bounding_scale(roll)), ceiling, float(roll))


def paste(image: np.ndarray, rgba: np.ndarray, left: int, top: int, opacity: float = 1.0) -> None:
    """Blend a picture with transparency onto `image`, in place. It may hang over the edge."""
    target = image[max(top, 0) : max(top + rgba.shape[0], 0), max(left, 0) : max(left + rgba.shape[1], 0)]
    part = rgba[max(-top, 0) :, max(-left, 0) :][: target.shape[0], : target.shape[1]]
    alpha = part[..., 3:] * np.float32(opacity / 255)
    target[:] = target * (1 - alpha) + part[..., :3] * alpha + 0.5
