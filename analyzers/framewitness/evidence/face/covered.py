"""Leave out the frames in which something hides a face's mouth or eyes.

The face detector still sees a face under a box, a sticker or a mask. The manipulation detectors find no traces in the
cover, so a fake under one would lean towards real.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from framewitness.faces.observations import FaceObservation, TrackedFrame
from framewitness.faces.quality import QUALITY_WORDS
from framewitness.media.index import frame_step
from framewitness.models.scorers import read_cover
from framewitness.records import FaceQuality, Track

COVERED_LOGIT, UNCOVERED_LOGIT = 2.5, 0.0
"""A face counts as covered from when the cover network's logit rises above the first until it falls below the second.

The gap keeps out the odd frame in which a cover is hard to see, which would otherwise decide the verdict alone.
"""
MIN_UNCOVERED_SECONDS = 0.5
"""A face that is mostly covered is judged only if it is seen plainly for this long. A glimpse is often half covered."""
_CHECKED = FaceQuality.USABLE, FaceQuality.BLURRED
"""A cover can make a face measure as blurred. The other faults hold whether or not there is one."""


def mark_covered(frames: Iterable[TrackedFrame]) -> Iterator[TrackedFrame]:
    """The same frames, with the quality of each covered face set to `COVERED`."""
    covered: dict[int, bool] = {}
    for tracked in frames:
        covered = {face.tracklet: _is_covered(face, covered.get(face.tracklet, False)) for face in tracked.faces}
        yield tracked._replace(faces=[_marked(face) if covered[face.tracklet] else face for face in tracked.faces])


def covered_reason(track: Track, times: np.ndarray) -> str | None:
    """Why a person is not assessed, if their face is covered but for a glimpse. `times` has one for each row."""
    usable, covered = (int((track.quality == each).sum()) for each in (FaceQuality.USABLE, FaceQuality.COVERED))
    if covered > usable and usable * frame_step(times) < MIN_UNCOVERED_SECONDS:
        return f"the face is {QUALITY_WORDS[FaceQuality.COVERED]}"
    return None


def _is_covered(face: FaceObservation, was_covered: bool) -> bool:
    if face.quality not in _CHECKED:
        return was_covered
    return read_cover(face.aligned) > (UNCOVERED_LOGIT if was_covered else COVERED_LOGIT)


def _marked(face: FaceObservation) -> FaceObservation:
    return replace(face, quality=FaceQuality.COVERED) if face.quality in _CHECKED else face
