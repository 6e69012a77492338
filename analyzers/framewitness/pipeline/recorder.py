"""Collects all that is measured of one tracklet while the video passes."""

import math
import os
import pickle
from collections.abc import Mapping
from typing import IO

import numpy as np

from framewitness.evidence.columns import FeatureColumns
from framewitness.evidence.face.assessment import QUALITY_STEPS
from framewitness.evidence.face.detectors import DetectorSampler
from framewitness.evidence.face.extractor import FaceContext, FaceStep, FeatureExtractor
from framewitness.faces.identity import appearance_embedding, appearance_features
from framewitness.faces.observations import FaceObservation
from framewitness.media.crop import crop
from framewitness.models.scorers import load_arrays
from framewitness.pipeline.tracklets import Measured
from framewitness.records import FaceQuality, Track

APPEARANCE_STRIDE_FRAMES = 8
"""One clear frame in this many describes the face's appearance. Neighbouring frames would add nothing."""
PORTRAIT_SCALE, PORTRAIT_SIDE = 1.3, 64
"""A portrait's side, as a multiple of the face's so that the hair shows, and in pixels."""


def portrait_of(image: np.ndarray, box: np.ndarray) -> np.ndarray:
    return crop(image, box, PORTRAIT_SCALE, PORTRAIT_SIDE)


class TrackletRecorder:
    """Shows each observation of one tracklet to the quality steps, the detectors and every modality's extractor."""

    def __init__(
        self, context: FaceContext, extractors: Mapping[str, type[FeatureExtractor]], first: FaceObservation
    ) -> None:
        self.rows = 0
        """Frames in which the picture drops out count only once the face has come back."""
        self.portrait = portrait_of(*first.upright)
        self._deferred, self._number, self._first_frame = context.deferred, first.tracklet, first.frame.index
        self._geometry, self._next_row = FeatureColumns(), 0
        self._appearance_sum, self._clear_frames = np.zeros(len(load_arrays("likeness")["mean"])), 0
        self._quality_steps: list[FaceStep] = [step(context) for step in QUALITY_STEPS]
        self._extractors = {name: extractor(context) for name, extractor in extractors.items()}
        listeners = [*self._quality_steps, *self._extractors.values()]
        self._steps = [DetectorSampler(context, listeners), *listeners]
        self._spilled: tuple[IO[bytes], int] | None = None

    def see(self, observation: FaceObservation) -> None:
        row, self._next_row = self._next_row, self._next_row + 1
        self._geometry.put("boxes", row, observation.face.box)
        self._geometry.put("landmarks", row, observation.face.landmarks)
        self._geometry.put("rolls", row, observation.face.roll)
        self._geometry.put("quality", row, observation.quality, np.float16)
        for step in self._steps:
            step.see(observation, row)
        self.rows = self.rows if observation.dropped else row + 1
        if observation.quality in (FaceQuality.USABLE, FaceQuality.SMALL):
            if self._clear_frames % APPEARANCE_STRIDE_FRAMES == 0:
                self._appearance_sum += appearance_features(observation.aligned)
            if self._clear_frames == APPEARANCE_STRIDE_FRAMES:  # The first frame often shows a face still arriving.
                self.portrait = portrait_of(*observation.upright)
            self._clear_frames += 1

    def end(self, spill_file: IO[bytes] | None = None) -> None:
        """Let the steps finish. The measurements then wait in `spill_file`, so that memory holds them once."""
        for step in self._steps:
            step.end()
        self._steps = []
        if spill_file:
            self._deferred.afterwards(lambda: self._spill(spill_file))

    def _spill(self, file: IO[bytes]) -> None:
        position = file.seek(0, os.SEEK_END)
        pickle.dump(self.measured, file, protocol=5)
        self._spilled, self._quality_steps, self._extractors = (file, position), [], {}

    @property
    def embedding(self) -> np.ndarray | None:
        """The face's appearance, for telling people apart. None if it was never seen clearly."""
        samples = math.ceil(self._clear_frames / APPEARANCE_STRIDE_FRAMES)
        return appearance_embedding(self._appearance_sum / samples, load_arrays("likeness")) if samples else None

    @property
    def measured(self) -> Measured:
        if self._spilled:
            file, position = self._spilled
            file.seek(position)
            return pickle.load(file)
        columns = [step.measurements(self.rows).series for step in self._quality_steps]
        conditions = {name: values for series in columns for name, values in series.items()}
        return conditions, {name: extractor.measurements(self.rows) for name, extractor in self._extractors.items()}

    @property
    def track(self) -> Track:
        geometry = self._geometry.first_rows(self.rows)
        return Track(
            np.arange(self._first_frame, self._first_frame + self.rows, dtype=np.int32),
            geometry["boxes"],
            geometry["landmarks"],
            geometry["quality"].astype(np.uint8),
            np.full(self.rows, self._number, np.int32),
            geometry["rolls"],
        )
