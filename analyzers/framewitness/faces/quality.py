"""When not to judge a face."""

import cv2
import numpy as np

from framewitness.faces.detect import Detection
from framewitness.faces.follow import HOLD
from framewitness.records import FaceQuality, Track

SMALLEST = 56
"""Pixels along the face box's longer side."""
DARKEST = 28
"""Grey level of the brightest tenth of the face, so that dark skin in good light passes."""
BLURRIEST = 0.07
"""Fine detail over contrast, in the stabilised face. Below it, the detectors take most real faces for fakes."""
MOST_TURNED = 0.2
"""Distance between the eyes over the distance from eyes to mouth; about 0.95 for a frontal face."""

WORDS = {
    FaceQuality.SMALL: "too small",
    FaceQuality.DARK: "too dark",
    FaceQuality.BLURRED: "too blurred",
    FaceQuality.TURNED: "turned away",
    FaceQuality.COVERED: "covered or not clearly a face",
    FaceQuality.CUT_OFF: "partly outside the picture",
    FaceQuality.DAMAGED: "in a damaged part of the stream",
}


def unfitness(face: Detection, stable: np.ndarray, frame_size: tuple[int, int], damaged: bool) -> FaceQuality:
    if damaged:
        return FaceQuality.DAMAGED
    if face.size < SMALLEST:
        return FaceQuality.SMALL
    if face.confidence < HOLD:
        return FaceQuality.COVERED
    if (face.landmarks < 0).any() or (face.landmarks > frame_size).any():
        return FaceQuality.CUT_OFF
    eyes, mouth = face.landmarks[:2], face.landmarks[3:]
    if np.linalg.norm(eyes[0] - eyes[1]) < MOST_TURNED * np.linalg.norm(eyes.mean(0) - mouth.mean(0)):
        return FaceQuality.TURNED
    if (_middle(stable) >= DARKEST).mean() < 0.1:
        return FaceQuality.DARK
    if sharpness(stable) < BLURRIEST:
        return FaceQuality.BLURRED
    return FaceQuality.USABLE


def _middle(stable: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(stable[20:-12, 20:-20], cv2.COLOR_RGB2GRAY)


def sharpness(stable: np.ndarray) -> float:
    values = _middle(stable).astype(np.float32)
    return float((values - cv2.GaussianBlur(values, (0, 0), 1.0)).std() / (values.std() + 1))


def main_fault(track: Track) -> str | None:
    """Why a track has nothing to judge, or None if some of it is fit."""
    if (track.unfit == FaceQuality.USABLE).any():
        return None
    fault = FaceQuality(int(np.bincount(track.unfit).argmax()))
    if fault == FaceQuality.SMALL:
        return f"the face is {np.median(track.sizes):.0f} px tall, and {SMALLEST} px are needed"
    return f"the face is {WORDS[fault]}"
