"""Spatial evidence: what the detectors make of single frames."""

from functools import partial

import cv2
import numpy as np

from framewitness.evidence.base import Bench, Meter, Sheet, Subject, from_scores
from framewitness.faces.quality import BLURRIEST, sharpness
from framewitness.faces.sightings import Sighting
from framewitness.models.registry import chosen
from framewitness.models.scorers import Reading, read_face
from framewitness.records import Evidence, Unfit
from framewitness.series import bridge

CLOSE_LOOK, GLANCE = 0.33, 1.0
"""Seconds between the large model's samples: early in a piece or where it is suspect, and otherwise."""
EARLY = 4.0
SUSPECT = 0.0
QUICK_STRIDE = 4
SHARP = 0.115
"""The sharpness above which blur no longer moves the detectors."""
STORED_HEAT = 7
"""The largest side at which a heat map is kept for every scored frame."""


class SpatialMeter(Meter):
    def __init__(self, bench: Bench, sheet: Sheet) -> None:
        super().__init__(bench, sheet)
        self._began: float | None = None
        self._sampled = -np.inf
        self._fit_rows = 0
        self._recent = -np.inf

    def see(self, sighting: Sighting, row: int) -> None:
        if sighting.unfit != Unfit.FIT:
            self._sampled, self._fit_rows = self._sampled - GLANCE / 4, 0
            return
        self.sheet.put("sharpness", row, sharpness(sighting.stable), np.float16)
        time = sighting.frame.time
        self._began = time if self._began is None else self._began
        pause = CLOSE_LOOK if time - self._began < EARLY or self._recent > SUSPECT else GLANCE
        sample = time - self._sampled >= pause
        every = self.bench.options.depth == "full" or self._fit_rows % QUICK_STRIDE == 0
        self._sampled, self._fit_rows = time if sample else self._sampled, self._fit_rows + 1
        for record in chosen(self.bench.options.models):
            if sample or (every and record.every_frame):
                face = record.crop(sighting.frame.image, sighting.face.box)
                self.bench.jobs.run(partial(read_face, record.name, face), partial(self._note, record.name, row))

    def _note(self, name: str, row: int, reading: Reading) -> None:
        side = min(STORED_HEAT, len(reading.places))
        heat = cv2.resize(reading.places, (side, side), interpolation=cv2.INTER_AREA)
        self.sheet.put(f"logit.{name}", row, reading.logit)
        self.sheet.put(f"heat.{name}", row, heat, np.float16)
        self._recent = reading.logit if np.isinf(self._recent) else 0.8 * self._recent + 0.2 * reading.logit


def summarise(subject: Subject, series: dict[str, np.ndarray]) -> Evidence:
    records = chosen(subject.options.models)
    if any(f"logit.{record.name}" not in series for record in records):
        return Evidence(reason="no frame of this face was scored", series=series)
    pieces = subject.track.runs(np.ones(len(subject.times), bool))
    lanes = {record.name: bridge(series[f"logit.{record.name}"], subject.times, pieces) for record in records}
    softness = np.interp(series["sharpness"], [BLURRIEST, SHARP], [1, 0]).astype(np.float32)
    for record in records:
        # Blur alone raises a real face's logit. Taking that off can weaken an accusation, but never clears a face.
        lane = lanes[record.name]
        lane -= np.clip(lane, 0, record.blur_bias * softness)
        lane[subject.track.unfit != Unfit.FIT] = np.nan
    scores = np.average(list(lanes.values()), axis=0, weights=[record.vote for record in records])
    if not np.isfinite(scores).any():
        return Evidence(reason="no frame of this face was scored", series=series)
    size = np.median(subject.track.sizes[np.isfinite(scores)])
    remark = f"{np.isfinite(scores).sum():,} of {len(scores):,} frames judged, with the face {size:.0f} px tall."
    return from_scores(
        subject,
        scores,
        {**series, **{f"lane.{name}": lane for name, lane in lanes.items()}},
        remark=remark,
        features={
            "face_size": float(size),
            "softness": float(np.nanmean(softness)),
            "heat_scale": records[0].scale,
            "heat_drop": records[0].drop,
        },
    )
