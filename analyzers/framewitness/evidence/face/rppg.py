"""Signal processing for a pulse read from skin colour (remote photoplethysmography)."""

import numpy as np

SAMPLE_RATE = 30.0
"""Samples a second, after resampling by timestamp."""
BAND_HZ = (0.7, 2.5)
"""The heart rates that are looked for: 42 to 150 beats a minute."""
BPM = np.arange(42, 150.25, 0.5)
"""The rates at which spectra are taken, in beats a minute."""
MAX_WINDOW_SECONDS = 12.0
"""The longest window of a spectrum. Over more, a heart's rate drifts and its peak smears."""


def band_pass(signal: np.ndarray, band: tuple[float, float] = BAND_HZ, rate: float = SAMPLE_RATE) -> np.ndarray:
    """A third-order Butterworth filter run forwards and backwards, along the first axis."""
    mirrored = np.concatenate([signal, signal[::-1]])
    frequency = np.fft.rfftfreq(len(mirrored), 1 / rate) + 1e-9
    gain = 1 / (1 + (band[0] / frequency) ** 6) / (1 + (frequency / band[1]) ** 6)
    filtered = np.fft.irfft((np.fft.rfft(mirrored, axis=0).T * gain).T, len(mirrored), axis=0)
    return filtered[: len(signal)]


def _local_rms(signal: np.ndarray) -> np.ndarray:
    """The root mean square around each sample, over the 1.6 s that the POS method uses."""
    kernel = np.hanning(min(len(signal), round(3.2 * SAMPLE_RATE)))
    return np.sqrt(np.apply_along_axis(np.convolve, 0, signal**2, kernel, "same")) + 1e-12


def pulse_waves(colours: np.ndarray) -> dict[str, np.ndarray]:
    """Pulse waves by each method, as relative change, from mean colours shaped (samples, regions, RGB)."""
    # A wide band here leaves the edges of the pulse band flat; brightness drift is all that must go.
    red, green, blue = np.moveaxis(band_pass(np.log(colours + 1), (0.55, 3.2)), 2, 0)
    first, second = green - blue, green + blue - 2 * red
    x, y = 3 * red - 2 * green, 1.5 * red + green - 1.5 * blue
    methods = {
        "POS": (first + _local_rms(first) / _local_rms(second) * second) / 2,
        "CHROM": (_local_rms(x) / _local_rms(y) * y - x) / 2,
        "Green": green,
    }
    return {name: wave.astype(np.float32) for name, wave in methods.items()}


def power_spectrum(runs: list[np.ndarray]) -> np.ndarray:
    """The squared amplitude at each of `BPM`, averaged over overlapping windows of every run."""
    total, weight = np.zeros((len(BPM), *runs[0].shape[1:])), 0.0
    for wave in runs:
        length = min(len(wave), round(MAX_WINDOW_SECONDS * SAMPLE_RATE))
        window = np.sin(np.pi * (np.arange(length) + 0.5) / length)
        basis = np.exp(-2j * np.pi * np.outer(BPM / 60, np.arange(length) / SAMPLE_RATE)) * window * 2 / window.sum()
        for start in np.linspace(0, len(wave) - length, 2 * len(wave) // length).round().astype(int):
            total += length * np.abs(basis @ wave[start : start + length]) ** 2
            weight += length
    return total / weight


def without_slope(spectrum: np.ndarray) -> np.ndarray:
    """The spectrum without its fall towards high rates. Movement is mostly slow, and would pass for a slow pulse."""
    log_rate = np.log(BPM / BPM.mean())
    noise = np.abs(BPM - BPM[(spectrum * BPM).argmax()]) > 12  # The pulse itself must not tilt the line.
    return spectrum / np.exp(
        np.clip(np.polyfit(log_rate[noise], np.log(spectrum[noise] + 1e-16), 1)[0], -3, 0) * log_rate
    )


def prominence(spectrum: np.ndarray, bpm: float, seconds: float) -> float:
    """Mean power near a rate over the mean power elsewhere, in dB. The rate's own harmonic is not noise."""
    width = 60 / min(seconds, MAX_WINDOW_SECONDS)
    near = np.abs(BPM - bpm) <= 0.75 * width
    elsewhere = (np.abs(BPM - bpm) > 1.4 * width) & (np.abs(BPM - 2 * bpm) > width)
    return float(10 * np.log10((spectrum[near].mean() + 1e-16) / (spectrum[elsewhere].mean() + 1e-16)))
