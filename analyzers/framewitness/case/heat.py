"""The heat maps that an analysis keeps for every scored frame."""

import cv2
import numpy as np

from framewitness.media.heat import Heat, heat_on_face
from framewitness.records import Person

_AVERAGING_SIDE = 35
"""Maps of 5 and of 7 patches a side are both enlarged to this, their common multiple, to be averaged."""
STAND_IN_ROWS = 30
"""How many frames away a detector's map may stand in for a frame that it skipped.

`keen` samples at least about once a second, so this reaches its nearest sample at up to 60 frames a second.
"""


def ceiling(person: Person, row: int) -> float:
    """The highest logit that the heat may suggest: the frame's spatial score, or infinity while it has none."""
    scores = person.evidence_of("spatial").series.get("score")
    return float(scores[row]) if scores is not None and np.isfinite(scores[row]) else np.inf


def stored_heat(person: Person, frame: int, model: str | None = None, reach: int = STAND_IN_ROWS) -> Heat | None:
    """One detector's map of a frame, or by default the mean of those whose crop is the same as the first detector's.

    The mean points to a change better than `swift`'s map alone, by `tests/benchmarks/heat.py`. A map from up to `reach`
    rows away in the same tracklet stands in where a detector skipped the frame. A face that was left out has no map.
    """
    track, spatial = person.track, person.evidence_of("spatial")
    row, results = track.row(frame), [result for name, result in spatial.detectors.items() if model in (None, name)]
    if row is None or not track.usable[row] or not spatial.measured or not results:
        return None
    scale, drop = results[0].heat_scale, results[0].heat_drop
    near = np.arange(max(0, row - reach), min(len(track.frames), row + reach + 1))
    near = near[track.tracklets[near] == track.tracklets[row]]
    maps = []
    for result in results:
        seen = near[np.isfinite(result.heat[near, 0, 0])]
        if len(seen) and (result.heat_scale, result.heat_drop) == (scale, drop):
            nearest = result.heat[seen[np.abs(seen - row).argmin()]].astype(np.float32)
            maps.append(cv2.resize(nearest, (_AVERAGING_SIDE, _AVERAGING_SIDE), interpolation=cv2.INTER_CUBIC))
    if not maps:
        return None
    return heat_on_face(np.mean(maps, axis=0), track.boxes[row], track.rolls[row], scale, drop, ceiling(person, row))
