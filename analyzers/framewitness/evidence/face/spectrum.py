"""Spectrum evidence: the face's fine detail, against real faces of like size and compression."""

import numpy as np

from framewitness.evidence.base import FeatureExtractor, Subject, from_scores
from framewitness.faces.sightings import Sighting
from framewitness.faces.spectra import BANDS, FREQUENCIES, Spectrum, spectrum_of
from framewitness.models.scorers import table
from framewitness.records import Evidence, FaceQuality
from framewitness.series import bridge

STRIDE = 5


def measures_of(spectrum: Spectrum) -> np.ndarray:
    return np.array([*spectrum.profile, spectrum.ratio, spectrum.peak])


def conditions(measures: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """What makes two faces alike: their size, and the level of the finest detail, which compression removes first."""
    size, floor = np.log2(np.clip(sizes, 56, 240) / 128), measures[:, BANDS - 3 : BANDS].mean(axis=1) + 4.5
    return np.stack([np.ones_like(size), size, floor, size**2, size * floor], axis=1)


class SpectrumExtractor(FeatureExtractor):
    def see(self, sighting: Sighting, row: int) -> None:
        if sighting.unfit == FaceQuality.USABLE and row % STRIDE == 0:
            self.sheet.put(
                "measures", row, measures_of(spectrum_of(sighting.frame.image, sighting.face.box)), np.float16
            )


def summarise(subject: Subject, series: dict[str, np.ndarray]) -> Evidence:
    if "measures" not in series:
        return Evidence(reason="the face is fit to judge too briefly")
    model, rows = table("spectrum"), np.isfinite(series["measures"][:, 0])
    if not rows.any():
        return Evidence(reason="the face is fit to judge too briefly", series=series)
    measures = series["measures"][rows].astype(float)
    expected = conditions(measures, subject.track.sizes[rows]) @ model["reference"]
    scores = np.full(len(rows), np.nan)
    scores[rows] = np.clip((measures - expected) / model["spread"], -3, 3) @ model["weights"]
    profile, usual = measures.mean(axis=0), expected.mean(axis=0)
    # The finest bands define "like compression", so they would have no spread of their own.
    margin = 2 * np.maximum(model["spread"][:BANDS], 0.1)
    outside = int((np.abs(profile - usual)[:BANDS] > margin).sum())
    return from_scores(
        subject,
        bridge(scores, subject.times, subject.runs),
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
