"""MTCNN: a search of the whole frame, and a cheap second look at a face whose place is roughly known.

The three networks and their weights are facenet-pytorch's.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import cv2
import numpy as np

from framewitness.media.crop import crop, square_around
from framewitness.runtime import Network

CONFIDENCE = 0.9
_CELL = 12
"""The first stage looks at squares of this side, every two pixels."""
_MOST_CANDIDATES = 600


class Detection(NamedTuple):
    box: np.ndarray
    """Left, top, right, bottom."""
    landmarks: np.ndarray
    """Five (x, y) points, each pair from the picture's left: eyes, nose, mouth corners."""
    confidence: float

    @property
    def size(self) -> float:
        return float((self.box[2:] - self.box[:2]).max())


@cache
def stage(name: str) -> Network:
    def build() -> Any:
        import facenet_pytorch
        import torch

        side = {"PNet": 50, "RNet": 24, "ONet": 48}[name]
        return getattr(facenet_pytorch, name)(), torch.zeros(1, 3, side, side), (2, 3) if name == "PNet" else (0,)

    return Network(f"mtcnn-{name}", build)


def _run(name: str, images: np.ndarray) -> list[np.ndarray]:
    return stage(name)((images.transpose(0, 3, 1, 2).astype(np.float32) - 127.5) / 128)


def overlap(a: np.ndarray, b: np.ndarray) -> float:
    """The share of the smaller box that lies in the other."""
    shared = np.clip(np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2]), 0, None).prod()
    return float(shared / max(min((a[2:] - a[:2]).prod(), (b[2:] - b[:2]).prod()), 1e-6))


def _strongest(boxes: np.ndarray, scores: np.ndarray, threshold: float, iou: float) -> np.ndarray:
    sized = np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]])
    return boxes[np.array(cv2.dnn.NMSBoxes(sized.tolist(), scores.tolist(), threshold, iou), int)]


def _propose(image: np.ndarray, smallest: float) -> np.ndarray:
    height, width = image.shape[:2]
    level, scale = image, _CELL / smallest
    while len(level) > 4 * scale * height:  # Halving is far quicker than one large step, and as good.
        level = cv2.resize(level[: len(level) // 2 * 2, : level.shape[1] // 2 * 2], None, fx=0.5, fy=0.5)
        if min(level.shape[:2]) < _CELL:
            break
    boxes, scores = [np.zeros((0, 4))], [np.zeros(0)]
    while min(height, width) * scale >= _CELL:
        level = cv2.resize(level, (round(width * scale), round(height * scale)), interpolation=cv2.INTER_AREA)
        shifts, odds = _run("PNet", level[None])
        y, x = np.nonzero(odds[0, 1] >= 0.6)
        cells = np.stack([x, y, x, y], axis=1) * 2 + (0, 0, _CELL, _CELL)
        boxes.append((cells + shifts[0][:, y, x].T * _CELL) / scale)
        scores.append(odds[0, 1, y, x])
        scale *= 0.68
    return _strongest(np.concatenate(boxes), np.concatenate(scores), 0.6, 0.5)[:_MOST_CANDIDATES]


def _look(name: str, side: int, image: np.ndarray, boxes: Sequence[np.ndarray]) -> tuple[np.ndarray, ...]:
    """Run a later stage. Returns the corrected boxes, the squares that it saw, and its other outputs."""
    shifts, *others = _run(name, np.stack([crop(image, box, 1.0, side) for box in boxes]))
    squares = np.array([square_around(box, 1.0) for box in boxes], np.float32)
    corners, sides = squares[:, :2], squares[:, 2:]
    return np.hstack([corners, corners + sides]) + shifts * sides, squares, *others


def search(image: np.ndarray, smallest: float) -> list[Detection]:
    """Every face at least about `smallest` pixels across, largest first."""
    candidates = _propose(image, smallest)
    if not len(candidates):
        return []
    boxes, _, odds = _look("RNet", 24, image, list(candidates))
    faces: list[Detection] = []
    for face in sorted(refine(image, list(_strongest(boxes, odds[:, 1], 0.7, 0.5))), key=lambda f: -f.confidence):
        if face.confidence >= CONFIDENCE and all(overlap(face.box, other.box) < 0.6 for other in faces):
            faces.append(face)
    return sorted(faces, key=lambda face: -face.size)


def refine(image: np.ndarray, boxes: Sequence[np.ndarray]) -> list[Detection]:
    """What MTCNN's last stage makes of each box."""
    if not len(boxes):
        return []
    moved, squares, points, odds = _look("ONet", 48, image, boxes)
    landmarks = squares[:, None, :2] + points.reshape(-1, 2, 5).transpose(0, 2, 1) * squares[:, None, 2:]
    return [Detection(*face) for face in zip(moved, landmarks, odds[:, 1].tolist(), strict=True)]
