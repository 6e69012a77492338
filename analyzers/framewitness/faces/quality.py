"""Whether a face is good enough to judge, and if not, why."""

import numpy as np

from framewitness.faces.clarity import inner_face
from framewitness.faces.detect import Detection
from framewitness.faces.follow import MIN_TRACKING_CONFIDENCE
from framewitness.media import Frame
from framewitness.records import QUALITY_WORDS, FaceQuality, Track

MIN_FACE_SIZE = 56
"""Pixels along the face box's longer side. A smaller face has too few for the detectors' traces to show."""
MIN_BRIGHTNESS = 28
"""Grey level of the brightest tenth of the face, so that dark skin in good light passes."""
MIN_SHARPNESS = 0.07
"""On the scale of `clarity.sharpness`. Below it, the detectors take most real faces for fakes."""
MIN_EYE_SEPARATION = 0.2
"""Distance between the eyes over the distance from eyes to mouth. It is about 0.95 from the front, and 0 in profile."""


def face_quality(frame: Frame, face: Detection, aligned: np.ndarray, face_sharpness: float) -> FaceQuality:
    """`USABLE`, or the first reason why this face cannot be judged in this frame."""
    if frame.damaged:
        return FaceQuality.DAMAGED
    if face.size < MIN_FACE_SIZE:
        return FaceQuality.SMALL
    if face.confidence < MIN_TRACKING_CONFIDENCE:
        return FaceQuality.COVERED
    if (face.landmarks < 0).any() or (face.landmarks > frame.size).any():
        return FaceQuality.CUT_OFF
    eyes, mouth = face.landmarks[:2], face.landmarks[3:]
    if np.linalg.norm(eyes[0] - eyes[1]) < MIN_EYE_SEPARATION * np.linalg.norm(eyes.mean(0) - mouth.mean(0)):
        return FaceQuality.TURNED
    if (inner_face(aligned) >= MIN_BRIGHTNESS).mean() < 0.1:
        return FaceQuality.DARK
    if face_sharpness < MIN_SHARPNESS:
        return FaceQuality.BLURRED
    return FaceQuality.USABLE


def unusable_reason(track: Track) -> str | None:
    """The commonest reason why a track has no frame to judge, or None if it has one."""
    if track.usable.any():
        return None
    commonest = FaceQuality(int(np.bincount(track.quality).argmax()))
    if commonest == FaceQuality.SMALL:
        return f"the face is {np.median(track.sizes):.0f} px tall, and {MIN_FACE_SIZE} px are needed"
    return f"the face is {QUALITY_WORDS[commonest]}"
