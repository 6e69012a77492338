"""The 2D spectrum of a face, taken from the frame's own pixels because any resizing would rewrite it."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from framewitness.media.crop import Square, cut_out, square_around

BANDS = 16
"""Rings of equal width, from zero frequency to half a cycle a pixel."""
FREQUENCIES = (np.arange(BANDS) + 0.5) / BANDS / 2
"""The middle of each band, in cycles a pixel."""
_CODEC_BLOCK = 16
"""Pixels. Codecs leave a pattern with this period in real and fake faces alike."""
_SIDE_LIMITS = (48, 256)
"""Pixels across the patch. A smaller one cannot fill the bands, and a larger one only costs time."""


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
    """For a patch of this side: its window, each frequency's band, and the frequencies where a peak is sought."""
    axis = np.fft.fftshift(np.fft.fftfreq(side))
    rings = np.minimum(np.hypot(axis[:, None], axis) * 2 * BANDS, BANDS).astype(int)
    on_grid = np.abs(axis * _CODEC_BLOCK - np.round(axis * _CODEC_BLOCK)) < max(8 / side, min(40 / side, 0.32))
    ignored = (on_grid[:, None] & on_grid) | (np.abs(axis[:, None]) < 2 / side) | (np.abs(axis) < 2 / side)
    return np.outer(np.hanning(side), np.hanning(side)), rings, ~ignored & (rings >= BANDS // 4)


def spectrum_of(image: np.ndarray, box: np.ndarray) -> Spectrum:
    """The spectrum of the middle of an upright face."""
    left, top, full = square_around(box, 0.8, 0.05)
    side = int(np.clip(full // _CODEC_BLOCK * _CODEC_BLOCK, *_SIDE_LIMITS))
    inset = (full - side) // 2
    grey = cv2.cvtColor(cut_out(image, Square(left + inset, top + inset, side)), cv2.COLOR_RGB2GRAY).astype(float)
    window, rings, searched = _layout(side)
    power = np.fft.fftshift(np.abs(np.fft.fft2((grey - grey.mean()) / (grey.std() + 1) * window)) ** 2) / side**2
    picture = np.log10(power + 1e-7)
    means = np.bincount(rings.ravel(), picture.ravel()) / np.bincount(rings.ravel())
    high = rings >= BANDS // 2
    above_ring = picture - means[rings]
    ratio = np.log10((power[high].sum() + 1e-7) / (power[~high].sum() + 1e-7))
    return Spectrum(picture.astype(np.float32), means[:BANDS], float(ratio), float(above_ring[searched].max()))
