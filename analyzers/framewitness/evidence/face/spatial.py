"""Spatial evidence: what the detectors make of the face in single frames."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from framewitness.evidence.columns import FeatureColumns
from framewitness.evidence.face.detectors import running_detectors
from framewitness.evidence.face.extractor import FaceContext, FeatureExtractor, Measurements, TrackedFace
from framewitness.evidence.face.integrity import repair_scores
from framewitness.evidence.face.published import PublishedModelSampler
from framewitness.faces.observations import FaceObservation
from framewitness.faces.quality import MIN_SHARPNESS
from framewitness.models.record import ModelRecord
from framewitness.models.registry import MODELS, OPTIONAL, expand_presets
from framewitness.models.scorers import Reading
from framewitness.records import DetectorResult, Evidence
from framewitness.series import interpolate_runs

FULL_SHARPNESS = 0.115
"""The `clarity.sharpness` above which blur no longer moves the detectors."""
STORED_HEAT_SIDE = 7
"""The most cells along a side of the heat map that is kept for every scored frame. It keeps long cases small."""


class SpatialExtractor(FeatureExtractor):
    """Keeps each detector's logits and heat maps, and lets the detectors vote."""

    def __init__(self, context: FaceContext) -> None:
        super().__init__(context)
        self._detectors = running_detectors(context.options)
        self._readings = {record.name: FeatureColumns() for record in self._detectors}
        self._published = [
            PublishedModelSampler(record, context.deferred, partial(self._keep, record.name))
            for record in self._detectors
            if not record.has_patch_head
        ]

    def see(self, observation: FaceObservation, row: int) -> None:
        for sampler in self._published:
            sampler.see(observation, row)

    def see_reading(self, detector: ModelRecord, row: int, box: np.ndarray, reading: Reading) -> None:
        side = min(STORED_HEAT_SIDE, len(reading.patch_logits))
        heat = cv2.resize(detector.heat_map(reading.patch_logits, box), (side, side), interpolation=cv2.INTER_AREA)
        self._keep(detector.name, row, reading.logit, heat)

    def end(self) -> None:
        for sampler in self._published:
            sampler.end()

    def _keep(self, detector: str, row: int, logit: float, heat: np.ndarray) -> None:
        self._readings[detector].put("logits", row, logit)
        self._readings[detector].put("heat", row, heat, np.float16)

    def measurements(self, rows: int) -> Measurements:
        detectors = {}
        for record in self._detectors:
            if read := self._readings[record.name].first_rows(rows):
                weight = 0.0 if record.name in self.context.options.uncalibrated else record.vote_weight
                detectors[record.name] = DetectorResult(
                    read["logits"], read["heat"], record.heat_scale, record.drop, vote_weight=weight
                )
        return Measurements(detectors=detectors)

    @staticmethod
    def summarise(face: TrackedFace, measurements: Measurements) -> Evidence:
        """The stored detectors vote with their stored weights, so a corrected case keeps the models that made it."""
        counted = expand_presets(face.options.models or ("default",))
        unscored = Evidence(reason="no frame of this face was scored", detectors=measurements.detectors)
        if not measurements.detectors.keys() >= set(counted):
            return unscored
        sharpness = face.conditions.get("sharpness", np.full(len(face.times), FULL_SHARPNESS))
        softness = np.interp(sharpness, [MIN_SHARPNESS, FULL_SHARPNESS], [1, 0]).astype(np.float32)
        detectors = {}
        for name in dict.fromkeys([*counted, *measurements.detectors]):
            result = _with_lane(face, name, measurements.detectors[name], softness)
            detectors[name] = result if name in counted else replace(result, vote_weight=0.0)
        scores = vote(detectors)
        scored = np.isfinite(scores)
        if not scored.any():
            return replace(unscored, detectors=detectors)
        size, first = np.median(face.track.sizes[scored]), detectors[counted[0]]
        features = {
            "face_size": float(size),
            "softness": float(np.nanmean(softness)),
            "graininess": float(np.nan_to_num(face.conditions.get("graininess", 0.0)).mean(dtype=float)),
            "integrity": float(face.integrity.mean()),
            "heat_scale": first.heat_scale,
            "heat_drop": first.heat_drop,
            **{f"score.{name}": result.score for name, result in detectors.items() if result.score is not None},
        }
        remark = f"{scored.sum():,} of {len(scores):,} frames judged, with the face {size:.0f} px tall."
        return face.pooled(scores, remark=remark, features=features, detectors=detectors)


def _with_lane(face: TrackedFace, name: str, result: DetectorResult, softness: np.ndarray) -> DetectorResult:
    """A lane does not depend on who is who, so one that was made before a split or a merge stays as it is."""
    lane = result.lane
    if lane is None:
        lane = interpolate_runs(repair_scores(result.logits, face.integrity, face.times), face.times, face.track.runs())
        # Blur alone raises a real face's logit. Taking that off can weaken an accusation, but never clears a face.
        lane -= np.clip(lane, 0, (MODELS[name].blur_bias if name in MODELS else 0.0) * softness)
        lane[~face.track.usable] = np.nan
    return replace(result, lane=lane, score=face.pooled(lane).score if np.isfinite(lane).any() else None)


def vote(detectors: Mapping[str, DetectorResult]) -> np.ndarray:
    """A logit for each row: the weighted mean of the lanes that count.

    Published models among themselves average their probabilities instead, as their authors do.
    """
    voters = {name: result for name, result in detectors.items() if result.vote_weight > 0}
    lanes = np.array([result.lane for result in voters.values()])
    if not voters.keys() <= OPTIONAL.keys():
        return np.average(lanes, axis=0, weights=[result.vote_weight for result in voters.values()])
    with np.errstate(invalid="ignore"):
        fake, real = (np.logaddexp.reduce(-np.logaddexp(0, sign * lanes)) for sign in (-1, 1))
    return fake - real
