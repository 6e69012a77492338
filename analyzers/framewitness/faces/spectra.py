"""The 2D spectrum of a face, taken from the frame's own pixels because any resizing would rewrite it."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from framewitness.media.crop import Square, cut, square_around

BANDS = 16
FREQUENCIES = (np.arange(BANDS) + 0.5) / BANDS / 2
"""The middle of each band, in cycles a pixel."""


class Spectrum(NamedTuple):
    picture: np.ndarray
    """log10 power, with zero frequency in the middle."""
    profile: np.ndarray
    """Mean log10 power in each ring."""
    ratio: float
    """log10 of the energy above a quarter of a cycle a pixel over the energy below."""
    peak: float
    """How far the strongest periodic pattern off the codec's block grid stands above its ring, in log10 power."""


@cache
def _layout(side: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    axis = np.fft.fftshift(np.fft.fftfreq(side))
    rings = np.minimum(np.hypot(axis[:, None], axis) * 2 * BANDS, BANDS).astype(int)
    on_grid = np.abs(axis * 16 - np.round(axis * 16)) < max(8 / side, min(40 / side, 0.32))
    ignored = (on_grid[:, None] & on_grid) | (np.abs(axis[:, None]) < 2 / side) | (np.abs(axis) < 2 / side)
    return np.outer(np.hanning(side), np.hanning(side)), rings, ~ignored & (rings >= BANDS // 4)


def spectrum_of(image: np.ndarray, box: np.ndarray) -> Spectrum:
    left, top, full = square_around(box, 0.8, 0.05)
    side = int(np.clip(full // 16 * 16, 48, 256))
    inset = (full - side) // 2
    grey = cv2.cvtColor(cut(image, Square(left + inset, top + inset, side)), cv2.COLOR_RGB2GRAY).astype(float)
    window, rings, searched = _layout(side)
    power = np.fft.fftshift(np.abs(np.fft.fft2((grey - grey.mean()) / (grey.std() + 1) * window)) ** 2) / side**2
    picture = np.log10(power + 1e-7)
    means = np.bincount(rings.ravel(), picture.ravel()) / np.bincount(rings.ravel())
    high = rings >= BANDS // 2
    standing = picture - means[rings]
    ratio = np.log10((power[high].sum() + 1e-7) / (power[~high].sum() + 1e-7))
    return Spectrum(picture.astype(np.float32), means[:BANDS], float(ratio), float(standing[searched].max()))
