"""Spectrum evidence: the face's fine detail, against real faces of like size and compression."""

import numpy as np

from framewitness.evidence.face.extractor import FeatureExtractor, Measurements, TrackedFace
from framewitness.faces.observations import FaceObservation
from framewitness.faces.spectra import BANDS, FREQUENCIES, Spectrum, spectrum_of
from framewitness.models.scorers import load_arrays
from framewitness.records import Evidence, FaceQuality
from framewitness.series import interpolate_runs

STRIDE_FRAMES = 5
"""One frame in this many is measured, since the spectrum changes slowly."""
MAX_DEVIATIONS = 3
"""Standard deviations at which each measure's departure from real faces is clipped, so that none decides alone."""
MIN_BAND_DEVIATION = 0.1
"""In log10 power. The finest bands define "like compression", so they would have no spread of their own."""


def measures_of(spectrum: Spectrum) -> np.ndarray:
    """The radial profile, the ratio of high to low frequencies and the strongest peak, all in log10 power."""
    return np.array([*spectrum.profile, spectrum.ratio, spectrum.peak])


def conditions(measures: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The regressors from which a real face's measures are predicted, each centred near 0.

    They are the face's size in pixels, and the level of the finest detail, which compression removes first.
    """
    size, floor = np.log2(np.clip(sizes, 56, 240) / 128), measures[:, BANDS - 3 : BANDS].mean(axis=1) + 4.5
    return np.stack([np.ones_like(size), size, floor, size**2, size * floor], axis=1)


class SpectrumExtractor(FeatureExtractor):
    def see(self, observation: FaceObservation, row: int) -> None:
        if observation.quality == FaceQuality.USABLE and row % STRIDE_FRAMES == 0:
            self.columns.put("measures", row, measures_of(spectrum_of(*observation.upright)), np.float16)

    @staticmethod
    def summarise(face: TrackedFace, measurements: Measurements) -> Evidence:
        series, model = measurements.series, load_arrays("spectrum")
        if "measures" not in series or not (rows := np.isfinite(series["measures"][:, 0])).any():
            return Evidence(reason="the face is fit to judge too briefly", series=series)
        measures = series["measures"][rows].astype(float)
        expected = conditions(measures, face.track.sizes[rows]) @ model["reference"]
        departures = np.clip((measures - expected) / model["spread"], -MAX_DEVIATIONS, MAX_DEVIATIONS)
        scores = np.full(len(rows), np.nan)
        scores[rows] = departures @ model["weights"]
        profile, usual = measures.mean(axis=0), expected.mean(axis=0)
        margin = 2 * np.maximum(model["spread"][:BANDS], MIN_BAND_DEVIATION)
        outside = int((np.abs(profile - usual)[:BANDS] > margin).sum())
        return face.pooled(
            interpolate_runs(scores, face.times, face.usable_runs),
            series,
            remark=f"Bands outside the range of real faces of like quality: {outside} of {BANDS}.",
            features={
                "high_to_low_ratio": float(10 ** profile[BANDS]),
                "peak_db": float(10 * profile[BANDS + 1]),
                "usual_peak_db": float(10 * usual[BANDS + 1]),
            },
            plots={
                "frequency": FREQUENCIES,
                "profile": profile[:BANDS],
                "low": usual[:BANDS] - margin,
                "high": usual[:BANDS] + margin,
            },
        )
