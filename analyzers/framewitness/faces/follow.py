"""Follow one face from frame to frame.

Optical flow gives smooth motion, and MTCNN's last stage pulls it gently back to the face. The detector alone jitters
by a pixel or two, which would drown a pulse and look like flicker.
"""

import cv2
import numpy as np

from framewitness.faces.detect import Detection, refine
from framewitness.media.crop import cut, resize, square_around

_SIDE = 112
_SCALE = 1.4
_POINTS = np.stack(np.meshgrid(np.linspace(0.34, 0.66, 6), np.linspace(0.3, 0.58, 5)), -1).reshape(-1, 2) * _SIDE
"""Over the brow, eyes and nose, which move with the skull."""
HOLD = 0.6
"""The least confidence at which the detector still counts as seeing the face."""


def motion(before: np.ndarray, after: np.ndarray, box: np.ndarray) -> np.ndarray | None:
    """The 2 x 3 similarity that carries the face in `box` from one frame to the next, if it can be measured."""
    square = square_around(box, _SCALE)
    old, new = (cv2.cvtColor(resize(cut(image, square), _SIDE), cv2.COLOR_RGB2GRAY) for image in (before, after))
    start = _POINTS.astype(np.float32)
    end, found, _ = cv2.calcOpticalFlowPyrLK(old, new, start, start.copy(), winSize=(11, 11), maxLevel=2)
    good = found[:, 0] == 1
    if good.sum() < 10:
        return None
    start, end = (points[good] * square.side / _SIDE + square[:2] for points in (start, end))
    matrix, inliers = cv2.estimateAffinePartial2D(start, end, ransacReprojThreshold=square.side / _SIDE)
    if matrix is None or inliers.sum() < 10 or not 0.85 < np.hypot(*matrix[0, :2]) < 1.18:
        return None
    return matrix


def follow(face: Detection, before: np.ndarray, after: np.ndarray) -> Detection:
    """The face in the next frame. Under a confidence of `HOLD`, its place is only a guess."""
    box, landmarks = face.box, face.landmarks
    matrix = motion(before, after, box)
    if matrix is not None:
        centre, half = matrix @ (*(box[:2] + box[2:]) / 2, 1), np.hypot(*matrix[0, :2]) * (box[2:] - box[:2]) / 2
        box, landmarks = np.concatenate([centre - half, centre + half]), landmarks @ matrix[:, :2].T + matrix[:, 2]
    (seen,) = refine(after, [box])
    if seen.confidence < HOLD:
        return Detection(box, landmarks, seen.confidence)
    error = np.abs(seen.landmarks - landmarks).mean() / face.size
    pull = 1.0 if matrix is None else float(np.clip(0.06 + (error / 0.07) ** 4, 0, 1))
    box_pull = max(pull, 0.2)
    return Detection(
        box + box_pull * (seen.box - box), landmarks + pull * (seen.landmarks - landmarks), seen.confidence
    )
