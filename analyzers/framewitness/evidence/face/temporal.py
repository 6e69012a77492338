"""Temporal evidence: how the aligned face, and its mouth, change over windows of about two seconds."""

from collections import deque
from functools import partial
from typing import NamedTuple

import numpy as np

from framewitness.evidence.face.extractor import FaceContext, FeatureExtractor, Measurements, TrackedFace
from framewitness.evidence.face.integrity import repair_scores
from framewitness.evidence.pooling import pooled_evidence
from framewitness.faces.align import aligned_mouth, grey
from framewitness.faces.clarity import CLARITY_FRAMES, ClarityWindow
from framewitness.faces.observations import FaceObservation
from framewitness.models.registry import WINDOW
from framewitness.models.scorers import network, read_window
from framewitness.records import Evidence, FaceQuality
from framewitness.series import evenly_spaced, interpolate_runs, weighted_moving_mean

WINDOW_SECONDS = 1.9
"""A window's frames are spread over this time, because neighbouring frames would show mostly what the codec did."""
HOP_SECONDS = 0.35
"""The time from one window to the next, which is how finely a splice can be placed."""
MAX_SKIPPED_FRAMES = 4
"""Unusable frames in a row that a window passes over, beside those at which the picture drops out."""
MIN_FRAME_RATE = 12
"""Frames a second. The network was trained on nothing slower."""
USUAL_FRAME_RATE = 27
"""Frames a second. Faster video is thinned to about this, the middle of the 24 to 30 that most footage has."""
MIN_CHANGE = 0.25
"""Grey levels. A window whose frames mostly change by less shows a photograph or a frozen stream."""
MIN_NONRIGID_MOTION = 0.045
"""With less `nonrigid_motion`, it is a panned or zoomed photograph. The network finds that natural, edited or not."""
UNREAD_FRAME_WEIGHT = 0.01
"""What damage to a frame that a window left out counts for. It is above 0 so that every window has a weight."""


class _HeldFrame(NamedTuple):
    row: int
    time: float
    views: np.ndarray
    """The aligned face and the aligned mouth, in grey. Given colour, the network takes its noise for a camera's."""


class TemporalExtractor(FeatureExtractor):
    """Windows hold only clear frames, because a picture that comes and goes looks like a flickering fake."""

    def __init__(self, context: FaceContext) -> None:
        super().__init__(context)
        self._unsorted: list[_HeldFrame] = []
        self._clarity = ClarityWindow()
        self._clear: deque[_HeldFrame] = deque()
        self._stride = max(1, round(1 / (USUAL_FRAME_RATE * context.frame_step))) if context.frame_step else 1
        self._run_frames, self._skipped_frames, self._last_window_time = 0, 0, -np.inf

    @staticmethod
    def load_networks() -> None:
        network("temporal")

    def see(self, observation: FaceObservation, row: int) -> None:
        usable = observation.quality == FaceQuality.USABLE
        self._skipped_frames = 0 if usable else self._skipped_frames + (not observation.dropped)
        if observation.dropped or 0 < self._skipped_frames <= MAX_SKIPPED_FRAMES:
            return
        if not usable or self.context.frame_step > 1 / MIN_FRAME_RATE:
            self.end()
            return
        if self._run_frames % self._stride == 0:
            mouth = aligned_mouth(observation.frame.image, observation.face.landmarks)
            self._unsorted.append(
                _HeldFrame(row, observation.frame.time, np.stack([grey(observation.aligned), grey(mouth)]))
            )
            self._clarity.add(observation.detail)
        self._run_frames += 1
        if len(self._unsorted) == CLARITY_FRAMES:
            self._keep_clear_frames()

    def end(self) -> None:
        """A run that is shorter than a window is scored too, if it has enough frames."""
        if self._unsorted:
            self._keep_clear_frames()
        self._score_window(HOP_SECONDS / 2)
        self._clarity.reset()
        self._clear.clear()
        self._run_frames, self._last_window_time = 0, -np.inf

    def _keep_clear_frames(self) -> None:
        for position in self._clarity.clear_among_latest(len(self._unsorted), WINDOW):
            held = self._unsorted[position]
            self.columns.put("clear", held.row, 1, np.float16)
            self._clear.append(held)
            while len(self._clear) > WINDOW and held.time - self._clear[1].time >= WINDOW_SECONDS:
                self._clear.popleft()
            if held.time - self._clear[0].time >= WINDOW_SECONDS:
                self._score_window(HOP_SECONDS)
        self._unsorted = []

    def _score_window(self, hop_seconds: float) -> None:
        if len(self._clear) >= WINDOW and self._clear[-1].time - self._last_window_time >= hop_seconds:
            window = [self._clear[position] for position in evenly_spaced(len(self._clear), WINDOW)]
            row, views = window[WINDOW // 2].row, np.stack([held.views for held in window], 1)
            self.columns.put("nonrigid_motion", row, nonrigid_motion(views[0]), np.float16)
            self.context.deferred.run(partial(_window_logit, views), partial(self.columns.put, "logit", row))
            self._last_window_time = window[-1].time

    @staticmethod
    def summarise(face: TrackedFace, measurements: Measurements) -> Evidence:
        series = measurements.series
        if "logit" not in series:
            return Evidence(
                reason=f"it needs {WINDOW} unbroken frames of the face, at {MIN_FRAME_RATE} or more a second"
            )
        windows = int(np.isfinite(series["logit"]).sum())
        if not windows or np.nanmedian(series.get("nonrigid_motion", 1)) < MIN_NONRIGID_MOTION:
            return Evidence(reason="the face does not move", series=series)
        scores = interpolate_runs(series["logit"], face.times, face.track.runs())
        scores[~face.track.usable] = np.nan
        # A window suffers from damage to any of the frames that it read.
        read = np.where(np.isfinite(series.get("clear", scores)), 1, UNREAD_FRAME_WEIGHT)
        weights = weighted_moving_mean(face.integrity, read, face.times, WINDOW_SECONDS) ** 2
        remark = f"{windows:,} windows judged."
        scores = repair_scores(scores, weights, face.times)
        return pooled_evidence(scores, face.times, weights, series, remark=remark, features={"windows": windows})


def nonrigid_motion(faces: np.ndarray) -> float:
    """How much the most mobile parts of a run of aligned faces usually change, over their contrast.

    It is measured on cells of 4 x 4 pixels, each divided by its frame's mean so that light does not count.
    """
    cells = faces[:, 12:92, 16:80].reshape(-1, 20, 4, 16, 4).mean(axis=(2, 4))
    cells /= cells.mean(axis=(1, 2), keepdims=True) + 1e-6
    usual_change = np.median(np.abs(np.diff(cells, axis=0)), axis=0)
    return float(np.percentile(usual_change, 95) / (cells.mean(axis=0).std() + 1e-6))


def _window_logit(views: np.ndarray) -> float:
    """The mean of the network's logits for the whole face and for its mouth, or NaN if the picture stands still."""
    change = np.abs(np.diff(views[0, :, ::4, ::4].astype(np.int16), axis=0)).mean(axis=(1, 2))
    return float(np.mean([read_window(view) for view in views])) if np.median(change) >= MIN_CHANGE else np.nan
