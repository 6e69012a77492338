"""Mix any number of channels down without losing sound.

FFmpeg's own mix cancels channels of opposite phase, drops the one that a layout names as low-frequency, and refuses
layouts that it does not know. A recorder's channels are often just microphones, whatever the layout says.
"""

import numpy as np

_MEMORY_SECONDS = 2.0
"""Time over which channels are compared. The mix then changes slowly, but follows a join of two recordings."""
_OPPOSED_CORRELATION = -0.8
"""Under this, a channel is the loudest one with its wires crossed. Spaced microphones stay above it."""


class Downmixer:
    """Mixes consecutive chunks of one stream of `channels` channels, each chunk shaped (samples, channels)."""

    def __init__(self, channels: int, rate: int) -> None:
        self._memory_samples = _MEMORY_SECONDS * rate
        self._covariance = np.zeros((channels, channels))
        self._signs = np.ones(channels, np.float32)

    def in_phase(self, samples: np.ndarray) -> np.ndarray:
        """The samples, with each channel that opposes the loudest one inverted."""
        self._covariance *= np.exp(-len(samples) / self._memory_samples)
        self._covariance += samples.T @ samples
        power = self._covariance.diagonal()
        loudest = int(power.argmax())
        correlation = self._covariance[loudest] / np.sqrt(power * power[loudest] + 1e-30)
        relative = self._signs * self._signs[loudest]
        self._signs[correlation * relative < _OPPOSED_CORRELATION] *= -1
        return samples * self._signs

    def mono(self, samples: np.ndarray) -> np.ndarray:
        """One channel, to which all count alike, and which is as loud as the loudest."""
        total = self.in_phase(samples).sum(axis=1, keepdims=True)
        gain = np.sqrt(self._covariance.diagonal().max() / (self._signs @ self._covariance @ self._signs + 1e-30))
        return total * np.float32(min(gain, 1))
