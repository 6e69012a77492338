"""The meter and the summary of every modality. A new modality adds a line here and one in `modalities.py`."""

from collections.abc import Callable

import numpy as np

from framewitness.evidence.base import FeatureExtractor, Subject
from framewitness.evidence.face import drawn, pulse, spatial, spectrum, sync, temporal
from framewitness.faces.quality import main_fault
from framewitness.records import Evidence

Series = dict[str, np.ndarray]
METHODS: dict[str, tuple[type[FeatureExtractor], Callable[[Subject, Series], Evidence]]] = {
    "spatial": (spatial.SpatialExtractor, spatial.summarise),
    "temporal": (temporal.TemporalExtractor, temporal.summarise),
    "spectrum": (spectrum.SpectrumExtractor, spectrum.summarise),
    "pulse": (pulse.PulseExtractor, pulse.summarise),
    "sync": (sync.SyncExtractor, sync.summarise),
}
HELPER_MODELS = ("drawn", "integrity", "likeness", "spectrum", "sync", "temporal")
"""Weight files that every analysis uses beside the detectors."""
_DERIVED = ("score", "trend", "integrity", "wave", "opening", "loudness")


def summarise(subject: Subject, measures: dict[str, Series]) -> dict[str, Evidence]:
    """Evidence of every modality from its meter's measures. Of an earlier summary, only the lanes are kept."""
    fault = main_fault(subject.track) or drawn.fault(measures.get("spatial", {}))
    evidence = {}
    for name, (_, summary) in METHODS.items():
        series = {key: values for key, values in measures.get(name, {}).items() if not key.startswith(_DERIVED)}
        evidence[name] = Evidence(reason=fault, series=series) if fault else summary(subject, series)
    return evidence
