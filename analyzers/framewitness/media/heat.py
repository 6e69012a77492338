"""Heat maps: their colours, and their exact place on the frame."""

from typing import NamedTuple

import cv2
import numpy as np

from framewitness.media.crop import Square

_COLOURS = cv2.applyColorMap(np.linspace(90, 255, 256).astype(np.uint8)[:, None], cv2.COLORMAP_INFERNO)[:, 0, ::-1]
_OPACITY = np.interp(np.arange(256), [0, 120, 200, 255], [0, 0, 230, 255]).astype(np.uint8)
PALETTE = np.column_stack([_COLOURS, _OPACITY])
"""RGBA for a local score from 0 to 1. It is clear below a half, so that a face without signs shows no colour."""
_SATURATED = 3.0
"""A higher logit would spread the hottest colour instead of showing where the peak is."""


class Heat(NamedTuple):
    logits: np.ndarray
    square: Square
    """The part of the frame that the map covers."""
    ceiling: float = _SATURATED
    """What all the detectors together make of the face, so that one detector's whim does not light it up."""

    def rgba(self, side: int) -> np.ndarray:
        """The hottest place takes the score of the whole face, which is the soft maximum of the map."""
        below_peak = self.logits.astype(np.float32) - self.logits.max()
        score = min(float(self.logits.max() + np.log(np.exp(below_peak).mean())), self.ceiling, _SATURATED)
        smooth = cv2.resize(below_peak + np.float32(score), (side, side), interpolation=cv2.INTER_CUBIC)
        return PALETTE[(127.5 + 127.5 * np.tanh(smooth / 2)).astype(np.uint8)]


def paste(image: np.ndarray, rgba: np.ndarray, left: int, top: int, opacity: float = 1.0) -> None:
    """Blend a picture with transparency onto `image`, in place. It may hang over the edge."""
    target = image[max(top, 0) : max(top + rgba.shape[0], 0), max(left, 0) : max(left + rgba.shape[1], 0)]
    part = rgba[max(-top, 0) :, max(-left, 0) :][: target.shape[0], : target.shape[1]]
    alpha = part[..., 3:] * np.float32(opacity / 255)
    target[:] = target * (1 - alpha) + part[..., :3] * alpha + 0.5
