"""Which frames an analysis looks at."""

from collections.abc import Iterable, Iterator

import numpy as np

from framewitness.media import Frame
from framewitness.models.registry import WINDOW
from framewitness.records import Options

OPENING_SECONDS = 4.0
"""A quick analysis looks at all of the opening, so that a short clip loses little."""
BURST_SECONDS, BURST_INTERVAL_SECONDS = 1.4, 4.0
"""After that it looks at bursts of consecutive frames, which the tracker and the temporal network need."""


def sampled(frames: Iterable[Frame], options: Options, frame_step: float) -> Iterator[Frame]:
    """The frames within the span that the depth asks for. It goes through `frames` to their end all the same."""
    first, last = options.span or (0, np.inf)
    burst_frames = max(WINDOW, round(BURST_SECONDS / (frame_step or 1)))
    start_time, next_burst_time, left_in_burst = np.inf, 0.0, 0
    for frame in frames:
        if not first <= frame.index <= last:
            continue
        start_time = min(start_time, frame.time)
        if options.depth == "quick" and frame.time - start_time >= OPENING_SECONDS:
            first_burst_time = start_time + OPENING_SECONDS + BURST_INTERVAL_SECONDS / 2
            if not left_in_burst and frame.time >= max(next_burst_time, first_burst_time):
                left_in_burst, next_burst_time = burst_frames, frame.time + BURST_INTERVAL_SECONDS
            if not left_in_burst:
                continue
            left_in_burst -= 1
        yield frame
