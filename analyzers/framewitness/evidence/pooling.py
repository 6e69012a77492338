"""From a score for each row of a subject to one score for the whole subject."""

from typing import Any

import numpy as np

from framewitness.records import Evidence, Series
from framewitness.series import weighted_moving_mean

SMOOTHING_SECONDS = 0.4
"""The window of the lane that is drawn. It evens out the codec's rhythm and keeps the edges of a splice."""
TREND_SECONDS = 2.0
"""The window in which fusion looks for a manipulated stretch."""
TOP_SHARE = 0.25
"""The most suspect share of the rows, which counts as much as all of them together."""


def pooled_evidence(
    scores: np.ndarray, times: np.ndarray, weights: np.ndarray | None = None, series: Series | None = None, **rest: Any
) -> Evidence:
    """Evidence whose score is the mean of the smoothed `scores`, blended with the mean of their top quarter.

    The top is a share rather than a count, so that length does not raise it. `scores` is NaN where nothing was
    measured, and needs one finite value. Each row counts by its weight. `rest` are further fields of the evidence.
    """
    weights = np.ones(len(times), np.float32) if weights is None else weights
    smooth, trend = (weighted_moving_mean(scores, weights, times, span) for span in (SMOOTHING_SECONDS, TREND_SECONDS))
    rows = np.argsort(smooth)[: np.isfinite(smooth).sum()]
    ranked, weights = smooth[rows], weights[rows].astype(float)
    top = weights.cumsum() > (1 - TOP_SHARE) * weights.sum()
    score = (np.average(ranked, weights=weights) + np.average(ranked[top], weights=weights[top])) / 2
    return Evidence(float(score), series={**(series or {}), "score": smooth, "trend": trend}, **rest)
