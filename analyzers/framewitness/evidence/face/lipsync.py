"""Match mouth movement to speech, through pairs of linear views of the two that were learned to correlate."""

from collections.abc import Iterable

import numpy as np

from framewitness.evidence.face.rppg import band_pass
from framewitness.faces.mouth import FEATURE_GROUPS
from framewitness.series import resample

SAMPLE_RATE = 25.0
"""Samples a second of the even clock on which mouth and sound are compared: the commonest frame rate."""
MAX_OFFSET_SAMPLES = 12
"""The largest offset that is tried either way, in samples. It is 480 ms."""
OFFSETS_MS = np.arange(-MAX_OFFSET_SAMPLES, MAX_OFFSET_SAMPLES + 1) * 1000 / SAMPLE_RATE
_BAND_HZ = (0.8, 11.0)
"""The pace of words and syllables. What is slower is posture and light, and what is faster is noise."""
_DYNAMIC_RANGE_DB = 30
"""Sound this far below a band's loud moments counts as silence, whatever the noise floor."""


def _with_neighbours(values: np.ndarray, reach: int) -> np.ndarray:
    """Each row joined with the `reach` rows on either side, so that a linear model sees change."""
    padded = np.pad(values.astype(np.float32), ((reach, reach), (0, 0)))
    return np.hstack([padded[shift : shift + len(values)] for shift in range(2 * reach + 1)])


def signals(mouth: np.ndarray, bands: np.ndarray, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Mouth and sound on one even clock, without their slow drift or their overall size."""
    clock = np.arange(times[0], times[-1], 1 / SAMPLE_RATE)
    seen = band_pass(resample(mouth, times, clock), _BAND_HZ, SAMPLE_RATE).reshape(len(clock), FEATURE_GROUPS, -1)
    seen = (seen / (seen.std(axis=(0, 2), keepdims=True) + 1e-6)).reshape(len(clock), -1)
    heard = resample(bands, times, clock)
    heard = band_pass(np.maximum(heard, np.percentile(heard, 95, axis=0) - _DYNAMIC_RANGE_DB), _BAND_HZ, SAMPLE_RATE)
    return _with_neighbours(seen, 1), _with_neighbours(heard / (heard.std() + 1e-6), 2)


def shifted(seen: np.ndarray, heard: np.ndarray, offset: int) -> tuple[np.ndarray, np.ndarray]:
    """The parts of the two that line up if the sound comes `offset` samples late."""
    return seen[max(0, -offset) : len(seen) - max(0, offset)], heard[max(0, offset) : len(heard) - max(0, -offset)]


def match(runs: Iterable[tuple[np.ndarray, np.ndarray]], model: dict[str, np.ndarray]) -> np.ndarray:
    """For each offset, the strength of the correlation. It grows with the root of the length if there is any."""
    weights = model["correlations"] / (1 - model["correlations"] ** 2)
    totals, counts = np.zeros(len(OFFSETS_MS)), np.zeros(len(OFFSETS_MS))
    for seen, heard in runs:
        views = seen @ model["mouth"], heard @ model["sound"]
        seen, heard = (view / (view.std(axis=0) + 1e-9) for view in views)
        for position, offset in enumerate(range(-MAX_OFFSET_SAMPLES, MAX_OFFSET_SAMPLES + 1)):
            products = np.multiply(*shifted(seen, heard, offset))
            totals[position] += products.sum(axis=0) @ weights
            counts[position] += len(products)
    return totals / np.sqrt(counts) / np.linalg.norm(weights)
