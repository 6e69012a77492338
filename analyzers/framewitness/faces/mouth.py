"""The look and the movement of the mouth, as a few numbers a frame, for matching it with speech."""

import cv2
import numpy as np

_ROWS, _COLUMNS = 6, 3
"""The grid over one half of the mouth. Speech moves both halves alike, so they are added together."""
FEATURE_GROUPS = 5
"""Shade, edges, redness, and movement down and across since the last frame: one grid of each."""
_DOWNWARD_FLOW_GROUP = 3


def mouth_crop(aligned: np.ndarray) -> np.ndarray:
    """The part of an aligned face from the nose's tip to the chin."""
    return aligned[56:96, 24:72].copy()


def _half_grid(values: np.ndarray, sign: int = 1) -> np.ndarray:
    """Means over a grid, with the right half mirrored onto the left. Sideways movement changes sign in a mirror."""
    grid = cv2.resize(values, (2 * _COLUMNS, _ROWS), interpolation=cv2.INTER_AREA)
    return (grid + sign * grid[:, ::-1])[:, :_COLUMNS].ravel()


def mouth_features(mouth: np.ndarray, before: np.ndarray) -> np.ndarray:
    """The `FEATURE_GROUPS` grids as one vector, from the `mouth_crop` of this frame and of the one before."""
    grey, old = (cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) for image in (mouth, before))
    brightness = float(grey.mean()) + 10
    shade = grey.astype(np.float32) / brightness
    edges = np.abs(cv2.Sobel(shade, cv2.CV_32F, 0, 1))
    redness = (mouth[..., 0].astype(np.float32) - mouth[..., 1]) / brightness
    flow = cv2.calcOpticalFlowFarneback(old, grey, np.zeros((*grey.shape, 2), np.float32), 0.5, 1, 7, 2, 5, 1.1, 0)
    return np.concatenate([*map(_half_grid, (shade, edges, redness, flow[..., 1])), _half_grid(flow[..., 0], -1)])


def opening_speed(features: np.ndarray) -> np.ndarray:
    """How fast the lower lip and chin move away from the upper lip, for each row of `mouth_features`."""
    down = features.reshape(-1, FEATURE_GROUPS, _ROWS, _COLUMNS)[:, _DOWNWARD_FLOW_GROUP, :, 1:]
    return down[:, 3:].mean(axis=(1, 2), dtype=float) - down[:, :2].mean(axis=(1, 2), dtype=float)
