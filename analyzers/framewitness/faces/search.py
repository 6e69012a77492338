"""Which sizes and rolls of face each search of a frame looks for. Looking for all of them every time would be slow."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from framewitness.faces.detect import MIN_CONFIDENCE, Detection, detect_faces, refine_faces
from framewitness.faces.dropouts import region_of
from framewitness.faces.roll import RIGHT_ANGLES, SEARCHED_ROLLS, refine_at_roll, with_turned_faces
from framewitness.records import Box


class _Reach(NamedTuple):
    """The smallest face that a search looks for."""

    pixels: int
    faces_across: int
    """So many of it span the picture's mean side. A search's time grows with the square of this."""

    def min_size(self, image: np.ndarray) -> float:
        return max(self.pixels, float(np.sqrt(image.shape[0] * image.shape[1])) / self.faces_across)


_UPRIGHT_THOROUGH, _UPRIGHT_ROUTINE = _Reach(24, 32), _Reach(44, 14)
_TURNED_FINE, _TURNED_COARSE = _Reach(56, 12), _Reach(56, 5)
THOROUGH_EVERY = 5
"""The first search of a shot, and then one in so many, looks for the smallest upright faces."""


class FaceSearch:
    """Searches frames of one video for faces within `region`.

    The first search tries every roll. Later ones try the rolls last seen and one more in turn, so that footage
    without turned faces pays little. A quick look for a large turned face is added wherever one is likely to begin.
    """

    def __init__(self, region: Box | None) -> None:
        self._region = region
        self._searches = self._searches_in_shot = 0
        self._recent_rolls: set[float] = set()

    def new_shot(self) -> None:
        self._searches_in_shot = 0

    @property
    def next_is_thorough(self) -> bool:
        return self._searches_in_shot % THOROUGH_EVERY == 0

    def find(self, image: np.ndarray, followed: Collection[Detection]) -> list[Detection]:
        """The faces in a frame, upright ones first. `followed` are those that the tracker already has in it."""
        part, corner = region_of(image, self._region)
        found = self._find_in_region(part, followed) if part.size else []
        self._searches, self._searches_in_shot = self._searches + 1, self._searches_in_shot + 1
        # A second look, in the whole frame, centres each box and sees past the region's edge.
        offset = np.tile(corner, 2)
        faces = refine_faces(image, [face.box + offset for face in found if not face.roll])
        faces += [refine_at_roll(image, face.box + offset, face.roll) for face in found if face.roll]
        return [face for face in faces if face.confidence >= MIN_CONFIDENCE]

    def _find_in_region(self, image: np.ndarray, followed: Collection[Detection]) -> list[Detection]:
        upright = detect_faces(
            image, (_UPRIGHT_THOROUGH if self.next_is_thorough else _UPRIGHT_ROUTINE).min_size(image)
        )
        if followed:
            self._recent_rolls = {face.roll for face in followed if face.roll}
        in_turn = SEARCHED_ROLLS[self._searches % len(SEARCHED_ROLLS)]
        fine = [*sorted(self._recent_rolls), in_turn] if self._searches else SEARCHED_ROLLS
        coarse = SEARCHED_ROLLS if not self._searches_in_shot else () if upright or followed else RIGHT_ANGLES
        min_sizes = dict.fromkeys(coarse, _TURNED_COARSE.min_size(image))
        return with_turned_faces(image, upright, min_sizes | dict.fromkeys(fine, _TURNED_FINE.min_size(image)))
