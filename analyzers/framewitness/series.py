"""Small operations on per-frame series, in which NaN means "not measured"."""

import numpy as np


def moving_mean(values: np.ndarray, times: np.ndarray, seconds: float) -> np.ndarray:
    """The mean of the measured values in a window around each one. Gaps stay gaps."""
    measured = np.isfinite(values)
    moments, totals = times[measured], np.concatenate([[0], np.cumsum(values[measured], dtype=float)])
    result = np.full(len(values), np.nan, np.float32)
    if len(moments):
        # At the ends the window slides inwards rather than shrinking, so that it is no noisier there.
        starts = np.clip(moments - seconds / 2, moments[0], max(moments[0], moments[-1] - seconds))
        first, last = np.searchsorted(moments, starts - 1e-6), np.searchsorted(moments, starts + seconds + 1e-6)
        result[measured] = (totals[last] - totals[first]) / (last - first)
    return result


def interpolate_runs(values: np.ndarray, times: np.ndarray, runs: list[np.ndarray]) -> np.ndarray:
    """Interpolate between the measured values within each run of rows. A run without any stays unmeasured."""
    result = np.full(len(values), np.nan, np.float32)
    for rows in runs:
        known = rows[np.isfinite(values[rows])]
        if len(known):
            result[rows] = np.interp(times[rows], times[known], values[known])
    return result


def resample(values: np.ndarray, times: np.ndarray, moments: np.ndarray) -> np.ndarray:
    """Rows of any shape, taken at `times`, interpolated at other `moments`."""
    columns = values.reshape(len(values), -1).T
    return np.stack([np.interp(moments, times, column) for column in columns], 1).reshape(-1, *values.shape[1:])


def evenly_spaced(length: int, count: int) -> np.ndarray:
    """`count` positions, evenly from the first to the last of `length`."""
    return np.linspace(0, length - 1, count).round().astype(int)


def stretches(flags: np.ndarray) -> list[tuple[int, int]]:
    """First and last index of each run of true values."""
    edges = np.flatnonzero(np.diff(flags.astype(np.int8), prepend=0, append=0))
    return list(zip(edges[::2].tolist(), (edges[1::2] - 1).tolist(), strict=True))


def weighted_moving_mean(values: np.ndarray, weights: np.ndarray, times: np.ndarray, seconds: float) -> np.ndarray:
    """`moving_mean`, with each value counting by its weight."""
    return moving_mean(values * weights, times, seconds) / moving_mean(values * 0 + weights, times, seconds)
