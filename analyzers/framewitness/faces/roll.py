"""Faces that lie sideways, upside down or at a slant: find them, and measure their roll.

A roll is in degrees clockwise, from -180 to 180. MTCNN and the deepfake detectors know only upright faces, so each is
shown a turned face in a view that undoes its roll. A head that merely leans keeps a roll of 0 and its own pixels.
"""

from collections.abc import Iterator, Mapping, Sequence

import cv2
import numpy as np

from framewitness.faces.align import alignment_matrix
from framewitness.faces.detect import (
    KNOWN_FACE_OVERLAP,
    Detection,
    candidate_boxes,
    distinct_faces,
    overlap,
    refine_faces,
)
from framewitness.media.crop import Rotation, rotation_around
from framewitness.media.pictures import shrink

RIGHT_ANGLES = (90.0, -90.0, 180.0)
"""The rolls of a phone that was held the wrong way."""
SEARCHED_ROLLS = (*RIGHT_ANGLES, 45.0, -45.0, 135.0, -135.0)
"""With upright, these leave no face more than 22.5 degrees from a search, which MTCNN tolerates."""
MAX_LEAN = 30.0
"""Degrees by which a face may lean from its roll before the roll is changed. Talking heads stay within this."""
_RECHECKED_LEAN = 15.0
"""Degrees of apparent lean from which a face is looked at again, because O-Net understates a large lean."""
_RIGHT_ANGLE_REACH, _ROLL_STEP = 20.0, 15.0
"""Degrees. A roll this near a right angle becomes one, which needs no resampling. Others are rounded to the step."""
MIN_TURNED_CONFIDENCE = 0.99
"""The O-Net probability that a turned face needs. Each searched roll is one more chance of a false detection."""
_CERTAIN = 0.999
"""The O-Net probability above which no other roll is tried. An upside-down face read as upright stays below it."""
_SEARCH_FACE_SIZE = 24
"""Pixels to which the smallest face sought is shrunk before the frame is turned. It is the side that R-Net reads."""


def _wrapped(degrees: float) -> float:
    return 180 - (180 - degrees) % 360


def _landmark_angle(face: Detection) -> float:
    (cos, *_), (sin, *_) = alignment_matrix(face.landmarks)
    return float(np.degrees(np.arctan2(sin, cos)))


def _lean(face: Detection, roll: float) -> float:
    """Degrees between the face's landmarks and `roll`."""
    return abs(_wrapped(_landmark_angle(face) - roll))


def _rounded_roll(angle: float) -> float:
    right_angle = 90.0 * round(angle / 90)
    return _wrapped(
        right_angle if abs(angle - right_angle) <= _RIGHT_ANGLE_REACH else _ROLL_STEP * round(angle / _ROLL_STEP)
    )


def refine_at_roll(image: np.ndarray, box: np.ndarray, roll: float) -> Detection:
    """O-Net's reading of the face in `box`, if it lies at `roll`. Positions are the frame's."""
    if not roll:
        return refine_faces(image, [box])[0]
    rotation = rotation_around(box, roll, 1.1)
    (seen,) = refine_faces(rotation.view(image, cv2.INTER_LINEAR), [rotation.box_to_view(box)])
    return Detection(rotation.box_to_frame(seen.box), rotation.to_frame(seen.landmarks), seen.confidence, roll)


def with_roll_updated(image: np.ndarray, face: Detection) -> Detection:
    """The face at a new roll if it leans over `MAX_LEAN` from its own or nears a right angle, or else unchanged."""
    seen = face
    for _ in range(3):
        if _lean(seen, seen.roll) < _RECHECKED_LEAN:
            break
        seen = refine_at_roll(image, seen.box, _landmark_angle(seen))
    roll = _rounded_roll(_landmark_angle(seen))
    changes = roll != face.roll and (roll % 90 == 0 or _lean(seen, face.roll) > MAX_LEAN)
    return refine_at_roll(image, seen.box, roll) if changes and seen.confidence >= MIN_TURNED_CONFIDENCE else face


def _settled(image: np.ndarray, box: np.ndarray, roll: float) -> Detection:
    """A rough box and roll, corrected. If the face is not clearly there, its confidence says so."""
    face = refine_at_roll(image, box, roll)
    if face.confidence < 0.5:
        return face
    face = refine_at_roll(image, face.box, _landmark_angle(face))
    angle = _landmark_angle(face)
    return refine_at_roll(image, face.box, _rounded_roll(angle) if abs(angle) > MAX_LEAN else 0.0)


def _clearly_better(reading: Detection, rival: Detection) -> bool:
    """Whether O-Net has ten times less doubt of `reading`. Upright is the likeliest roll, so a tie must not turn it."""
    return reading.confidence >= MIN_TURNED_CONFIDENCE and 1 - reading.confidence < (1 - rival.confidence) / 10


def with_best_roll(image: np.ndarray, face: Detection) -> Detection:
    """A newly found face at the roll that fits it clearly best. MTCNN can take an upside-down face for upright."""
    face = with_roll_updated(image, face)
    if face.confidence >= _CERTAIN:
        return face
    others = (_settled(image, face.box, _wrapped(face.roll + turn)) for turn in SEARCHED_ROLLS)
    best = max(others, key=lambda other: other.confidence)
    return best if _clearly_better(best, face) and _lean(best, face.roll) > MAX_LEAN else face


def with_turned_faces(
    image: np.ndarray, upright: Sequence[Detection], min_sizes: Mapping[float, float]
) -> list[Detection]:
    """The `upright` faces, and then the turned ones. `min_sizes` gives the rolls to try, each with a size in pixels.

    An upright detection that turns out to be part of a turned face is left out.
    """
    certain = [face for face in upright if face.confidence >= _CERTAIN]
    found = [
        _settled(image, box, roll)
        for box, roll in _turned_candidates(image, min_sizes)
        if not any(overlap(box, face.box) > KNOWN_FACE_OVERLAP for face in certain)
    ]
    turned = [face for face in distinct_faces(found, MIN_TURNED_CONFIDENCE) if face.roll]

    def is_mistaken(face: Detection) -> bool:
        return any(overlap(face.box, each.box) > KNOWN_FACE_OVERLAP and _clearly_better(each, face) for each in turned)

    return [face for face in upright if not is_mistaken(face)] + turned


def _turned_candidates(image: np.ndarray, min_sizes: Mapping[float, float]) -> Iterator[tuple[np.ndarray, float]]:
    """Boxes in the frame, each with its roll, from searches of a small copy that is turned for each roll."""
    longer, small = max(image.shape[:2]), image
    for roll, min_size in sorted(min_sizes.items(), key=lambda search: search[1]):
        small = shrink(small, max(1, round(longer * _SEARCH_FACE_SIZE / min_size)))
        scale, size = max(small.shape[:2]) / longer, np.array(small.shape[1::-1])
        cos, sin = np.abs([np.cos(np.radians(roll)), np.sin(np.radians(roll))])
        width, height = np.round(cos * size + sin * size[::-1]).astype(int).tolist()
        rotation = Rotation(roll, size / 2, (width, height))
        boxes = candidate_boxes(rotation.view(small, cv2.INTER_LINEAR), min_size * scale)
        yield from ((rotation.box_to_frame(box) / scale, roll) for box in boxes)
