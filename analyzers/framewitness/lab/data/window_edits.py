"""Ordinary edits of a window of aligned grey faces, shaped (frames, side, side).

Real and fake windows go through the same edits, so that the temporal network cannot take grain, smoothness, sharpness
or shake for a sign of either.
"""

from functools import cache

import cv2
import numpy as np

from framewitness.lab.data.augment import h264, sharpen, temporal_blur
from framewitness.lab.data.corruptions import PATTERNS, Corruption, hit_frames

NOISE_SAMPLES = 1 << 21
"""Grain is cut from one stock of so many random numbers, because drawing them afresh would slow training."""


def to_bytes(values: np.ndarray) -> np.ndarray:
    return (values + np.float32(0.5)).clip(0, 255).astype(np.uint8)


def resized(window: np.ndarray, side: int, method: int) -> np.ndarray:
    return np.stack([cv2.resize(frame, (side, side), interpolation=method) for frame in window])


def shaken(window: np.ndarray, pixels: float, rng: np.random.Generator) -> np.ndarray:
    """Each frame moved at random, with a standard deviation of `pixels`."""
    shifts = rng.normal(0, pixels, (len(window), 2, 1))
    return np.stack(
        [
            cv2.warpAffine(frame, np.hstack([np.eye(2), shift]), frame.shape, borderMode=cv2.BORDER_REFLECT)
            for frame, shift in zip(window, shifts, strict=True)
        ]
    )


@cache
def _noise_stock() -> np.ndarray:
    return np.random.default_rng(0).standard_normal(NOISE_SAMPLES, np.float32)


def grainy(window: np.ndarray, grey_levels: float, rng: np.random.Generator) -> np.ndarray:
    """Grain that is new in every frame. It is coarse half of the time, as it is when a small face has been enlarged."""
    start = rng.integers(NOISE_SAMPLES - window.size)
    grain = _noise_stock()[start : start + window.size].reshape(-1, window.shape[2])
    if rng.random() < 0.5:
        grain = cv2.GaussianBlur(grain, (0, 0), rng.uniform(0.4, 0.9))
    return to_bytes(window + grain.reshape(window.shape) * np.float32(grey_levels / grain[:64].std()))


def denoised(window: np.ndarray, grey_levels: float) -> np.ndarray:
    """A temporal denoiser: changes well under `grey_levels` are held back, and larger ones pass."""
    frames = window.astype(np.float32)
    for number in range(1, len(frames)):
        change = frames[number] - frames[number - 1]
        frames[number] -= 0.85 * change / (1 + (cv2.blur(change, (3, 3)) / np.float32(grey_levels)) ** 2)
    return to_bytes(frames)


def reframed(window: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Shifted, graded, and perhaps mirrored or played backwards."""
    window = np.roll(window, rng.integers(-5, 6, 2), (1, 2))[:: rng.choice([-1, 1], p=[0.2, 0.8])]
    levels = np.linspace(0, 1, 256) ** np.exp(rng.normal(0, 0.17))
    table = to_bytes(255 * ((levels - 0.4) * np.exp(rng.normal(0, 0.15)) + 0.4 + rng.normal(0, 0.04)))
    strip = cv2.LUT(window.reshape(-1, window.shape[2]), table)
    return (cv2.flip(strip, 1) if rng.random() < 0.5 else strip).reshape(window.shape)


def retouched(window: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Any of shake, blur or sharpening, and grain or denoising."""
    if rng.random() < 0.15:
        window = shaken(window, rng.uniform(0.05, 0.35), rng)
    strip, focus, noise = window.reshape(-1, window.shape[2]), rng.random(), rng.random()
    if focus < 0.15:
        window = cv2.GaussianBlur(strip, (0, 0), rng.uniform(0.4, 1.0)).reshape(window.shape)
    elif focus < 0.3:
        window = sharpen(strip, rng.uniform(0.3, 1.3), rng.uniform(0.6, 1.3)).reshape(window.shape)
    if noise < 0.3:
        return grainy(window, np.exp(rng.uniform(np.log(0.5), np.log(7))), rng)
    return denoised(window, rng.uniform(1, 5)) if noise < 0.5 else window


def recoded(window: np.ndarray, share: float, quantiser: int | None) -> np.ndarray:
    """The window as a video with `share` of its resolution would give it, through H.264 if there is a `quantiser`."""
    side, small = window.shape[1], max(32, round(window.shape[1] * share / 2) * 2)
    window = resized(window, small, cv2.INTER_AREA) if small < side else window
    window = h264(window, quantiser) if quantiser else window
    return resized(window, side, cv2.INTER_LINEAR) if small < side else window


def broken_up(window: np.ndarray, fewest: int, rng: np.random.Generator) -> np.ndarray:
    """Half of the frames smeared, starved of bits or, if `fewest` would remain, lost."""
    kind, quantiser, reach = rng.random(), int(rng.integers(12, 34)), int(rng.choice([1, 1, 3]))
    bad = hit_frames(Corruption("", 1, str(rng.choice(PATTERNS, p=[0.15, 0.85]))), len(window), rng)
    if kind < 0.15:
        return window[~bad] if (~bad).sum() >= fewest else window
    return np.where(bad[:, None, None], temporal_blur(window, reach) if kind < 0.3 else h264(window, quantiser), window)
