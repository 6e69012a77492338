"""Spatial evidence: what the detectors make of the face."""

from collections import deque
from functools import partial

import cv2
import numpy as np

from framewitness.evidence.base import AnalysisContext, FeatureColumns, FeatureExtractor, Subject, from_scores
from framewitness.evidence.face.drawn import FINDER, drawn_logit
from framewitness.evidence.face.integrity import IntegrityExtractor
from framewitness.evidence.face.published import PublishedExtractor
from framewitness.faces.clarity import SPAN, is_clear
from framewitness.faces.quality import BLURRIEST, sharpness
from framewitness.faces.sightings import Sighting
from framewitness.models.record import ModelRecord
from framewitness.models.registry import chosen, detector
from framewitness.models.scorers import Reading, read_face
from framewitness.records import Evidence, FaceQuality, Options
from framewitness.series import bridge

CLOSE_LOOK, GLANCE = {"full": 0.33, "quick": 0.45}, 1.0
"""Seconds between the large model's samples: early in a piece or where it is suspect, and otherwise."""
PATIENCE = 0.7
"""Seconds for which a sample waits for a clear frame."""
EARLY = 4.0
SUSPECT = 0.0
QUICK_STRIDE = 4
SHARP = 0.115
"""The sharpness above which blur no longer moves the detectors."""
STORED_HEAT = 7
"""The largest side at which a heat map is kept for every scored frame."""


def running(options: Options) -> list[ModelRecord]:
    """The models that count, and then those that are only shown."""
    return [*chosen(options.models), *map(detector, options.uncalibrated)]


class SpatialExtractor(FeatureExtractor):
    def __init__(self, bench: AnalysisContext, sheet: FeatureColumns) -> None:
        super().__init__(bench, sheet)
        self._began: float | None = None
        self._sampled = -np.inf
        self._fit_rows = 0
        self._details: deque[float] = deque(maxlen=SPAN)
        self._recent = -np.inf
        self._shipped = [record for record in running(bench.options) if record.shipped]
        self._published = [
            PublishedExtractor(each, bench, sheet) for each in running(bench.options) if not each.shipped
        ]
        self._integrity = IntegrityExtractor(sheet)

    def see(self, sighting: Sighting, row: int) -> None:
        for meter in self._published:
            meter.see(sighting, row)
        if sighting.unfit != FaceQuality.USABLE:
            return
        self.sheet.put("sharpness", row, sharpness(sighting.stable), np.float16)
        self.sheet.put("detail", row, sighting.detail)
        self.sheet.put("frozen", row, sighting.frozen, np.float16)
        time, box, depth = sighting.frame.time, sighting.face.box, self.bench.options.depth
        self._began = time if self._began is None else self._began
        pause = CLOSE_LOOK[depth] if time - self._began < EARLY or self._recent > SUSPECT else GLANCE
        self._details.append(sighting.detail)
        overdue = time - self._sampled - pause
        sample = overdue >= PATIENCE or (overdue >= 0 and is_clear(self._details))
        every = depth == "full" or self._fit_rows % QUICK_STRIDE == 0
        self._sampled, self._fit_rows = (time, 1) if sample else (self._sampled, self._fit_rows + 1)
        for record in self._shipped:
            if sample or (every and record.every_frame):
                face = record.crop(sighting.frame.image, box)
                self.bench.jobs.run(partial(read_face, record.name, face), partial(self._note, record, row, box))

    def end(self) -> None:
        for meter in self._published:
            meter.end()
        self.bench.jobs.afterwards(self._integrity.flush)

    def _note(self, record: ModelRecord, row: int, box: np.ndarray, reading: Reading) -> None:
        side = min(STORED_HEAT, len(reading.places))
        heat = cv2.resize(record.placed(reading.places, box), (side, side), interpolation=cv2.INTER_AREA)
        self.sheet.put(f"logit.{record.name}", row, reading.logit)
        self.sheet.put(f"heat.{record.name}", row, heat, np.float16)
        self._recent = reading.logit if np.isinf(self._recent) else 0.8 * self._recent + 0.2 * reading.logit
        if record.every_frame:
            self._integrity.see(row, reading.embedding)
        if record.name == FINDER:
            self.sheet.put("drawn", row, drawn_logit(reading.embedding), np.float16)


def _lane(subject: Subject, logits: np.ndarray, discount: np.ndarray) -> np.ndarray:
    lane = bridge(subject.mended(logits), subject.times, subject.track.runs())
    # Blur alone raises a real face's logit. Taking that off can weaken an accusation, but never clears a face.
    lane -= np.clip(lane, 0, discount)
    lane[subject.track.unfit != FaceQuality.USABLE] = np.nan
    return lane


def vote(records: list[ModelRecord], series: dict[str, np.ndarray]) -> np.ndarray:
    """The weighted mean of the lanes' logits. Published models among themselves average probabilities instead."""
    lanes = np.array([series[f"lane.{record.name}"] for record in records])
    if any(record.shipped for record in records):
        return np.average(lanes, axis=0, weights=[record.vote for record in records])
    with np.errstate(invalid="ignore"):
        fake, real = (np.logaddexp.reduce(-np.logaddexp(0, sign * lanes)) for sign in (-1, 1))
    return fake - real


def summarise(subject: Subject, series: dict[str, np.ndarray]) -> Evidence:
    """A lane does not depend on who is who, so one that an earlier summary made stays as its models left it."""
    records, shown = chosen(subject.options.models), running(subject.options)
    if any(f"logit.{record.name}" not in series for record in records):
        return Evidence(reason="no frame of this face was scored", series=series)
    softness = np.interp(series["sharpness"], [BLURRIEST, SHARP], [1, 0]).astype(np.float32)
    lanes = {
        f"lane.{record.name}": _lane(subject, series[f"logit.{record.name}"], record.blur_bias * softness)
        for record in shown
        if f"logit.{record.name}" in series and f"lane.{record.name}" not in series
    }
    series = {**series, **lanes, "integrity": subject.integrity}
    scores = vote(records, series)
    if not np.isfinite(scores).any():
        return Evidence(reason="no frame of this face was scored", series=series)
    size = np.median(subject.track.sizes[np.isfinite(scores)])
    remark = f"{np.isfinite(scores).sum():,} of {len(scores):,} frames judged, with the face {size:.0f} px tall."
    features = {
        "face_size": float(size),
        "softness": float(np.nanmean(softness)),
        "integrity": float(subject.integrity.mean()),
        "heat_scale": records[0].heat_scale,
        "heat_drop": records[0].drop,
    }
    for record in shown:
        if (record.heat_scale, record.drop) != (records[0].heat_scale, records[0].drop):
            features |= {f"heat_scale.{record.name}": record.heat_scale, f"heat_drop.{record.name}": record.drop}
        if np.isfinite(lane := series.get(f"lane.{record.name}", np.nan)).any():
            features[f"score.{record.name}"] = float(from_scores(subject, np.asarray(lane), {}).score or 0)
    return from_scores(subject, scores, series, remark=remark, features=features)
