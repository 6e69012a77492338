"""Which sizes and rolls of face each search of a frame looks for. Looking for all of them every time would be slow."""

import numpy as np

from framewitness.faces.detect import MIN_CONFIDENCE, Detection, detect_faces, refine_faces
from framewitness.faces.dropouts import region_of
from framewitness.faces.roll import refine_at_roll, with_turned_faces
from framewitness.records import Box

THOROUGH_EVERY = 5
"""The first search of a shot, and then one in so many, looks for the smallest faces and at every roll."""
_THOROUGH, _ROUTINE, _TURNED, _COARSE = (24, 32), (44, 14), (56, 12), (56, 5)
"""The smallest face that each kind of search seeks: so many pixels, or the picture's mean side over the second figure
if that is more. A search's time grows with the square of that figure."""


class FaceSearch:
    """Searches frames of one video for faces within `region`."""

    def __init__(self, region: Box | None) -> None:
        self._region = region
        self._searches_in_shot = 0

    def new_shot(self) -> None:
        self._searches_in_shot = 0

    @property
    def next_is_thorough(self) -> bool:
        return self._searches_in_shot % THOROUGH_EVERY == 0

    def __call__(self, image: np.ndarray, followed_rolls: set[float]) -> list[Detection]:
        """The faces in a frame, upright ones first. `followed_rolls` are those of the faces being followed."""
        thorough = self.next_is_thorough
        self._searches_in_shot += 1
        part, corner = region_of(image, self._region)
        if not part.size:
            return []

        def min_size(kind: tuple[int, int]) -> float:
            return max(kind[0], float(np.sqrt(part.shape[0] * part.shape[1])) / kind[1])

        found = detect_faces(part, min_size(_THOROUGH if thorough else _ROUTINE))
        if thorough:
            found = with_turned_faces(part, found, min_size(_TURNED))
        elif followed_rolls - {0}:
            found = with_turned_faces(part, found, min_size(_TURNED), sorted(followed_rolls - {0}))
        elif not (found or followed_rolls):
            found = with_turned_faces(part, found, min_size(_COARSE))
        # A second look, in the whole frame, centres each box and sees past the region's edge.
        offset = np.tile(corner, 2)
        faces = refine_faces(image, [face.box + offset for face in found if not face.roll])
        faces += [refine_at_roll(image, face.box + offset, face.roll) for face in found if face.roll]
        return [face for face in faces if face.confidence >= MIN_CONFIDENCE]
