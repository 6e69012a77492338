"""Decide which tracklets show the same person, by the face's appearance and its place.

This is no face recognition: it tells the people of one video apart, and expects the same light and a similar angle.
In doubt tracklets stay apart. One person listed twice is a nuisance, but two people merged put one's verdict on the
other.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from framewitness.faces.detect import overlap
from framewitness.records import Track

SAME_PERSON_COSINE = 0.68
"""The cosine between appearance embeddings above which two faces are one person, wherever they appear."""
SAME_PLACE_COSINE = 0.55
"""The lower cosine that suffices for a face that comes back where it was last seen."""
_MAX_GAP_SECONDS = 0.7
"""A face without an embedding may be lost for so long within a shot, and be taken up again by its place alone."""
_GRID = (8, 8)
"""Cells across and down the aligned face. They are coarse enough to forgive a change of expression."""
_LAB_SCALES = [60, 10, 10]
"""Lightness counts for less than colour, because it depends more on the light."""
_GRADIENT_DIRECTIONS = np.arange(8) * np.pi / 4
"""In radians."""


def appearance_features(aligned: np.ndarray) -> np.ndarray:
    """A vector of the mean colour, and the strength of the gradients in each direction, in each cell of a grid."""
    lab = cv2.cvtColor(aligned, cv2.COLOR_RGB2LAB).astype(np.float32)
    colours = (cv2.resize(lab, _GRID, interpolation=cv2.INTER_AREA) - 128) / _LAB_SCALES
    shade = np.log(lab[..., 0] + 15)
    across, down = cv2.Sobel(shade, cv2.CV_32F, 1, 0), cv2.Sobel(shade, cv2.CV_32F, 0, 1)
    slopes = (np.maximum(0, np.cos(angle) * across + np.sin(angle) * down) ** 2 for angle in _GRADIENT_DIRECTIONS)
    contours = np.dstack([cv2.resize(slope, _GRID, interpolation=cv2.INTER_AREA) for slope in slopes]) ** 0.25
    return np.concatenate([colours.ravel(), (contours / (contours.mean() + 1e-9)).ravel()])


def appearance_embedding(features: np.ndarray, model: dict[str, np.ndarray]) -> np.ndarray:
    """A unit vector along the directions in which people differ more than one person's frames do."""
    vector = (features - model["mean"]) @ model["directions"]
    return vector / np.linalg.norm(vector)


@dataclass
class _Person:
    positions: list[int]
    latest: Track
    embedding_sum: np.ndarray | None


def _same_place(before: Track, after: Track) -> bool:
    return overlap(before.boxes[-1], after.boxes[0]) > 0.5 and 0.7 < before.sizes[-1] / after.sizes[0] < 1.4


def _match_margin(
    person: _Person, tracklet: Track, embedding: np.ndarray | None, times: np.ndarray, cuts: np.ndarray
) -> float:
    """By how much a tracklet passes for this person. At zero or less, it does not."""
    end, start = person.latest.frames[-1], tracklet.frames[0]
    if end >= start:
        return 0.0
    if embedding is None or person.embedding_sum is None:
        unbroken = times[start] - times[end] <= _MAX_GAP_SECONDS and not ((cuts > end) & (cuts <= start)).any()
        return 0.01 if unbroken and _same_place(person.latest, tracklet) else 0.0
    cosine = float(embedding @ person.embedding_sum / np.linalg.norm(person.embedding_sum))
    in_place = cosine > SAME_PLACE_COSINE and _same_place(person.latest, tracklet)
    return cosine - (SAME_PLACE_COSINE if in_place else SAME_PERSON_COSINE)


def group_tracklets(
    tracklets: Sequence[Track], embeddings: Sequence[np.ndarray | None], times: np.ndarray, cuts: np.ndarray
) -> list[list[int]]:
    """For each person, in order of first appearance, the positions of their tracklets in `tracklets`."""
    people: list[_Person] = []
    for position in sorted(range(len(tracklets)), key=lambda i: (tracklets[i].frames[0], tracklets[i].boxes[0, 0])):
        tracklet, embedding = tracklets[position], embeddings[position]
        margins = [_match_margin(person, tracklet, embedding, times, cuts) for person in people]
        if max(margins, default=0) <= 0:
            people.append(_Person([position], tracklet, embedding))
            continue
        person = people[int(np.argmax(margins))]
        person.positions.append(position)
        person.latest = tracklet
        if embedding is not None:
            person.embedding_sum = embedding if person.embedding_sum is None else person.embedding_sum + embedding
    return [person.positions for person in people]
