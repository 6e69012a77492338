"""Find the stretches of one subject that look manipulated."""

import numpy as np

from framewitness.series import stretches

FLAG = 0.5
"""The log10 LR that a two-second window must reach."""
SHORTEST = 0.5
"""Seconds. A shorter stretch is not flagged."""
_JOIN = 0.5
"""Seconds of doubt that do not end a stretch."""
_BREAK = 3.5
"""Seconds without a judged face that do."""


def suspect_stretches(times: np.ndarray, fine: np.ndarray, trend: np.ndarray) -> list[tuple[int, int, float]]:
    """First row, last row and peak of each stretch, from a finely and a coarsely smoothed log10 LR.

    The coarse one decides whether there is a stretch. The fine one places its edges, half-way between the stretch's
    level and that of the rest of the track.
    """
    rows = np.flatnonzero(np.isfinite(trend))
    if not len(rows) or trend[rows].max() < FLAG:
        return []
    times, fine, trend = times[rows], fine[rows], trend[rows]
    calm = float(np.percentile(fine, 20))
    edge = float(np.clip((calm + trend.max()) / 2, 0, 2 * FLAG)) if calm < FLAG and calm < trend.max() - 0.8 else 0.0
    spans: list[list[int]] = []
    for first, last in stretches(fine >= edge):
        breaks = first + np.flatnonzero(np.diff(times[first : last + 1]) > _BREAK)
        for start, end in zip([first, *(breaks + 1)], [*breaks, last], strict=True):
            if spans and times[start] - times[spans[-1][1]] <= _JOIN:
                spans[-1][1] = end
            else:
                spans.append([start, end])
    shortest = min(SHORTEST, times[-1] - times[0])
    found = [(first, last, float(trend[first : last + 1].max())) for first, last in spans]
    return [
        (int(rows[a]), int(rows[b]), peak) for a, b, peak in found if peak >= FLAG and times[b] - times[a] >= shortest
    ]
