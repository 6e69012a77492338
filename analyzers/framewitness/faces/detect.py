"""Face detection with MTCNN (Zhang et al., 2016), whose three networks and weights are facenet-pytorch's.

P-Net proposes boxes over the whole frame, R-Net discards most of them, and O-Net corrects the rest and places their
landmarks. All three expect an upright face; `faces.roll` uses them on turned ones.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import cv2
import numpy as np

from framewitness.media.crop import crop, square_around
from framewitness.runtime import Network

MIN_CONFIDENCE = 0.9
"""The O-Net probability from which a box counts as a new face."""
_PNET_THRESHOLD, _RNET_THRESHOLD = 0.6, 0.7
"""The probabilities that a box needs to go on to the next network, as in facenet-pytorch."""
_PNET_SIDE, _RNET_SIDE, _ONET_SIDE = 12, 24, 48
"""Pixels across the square that each network judges. P-Net slides its square in steps of two pixels."""
_PYRAMID_STEP = 0.68
"""Size of each level of the image pyramid over the one before. P-Net's tolerance of size bridges the steps."""
_SUPPRESSION_IOU = 0.5
"""Intersection over union above which two proposals are taken for one."""
_SAME_FACE_OVERLAP = 0.6
"""The `overlap` above which two finished detections are one face."""
KNOWN_FACE_OVERLAP = 0.3
"""The `overlap` with a known face above which a detection is not a new face."""
_MAX_PROPOSALS = 600
"""Bounds the time that a frame full of face-like texture can take."""


class Detection(NamedTuple):
    """One face in one picture. Positions are in that picture's pixels."""

    box: np.ndarray
    """Left, top, right, bottom."""
    landmarks: np.ndarray
    """Five (x, y) points: eyes, nose, mouth corners. Each pair starts at the left of the upright face's picture."""
    confidence: float
    roll: float = 0.0
    """Degrees clockwise by which the face is taken to lie turned. It is 0 for a head that only leans."""

    @property
    def size(self) -> float:
        """The box's longer side."""
        return float((self.box[2:] - self.box[:2]).max())


@cache
def mtcnn_stage(name: str) -> Network:
    """`PNet`, `RNet` or `ONet`, ready to run."""

    def build() -> Any:
        import facenet_pytorch
        import torch

        side = {"PNet": 50, "RNet": _RNET_SIDE, "ONet": _ONET_SIDE}[name]  # P-Net takes any size.
        return getattr(facenet_pytorch, name)(), torch.zeros(1, 3, side, side), (2, 3) if name == "PNet" else (0,)

    return Network(f"mtcnn-{name}", build)


def _run(name: str, images: np.ndarray) -> list[np.ndarray]:
    return mtcnn_stage(name)((images.transpose(0, 3, 1, 2).astype(np.float32) - 127.5) / 128)


def overlap(a: np.ndarray, b: np.ndarray) -> float:
    """The share of the smaller box that lies in the other."""
    shared = np.clip(np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2]), 0, None).prod()
    return float(shared / max(min((a[2:] - a[:2]).prod(), (b[2:] - b[:2]).prod()), 1e-6))


def _non_maximum_suppression(boxes: np.ndarray, scores: np.ndarray, threshold: float) -> np.ndarray:
    sized = np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]])
    return boxes[np.array(cv2.dnn.NMSBoxes(sized.tolist(), scores.tolist(), threshold, _SUPPRESSION_IOU), int)]


def _propose(image: np.ndarray, min_size: float) -> np.ndarray:
    height, width = image.shape[:2]
    level, scale = image, _PNET_SIDE / min_size
    while len(level) > 4 * scale * height:  # Halving is far quicker than one large step, and as good.
        level = cv2.resize(level[: len(level) // 2 * 2, : level.shape[1] // 2 * 2], None, fx=0.5, fy=0.5)
        if min(level.shape[:2]) < _PNET_SIDE:
            break
    boxes, scores = [np.zeros((0, 4))], [np.zeros(0)]
    while min(height, width) * scale >= _PNET_SIDE:
        level = cv2.resize(level, (round(width * scale), round(height * scale)), interpolation=cv2.INTER_AREA)
        shifts, probabilities = _run("PNet", level[None])
        y, x = np.nonzero(probabilities[0, 1] >= _PNET_THRESHOLD)
        cells = np.stack([x, y, x, y], axis=1) * 2 + (0, 0, _PNET_SIDE, _PNET_SIDE)
        boxes.append((cells + shifts[0][:, y, x].T * _PNET_SIDE) / scale)
        scores.append(probabilities[0, 1, y, x])
        scale *= _PYRAMID_STEP
    return _non_maximum_suppression(np.concatenate(boxes), np.concatenate(scores), _PNET_THRESHOLD)[:_MAX_PROPOSALS]


def _run_on_boxes(name: str, side: int, image: np.ndarray, boxes: Sequence[np.ndarray]) -> tuple[np.ndarray, ...]:
    """Run R-Net or O-Net. Returns the corrected boxes, the squares that it saw, and its other outputs."""
    shifts, *others = _run(name, np.stack([crop(image, box, 1.0, side) for box in boxes]))
    squares = np.array([square_around(box, 1.0) for box in boxes], np.float32)
    corners, sides = squares[:, :2], squares[:, 2:]
    return np.hstack([corners, corners + sides]) + shifts * sides, squares, *others


def candidate_boxes(image: np.ndarray, min_size: float) -> list[np.ndarray]:
    """The boxes of about `min_size` pixels or more that P-Net and R-Net take for upright faces."""
    proposals = _propose(image, min_size)
    if not len(proposals):
        return []
    boxes, _, probabilities = _run_on_boxes("RNet", _RNET_SIDE, image, list(proposals))
    return list(_non_maximum_suppression(boxes, probabilities[:, 1], _RNET_THRESHOLD))


def refine_faces(image: np.ndarray, boxes: Sequence[np.ndarray]) -> list[Detection]:
    """O-Net's box, landmarks and confidence for each of `boxes`. It is cheap enough to run on every frame."""
    if not len(boxes):
        return []
    corrected, squares, points, probabilities = _run_on_boxes("ONet", _ONET_SIDE, image, boxes)
    landmarks = squares[:, None, :2] + points.reshape(-1, 2, 5).transpose(0, 2, 1) * squares[:, None, 2:]
    return [Detection(*face) for face in zip(corrected, landmarks, probabilities[:, 1].tolist(), strict=True)]


def distinct_faces(candidates: Sequence[Detection], min_confidence: float) -> list[Detection]:
    """The most confident detection of each face, largest face first."""
    faces: list[Detection] = []
    for face in sorted(candidates, key=lambda face: -face.confidence):
        if face.confidence >= min_confidence and all(overlap(face.box, f.box) < _SAME_FACE_OVERLAP for f in faces):
            faces.append(face)
    return sorted(faces, key=lambda face: -face.size)


def detect_faces(image: np.ndarray, min_size: float) -> list[Detection]:
    """Every upright face of about `min_size` pixels or more, largest first."""
    return distinct_faces(refine_faces(image, candidate_boxes(image, min_size)), MIN_CONFIDENCE)
