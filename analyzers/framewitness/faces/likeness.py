"""A description of a face's colours and contours, for telling the people of one video apart.

It is no face recognition: it expects the same light and a similar angle.
"""

import cv2
import numpy as np

_GRID = (8, 8)
_ANGLES = np.arange(8) * np.pi / 4


def describe(stable: np.ndarray) -> np.ndarray:
    lab = cv2.cvtColor(stable, cv2.COLOR_RGB2LAB).astype(np.float32)
    colours = (cv2.resize(lab, _GRID, interpolation=cv2.INTER_AREA) - 128) / [60, 10, 10]
    shade = np.log(lab[..., 0] + 15)
    across, down = cv2.Sobel(shade, cv2.CV_32F, 1, 0), cv2.Sobel(shade, cv2.CV_32F, 0, 1)
    slopes = (np.maximum(0, np.cos(angle) * across + np.sin(angle) * down) ** 2 for angle in _ANGLES)
    contours = np.dstack([cv2.resize(slope, _GRID, interpolation=cv2.INTER_AREA) for slope in slopes]) ** 0.25
    return np.concatenate([colours.ravel(), (contours / (contours.mean() + 1e-9)).ravel()])


def likeness(description: np.ndarray, model: dict[str, np.ndarray]) -> np.ndarray:
    """A unit vector along the directions in which people differ more than one person's frames do."""
    vector = (description - model["mean"]) @ model["directions"]
    return vector / np.linalg.norm(vector)
