"""The loudness of a file's sound in a few bands, read as far as the analysis has come."""

from collections.abc import Iterator

import numpy as np

from framewitness.media import Video
from framewitness.media.audio import sound

RATE = 16000
HOP = 160
_WINDOW = np.hanning(4 * HOP)
_EDGES = np.array([80, 300, 550, 850, 1250, 1800, 2600, 4000, 8000]) * len(_WINDOW) // RATE
BANDS = len(_EDGES) - 1
SILENCE = -90.0


def levels(chunks: Iterator[np.ndarray]) -> Iterator[np.ndarray]:
    """Every 10 ms, the level of each band in dB of full scale."""
    held = np.zeros(len(_WINDOW) // 2, np.float32)
    for chunk in chunks:
        held = np.concatenate([held, chunk[:, 0]])
        if len(held) >= RATE // 2:
            frames = np.lib.stride_tricks.sliding_window_view(held, len(_WINDOW))[::HOP]
            yield from _bands(frames)
            held = held[len(frames) * HOP :]
    if len(held) >= len(_WINDOW):
        yield from _bands(np.lib.stride_tricks.sliding_window_view(held, len(_WINDOW))[::HOP])


def _bands(frames: np.ndarray) -> np.ndarray:
    power = np.abs(np.fft.rfft(frames * _WINDOW)) ** 2 * 2 / (len(_WINDOW) * (_WINDOW**2).sum())
    return 10 * np.log10(np.add.reduceat(power, _EDGES[:-1], axis=1) + 10 ** (SILENCE / 10))


class Soundtrack:
    def __init__(self, video: Video) -> None:
        self.present = video.has_audio
        self._levels = (
            levels(sound(video.path, video.origin, 0, video.duration + 1, RATE)) if self.present else iter(())
        )
        self._hops, self._current = 0, np.full(BANDS, SILENCE)

    def at(self, time: float) -> np.ndarray:
        """The band levels at a moment no earlier than the last one asked for."""
        while self._hops <= round(time * RATE / HOP):
            self._current = next(self._levels, np.full(BANDS, SILENCE))
            self._hops += 1
        return self._current
