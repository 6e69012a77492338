"""Follow one face from frame to frame.

Optical flow gives smooth motion, and MTCNN's O-Net pulls it gently back to the face. The detector alone jitters by a
pixel or two, which would drown a pulse and look like flicker.
"""

import cv2
import numpy as np

from framewitness.faces.detect import Detection
from framewitness.faces.roll import refine_at_roll, with_roll_updated
from framewitness.media.crop import Rotation, box_centre, cut_out, resize, square_around

MIN_TRACKING_CONFIDENCE = 0.6
"""The O-Net probability from which a face that is being followed still counts as seen."""
_PATCH_SIDE, _PATCH_SCALE = 112, 1.4
"""Flow is measured in a patch of so many pixels, which spans so many times the face, so that size costs no time."""
_FLOW_POINTS = np.stack(np.meshgrid(np.linspace(0.34, 0.66, 6), np.linspace(0.3, 0.58, 5)), -1).reshape(-1, 2)
"""As fractions of the patch: over the brow, eyes and nose, which move with the skull."""
_MIN_AGREEING_POINTS = 10
"""A third of `_FLOW_POINTS`. Fewer may be following a hand or the background."""
_ZOOM_LIMITS = (0.85, 1.18)
"""No face shrinks or grows by more in one frame, so a flow that says so is wrong."""
_MIN_LANDMARK_PULL, _MIN_BOX_PULL = 0.06, 0.2
"""Shares of the way to the detector's reading that each frame goes at least, so that the flow cannot drift."""
_FULL_PULL_ERROR = 0.07
"""The disagreement of flow and detector, as a share of the face's size, at which the detector alone is believed."""


def _motion(before: np.ndarray, after: np.ndarray, face: Detection) -> np.ndarray | None:
    """The 2 x 3 similarity transform that carries the face from one frame to the next, if it can be measured."""
    square = square_around(face.box, _PATCH_SCALE)
    old, new = (
        cv2.cvtColor(resize(cut_out(image, square), _PATCH_SIDE), cv2.COLOR_RGB2GRAY) for image in (before, after)
    )
    rotation = Rotation(face.roll, np.full(2, _PATCH_SIDE / 2), (_PATCH_SIDE, _PATCH_SIDE))
    start = rotation.to_frame(_FLOW_POINTS * _PATCH_SIDE).astype(np.float32)
    end, found, _ = cv2.calcOpticalFlowPyrLK(old, new, start, start.copy(), winSize=(11, 11), maxLevel=2)
    good = found[:, 0] == 1
    if good.sum() < _MIN_AGREEING_POINTS:
        return None
    start, end = (points[good] * square.side / _PATCH_SIDE + square[:2] for points in (start, end))
    matrix, inliers = cv2.estimateAffinePartial2D(start, end, ransacReprojThreshold=square.side / _PATCH_SIDE)
    if matrix is None or inliers.sum() < _MIN_AGREEING_POINTS:
        return None
    return matrix if _ZOOM_LIMITS[0] < np.hypot(*matrix[0, :2]) < _ZOOM_LIMITS[1] else None


def follow_face(face: Detection, before: np.ndarray, after: np.ndarray) -> Detection:
    """The face in the next frame. Under a confidence of `MIN_TRACKING_CONFIDENCE`, its place is only a guess."""
    box, landmarks = face.box, face.landmarks
    matrix = _motion(before, after, face)
    if matrix is not None:
        centre, half = matrix @ (*box_centre(box), 1), np.hypot(*matrix[0, :2]) * (box[2:] - box[:2]) / 2
        box, landmarks = np.concatenate([centre - half, centre + half]), landmarks @ matrix[:, :2].T + matrix[:, 2]
    seen = refine_at_roll(after, box, face.roll)
    if seen.confidence < MIN_TRACKING_CONFIDENCE:
        return Detection(box, landmarks, seen.confidence, face.roll)
    error = np.abs(seen.landmarks - landmarks).mean() / face.size
    pull = 1.0 if matrix is None else float(np.clip(_MIN_LANDMARK_PULL + (error / _FULL_PULL_ERROR) ** 4, 0, 1))
    box = box + max(pull, _MIN_BOX_PULL) * (seen.box - box)
    landmarks = landmarks + pull * (seen.landmarks - landmarks)
    return with_roll_updated(after, Detection(box, landmarks, seen.confidence, face.roll))
