"""From all that was recorded of one person to their evidence. Their frames' quality is judged first."""

import numpy as np

from framewitness.declaration import Reads
from framewitness.evidence.face.covered import covered_reason
from framewitness.evidence.face.drawn import DrawnFaceStep, drawn_reason
from framewitness.evidence.face.extractor import FeatureExtractor, Measurements, TrackedFace
from framewitness.evidence.face.impairments import IMPAIRMENTS, NoiseStep, impairments_of
from framewitness.evidence.face.integrity import ClarityStep, IntegrityStep, integrity_of
from framewitness.faces.quality import unusable_reason
from framewitness.modalities import ANALYZERS
from framewitness.records import Evidence, Options, Series, Track

QUALITY_STEPS = ClarityStep, NoiseStep, IntegrityStep, DrawnFaceStep
"""They run on every tracklet, and their columns become `Person.conditions`."""
SHARED_WEIGHTS = "cover", "drawn", "integrity", "likeness"
"""The weight files of those steps, of finding covered faces, and of telling people apart."""


def assess(
    track: Track, times: np.ndarray, options: Options, conditions: Series, measurements: dict[str, Measurements]
) -> tuple[dict[str, Evidence], Series]:
    """The evidence of each modality in `measurements`, and the conditions with `integrity` and the impairments added.

    `times` are those of the track's rows. A face that is never usable, or looks drawn, gets no score from any modality.
    """
    reason = unusable_reason(track) or covered_reason(track, times) or drawn_reason(conditions)
    conditions = {key: values for key, values in conditions.items() if key not in ("integrity", *IMPAIRMENTS)}
    integrity, impairments = integrity_of(track, times, conditions), impairments_of(track, times, conditions)
    face = TrackedFace(track, times, options, integrity, conditions | impairments)
    evidence = {name: _evidence(name, face, measured, reason) for name, measured in measurements.items()}
    return evidence, conditions if reason else {**face.conditions, "integrity": integrity}


def _evidence(modality: str, face: TrackedFace, measured: Measurements, reason: str | None) -> Evidence:
    if modality in ANALYZERS and ANALYZERS[modality].reads == Reads.FACES:
        extractor = ANALYZERS[modality].load()
    else:  # A case from another release. The measurements are kept for a release that knows them.
        extractor, reason = FeatureExtractor, reason or "this release cannot score it again for a corrected track"
    series = {key: values for key, values in measured.series.items() if key not in extractor.derived_series}
    if reason:
        return Evidence(reason=reason, series=series, detectors=measured.detectors)
    return extractor.summarise(face, Measurements(series, measured.detectors))
