"""From a score for each row of a subject to one score for the whole subject."""

from typing import Any

import numpy as np

from framewitness.records import Evidence, Series
from framewitness.series import weighted_moving_mean

SMOOTHING_SECONDS = 0.4
"""The window of the lane that is drawn. It evens out the codec's rhythm and keeps the edges of a splice."""


def pooled_evidence(
    scores: np.ndarray, times: np.ndarray, weights: np.ndarray | None = None, series: Series | None = None, **rest: Any
) -> Evidence:
    """Evidence whose lane is the smoothed `scores`, and whose score is the mean of that lane.

    `scores` is NaN where nothing was measured, and needs one finite value. Each row counts by its weight. `rest` are
    further fields of the evidence.
    """
    weights = np.ones(len(times), np.float32) if weights is None else weights
    lane = weighted_moving_mean(scores, weights, times, SMOOTHING_SECONDS)
    rows = np.isfinite(lane)
    score = np.average(lane[rows], weights=weights[rows].astype(float))
    return Evidence(float(score), series={**(series or {}), "score": lane}, **rest)
