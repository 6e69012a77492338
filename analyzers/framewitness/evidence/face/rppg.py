"""Signal processing for a pulse read from skin colour (remote photoplethysmography)."""

import numpy as np

RATE = 30.0
"""Samples a second, after resampling by timestamp."""
BAND = (0.7, 2.5)
BPM = np.arange(42, 150.25, 0.5)
LONGEST_WINDOW = 12.0


def band_pass(signal: np.ndarray, band: tuple[float, float] = BAND, rate: float = RATE) -> np.ndarray:
    """A third-order Butterworth filter run forwards and backwards, along the first axis."""
    mirrored = np.concatenate([signal, signal[::-1]])
    frequency = np.fft.rfftfreq(len(mirrored), 1 / rate) + 1e-9
    gain = 1 / (1 + (band[0] / frequency) ** 6) / (1 + (frequency / band[1]) ** 6)
    filtered = np.fft.irfft((np.fft.rfft(mirrored, axis=0).T * gain).T, len(mirrored), axis=0)
    return filtered[: len(signal)]


def _local_spread(signal: np.ndarray) -> np.ndarray:
    """Over 1.6 s, the window of the POS paper."""
    kernel = np.hanning(min(len(signal), round(3.2 * RATE)))
    return np.sqrt(np.apply_along_axis(np.convolve, 0, signal**2, kernel, "same")) + 1e-12


def waves(colours: np.ndarray) -> dict[str, np.ndarray]:
    """Pulse waves by each method, as relative change, from mean colours shaped (samples, regions, RGB)."""
    # A wide band here leaves the edges of the pulse band flat; brightness drift is all that must go.
    red, green, blue = np.moveaxis(band_pass(np.log(colours + 1), (0.55, 3.2)), 2, 0)
    first, second = green - blue, green + blue - 2 * red
    x, y = 3 * red - 2 * green, 1.5 * red + green - 1.5 * blue
    methods = {
        "POS": (first + _local_spread(first) / _local_spread(second) * second) / 2,
        "CHROM": (_local_spread(x) / _local_spread(y) * y - x) / 2,
        "Green": green,
    }
    return {name: wave.astype(np.float32) for name, wave in methods.items()}


def power(runs: list[np.ndarray]) -> np.ndarray:
    """The squared amplitude at each of `BPM`, averaged over overlapping windows of every run."""
    total, weight = np.zeros((len(BPM), *runs[0].shape[1:])), 0.0
    for wave in runs:
        length = min(len(wave), round(LONGEST_WINDOW * RATE))
        window = np.sin(np.pi * (np.arange(length) + 0.5) / length)
        basis = np.exp(-2j * np.pi * np.outer(BPM / 60, np.arange(length) / RATE)) * window * 2 / window.sum()
        for start in np.linspace(0, len(wave) - length, 2 * len(wave) // length).round().astype(int):
            total += length * np.abs(basis @ wave[start : start + length]) ** 2
            weight += length
    return total / weight


def levelled(spectrum: np.ndarray) -> np.ndarray:
    """The spectrum without its fall towards high rates. Movement is mostly slow, and would pass for a slow pulse."""
    pitch = np.log(BPM / BPM.mean())
    floor = np.abs(BPM - BPM[(spectrum * BPM).argmax()]) > 12  # The pulse itself must not tilt the line.
    return spectrum / np.exp(np.clip(np.polyfit(pitch[floor], np.log(spectrum[floor] + 1e-16), 1)[0], -3, 0) * pitch)


def prominence(spectrum: np.ndarray, bpm: float, seconds: float) -> float:
    """Mean power near a rate over the mean power elsewhere, in dB. The rate's own harmonic is not noise."""
    width = 60 / min(seconds, LONGEST_WINDOW)
    near = np.abs(BPM - bpm) <= 0.75 * width
    elsewhere = (np.abs(BPM - bpm) > 1.4 * width) & (np.abs(BPM - 2 * bpm) > width)
    return float(10 * np.log10((spectrum[near].mean() + 1e-16) / (spectrum[elsewhere].mean() + 1e-16)))
