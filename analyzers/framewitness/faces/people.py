"""Decide which pieces of track are the same person.

In doubt they stay apart: one person listed twice is a nuisance, but two people merged put one's verdict on the other.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from framewitness.faces.detect import overlap
from framewitness.records import Track

SAME = 0.68
"""The cosine between likenesses at which two faces are one person, wherever they appear."""
SAME_IN_PLACE = 0.55
"""The same, for a face that comes back where it was last seen."""
_BLINK = 0.7
"""Seconds for which a face may be lost within a shot and be taken up again by its place alone."""


@dataclass
class _Group:
    members: list[int]
    last: Track
    total: np.ndarray | None


def _same_place(before: Track, after: Track) -> bool:
    return overlap(before.boxes[-1], after.boxes[0]) > 0.5 and 0.7 < before.sizes[-1] / after.sizes[0] < 1.4


def group(
    tracks: Sequence[Track], likenesses: Sequence[np.ndarray | None], times: np.ndarray, cuts: np.ndarray
) -> list[list[int]]:
    """Positions in `tracks`, by person, in order of first appearance. Likenesses are unit vectors."""
    groups: list[_Group] = []
    for position in sorted(range(len(tracks)), key=lambda i: (tracks[i].frames[0], tracks[i].boxes[0, 0])):
        track, likeness = tracks[position], likenesses[position]
        start, best, margin = track.frames[0], None, 0.0
        for candidate in groups:
            end = candidate.last.frames[-1]
            if end >= start:
                continue
            if likeness is not None and candidate.total is not None:
                cosine = float(likeness @ candidate.total / np.linalg.norm(candidate.total))
                near = cosine > SAME_IN_PLACE and _same_place(candidate.last, track)
                lead = cosine - (SAME_IN_PLACE if near else SAME)
            else:
                unbroken = times[start] - times[end] <= _BLINK and not ((cuts > end) & (cuts <= start)).any()
                lead = 0.01 if unbroken and _same_place(candidate.last, track) else 0
            if lead > margin:
                best, margin = candidate, lead
        if best is None:
            groups.append(_Group([position], track, likeness))
            continue
        best.members.append(position)
        best.last = track
        if likeness is not None:
            best.total = likeness if best.total is None else best.total + likeness
    return [found.members for found in groups]
