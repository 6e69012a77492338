"""The loudness of a file's sound in a few bands, read as far as the analysis has come."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from framewitness.evidence.base import SOUND_RATE

HOP_SAMPLES = 160
"""10 ms, which is finer than any frame rate in use."""
SILENCE_DB = -90.0
"""The floor of every level, in dB of full scale. It is about the noise of 16-bit sound."""
BAND_EDGES_HZ = 80, 300, 550, 850, 1250, 1800, 2600, 4000, 8000
"""Narrowest where the formants that the mouth shapes lie."""
BANDS = len(BAND_EDGES_HZ) - 1
_WINDOW = np.hanning(4 * HOP_SAMPLES)
_FIRST_BINS = np.array(BAND_EDGES_HZ[:-1]) * len(_WINDOW) // SOUND_RATE


def _band_levels(chunks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """For every hop, the level of each band in dB of full scale."""
    held = np.zeros(len(_WINDOW) // 2, np.float32)  # So that each window is centred on its hop.
    for chunk in chunks:
        held = np.concatenate([held, chunk[:, 0]])
        if len(held) >= SOUND_RATE // 2:
            levels = _levels_of(held)
            yield from levels
            held = held[len(levels) * HOP_SAMPLES :]
    if len(held) >= len(_WINDOW):
        yield from _levels_of(held)


def _levels_of(samples: np.ndarray) -> np.ndarray:
    windows = sliding_window_view(samples, len(_WINDOW))[::HOP_SAMPLES]
    power = np.abs(np.fft.rfft(windows * _WINDOW)) ** 2 * 2 / (len(_WINDOW) * (_WINDOW**2).sum())
    return 10 * np.log10(np.add.reduceat(power, _FIRST_BINS, axis=1) + 10 ** (SILENCE_DB / 10))


class Soundtrack:
    """`chunks` are (samples, 1) at `SOUND_RATE` from second 0, and are taken only as they are needed."""

    def __init__(self, chunks: Iterable[np.ndarray]) -> None:
        self._levels = _band_levels(chunks)
        self._hops, self._current = 0, np.full(BANDS, SILENCE_DB)

    def at(self, time: float) -> np.ndarray:
        """The band levels at a second no earlier than the last one asked for."""
        while self._hops <= round(time * SOUND_RATE / HOP_SAMPLES):
            self._current = next(self._levels, np.full(BANDS, SILENCE_DB))
            self._hops += 1
        return self._current
