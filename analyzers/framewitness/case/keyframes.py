"""The frames that a case keeps as pictures, so that it can be read without its video."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from framewitness.case.locate import open_video
from framewitness.case.model import Case
from framewitness.case.state import State
from framewitness.errors import FramewitnessError
from framewitness.fusion.verdict import frame_lrs
from framewitness.media.pictures import encode, shrink
from framewitness.records import Analysis, Person

LONGEST_SIDE = 1280
"""Pixels: enough for a page of the report, at a megabyte or two a frame."""
MAX_PEOPLE, MAX_ANNOTATED = 6, 200
"""How many of the most suspect people, and of the annotations, get a frame. They bound the size of a case."""
MIN_GAP_SECONDS = 0.5
"""Frames closer together than this show the same moment."""


class KeyFrame(NamedTuple):
    frame: int
    why: str


def extremes(analysis: Analysis, person: Person, count: int, suspect: bool) -> list[int]:
    """Rows of the most or least suspect frames that every detector saw, half a second or more apart."""
    lrs, times = frame_lrs(analysis, person), analysis.times[person.track.frames]
    for result in person.detectors.values():
        lrs = np.where(np.isfinite(result.logits), lrs, np.nan)
    rows: list[int] = []
    while len(rows) < count and np.isfinite(lrs).any():
        rows.append(int(np.nanargmax(lrs if suspect else -lrs)))
        lrs = np.where(np.abs(times - times[rows[-1]]) < MIN_GAP_SECONDS, np.nan, lrs)
    return rows


def key_frames(state: State) -> list[KeyFrame]:
    """The most telling frames and the annotated ones, in the video's order."""
    analysis, people = state.analysis, state.ranked_people
    reasons: dict[int, str] = {}
    for rank, person in enumerate(people[:MAX_PEOPLE]):
        for suspect, count in ((True, 3), (False, 1)) if rank == 0 else ((True, 1),):
            for row in extremes(analysis, person, count, suspect):
                why = f"Among the {'most' if suspect else 'least'} suspect frames of {person.label}"
                reasons.setdefault(int(person.track.frames[row]), why)
    if not reasons and len(analysis.times):
        reasons[int(people[0].track.frames[0]) if people else len(analysis.times) // 2] = "A sample frame"
    for note in state.annotations[:MAX_ANNOTATED]:
        reasons.setdefault(note.first, "Annotated by the examiner")
    return [KeyFrame(*item) for item in sorted(reasons.items())]


def capture(case: Case) -> dict[int, bytes]:
    """The key frames as PNG. Those not yet kept are read from the video if it is at hand."""
    wanted = [key.frame for key in key_frames(case.state)]
    if missing := [frame for frame in wanted if frame not in case.pictures]:
        with suppress(FramewitnessError), open_video(case) as video:
            for frame in missing:
                case.pictures[frame] = encode(shrink(video.read(frame).image, LONGEST_SIDE))
    return {frame: case.pictures[frame] for frame in wanted if frame in case.pictures}
