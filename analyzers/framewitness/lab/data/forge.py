"""Fakes derived from real faces. Each comes with the mask of what was altered."""

import cv2
import numpy as np

from framewitness.lab.data.augment import FILTERS, grade, sharpen


def _blob(side: int, centre: np.ndarray, radii: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A soft, irregular oval. The centre and radii are fractions of the side."""
    angles = np.linspace(0, 2 * np.pi, 14, endpoint=False)
    outline = np.stack([np.cos(angles), np.sin(angles)], axis=1) * rng.uniform(0.88, 1.15, (14, 1))
    mask = np.zeros((side, side), np.float32)
    cv2.fillPoly(mask, [((centre + outline * radii) * side).round().astype(np.int32)], 1.0)
    return cv2.GaussianBlur(mask, (0, 0), side * rng.uniform(0.005, 0.035))


def _rerender(image: np.ndarray, shrink: float, rng: np.random.Generator) -> np.ndarray:
    """The picture as a generator with too few pixels would draw it."""
    side = len(image)
    small = cv2.resize(image, (max(16, round(side * shrink)),) * 2, interpolation=cv2.INTER_AREA)
    return cv2.resize(small, (side, side), interpolation=FILTERS[rng.integers(1, len(FILTERS))])


def _misplace(image: np.ndarray, amount: float, rng: np.random.Generator) -> np.ndarray:
    """Shift, stretch and gently ripple the picture."""
    side = len(image)
    ripple = rng.normal(0, 0.4 * amount * side, (5, 5, 2)).astype(np.float32)
    grid = np.stack(np.meshgrid(np.arange(side), np.arange(side)), axis=2).astype(float)
    grid = (grid - side / 2) * (1 + rng.normal(0, 1.5 * amount, 2)) + side / 2 + rng.normal(0, amount * side, 2)
    field = grid.astype(np.float32) + cv2.resize(ripple, (side, side), interpolation=cv2.INTER_CUBIC)
    return cv2.remap(image, field[..., 0], field[..., 1], cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)


def region_mask(side: int, landmarks: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A mask from 0 to 1 over the face, its mouth or its eyes. `landmarks` are fractions of the side."""
    eyes, mouth = landmarks[:2].mean(axis=0), landmarks[3:].mean(axis=0)
    unit = np.linalg.norm(mouth - eyes)
    region = rng.random()
    if region < 0.5:
        centre, radii = 0.55 * eyes + 0.45 * mouth, np.array([rng.uniform(0.7, 1.0), rng.uniform(0.85, 1.15)])
    elif region < 0.88:
        centre, radii = mouth, np.array([rng.uniform(0.5, 0.95), rng.uniform(0.35, 0.6)])
    else:
        centre, radii = eyes, np.array([rng.uniform(0.5, 0.9), rng.uniform(0.3, 0.5)])
    return _blob(side, centre, radii * unit, rng)


def forge(image: np.ndarray, landmarks: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Blend an altered copy of part of the face back into the picture. Returns the fake and its mask."""
    mask = region_mask(len(image), landmarks, rng)
    donor = grade(image, rng, strength=rng.uniform(0.05, 0.45))
    finish = rng.random()
    if finish < 0.55:
        donor = _rerender(donor, rng.uniform(0.25, 0.65), rng)
    elif finish < 0.8:
        donor = sharpen(donor, rng.uniform(0.6, 2.0))
    donor = _misplace(donor, rng.uniform(0.003, 0.015), rng)
    opacity = mask * min(1.0, rng.uniform(0.6, 1.6))
    return cv2.blendLinear(donor, image, opacity, 1 - opacity), mask
