"""Chooses the frames that each shipped detector sees, and passes its readings to the steps that want them."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from framewitness.evidence.face.extractor import FaceContext, FaceStep
from framewitness.faces.clarity import ClarityWindow
from framewitness.faces.observations import FaceObservation
from framewitness.models.record import ModelRecord
from framewitness.models.registry import chosen, detector
from framewitness.models.scorers import Reading, read_face
from framewitness.records import FaceQuality, Options

DENSE_SAMPLE_SECONDS = {"full": 0.33, "quick": 0.45}
"""By depth, the time between a slow detector's samples early in a tracklet and wherever the face looks suspect."""
SPARSE_SAMPLE_SECONDS = 1.0
"""The time between them elsewhere, which keeps a long real video quick."""
EARLY_SECONDS = 4.0
"""The start of a tracklet that is sampled densely, so that a short clip gets enough samples."""
SUSPECT_LOGIT = 0.0
"""The running mean of the detectors' logits above which a face looks suspect."""
RUNNING_MEAN_SHARES = 0.8, 0.2
"""The shares of the old mean and of a new logit in that mean. It follows about the last five readings."""
CLEAR_FRAME_WAIT_SECONDS = 0.7
"""How long a sample waits for a clear frame, because a smeared one raises a real face's logit."""
QUICK_STRIDE_FRAMES = 4
"""A quick analysis gives one frame in this many to the detector that otherwise sees every frame."""


def running_detectors(options: Options) -> list[ModelRecord]:
    """The detectors that count, and then those that are only shown."""
    return [*chosen(options.models), *map(detector, options.uncalibrated)]


class DetectorSampler(FaceStep):
    """Runs each detector once on a frame, however many steps use what it gives."""

    def __init__(self, context: FaceContext, listeners: Sequence[FaceStep]) -> None:
        super().__init__(context)
        self._listeners = listeners
        self._detectors = [record for record in running_detectors(context.options) if record.has_patch_head]
        self._clarity = ClarityWindow()
        self._first_time: float | None = None
        self._last_sample_time = -np.inf
        self._frames_since_sample = 0
        self._recent_logit = -np.inf

    def see(self, observation: FaceObservation, row: int) -> None:
        if observation.quality != FaceQuality.USABLE:
            return
        on_stride = self.context.options.depth == "full" or self._frames_since_sample % QUICK_STRIDE_FRAMES == 0
        sampled = self._is_sample(observation)
        self._frames_since_sample = 1 if sampled else self._frames_since_sample + 1
        for record in self._detectors:
            if sampled or (on_stride and record.every_frame):
                image, box = observation.upright
                work = partial(read_face, record.name, record.crop(image, box))
                self.context.deferred.run(work, partial(self._pass_on, record, row, box))

    def _is_sample(self, observation: FaceObservation) -> bool:
        """Whether every detector, the slow ones too, is to see this frame."""
        time = observation.frame.time
        self._first_time = time if self._first_time is None else self._first_time
        dense = time - self._first_time < EARLY_SECONDS or self._recent_logit > SUSPECT_LOGIT
        interval = DENSE_SAMPLE_SECONDS[self.context.options.depth] if dense else SPARSE_SAMPLE_SECONDS
        overdue = time - self._last_sample_time - interval
        self._clarity.add(observation.detail)
        if overdue >= CLEAR_FRAME_WAIT_SECONDS or (overdue >= 0 and self._clarity.latest_is_clear()):
            self._last_sample_time = time
            return True
        return False

    def _pass_on(self, record: ModelRecord, row: int, box: np.ndarray, reading: Reading) -> None:
        old, new = RUNNING_MEAN_SHARES
        first = np.isinf(self._recent_logit)
        self._recent_logit = reading.logit if first else old * self._recent_logit + new * reading.logit
        for listener in self._listeners:
            listener.see_reading(record, row, box, reading)
