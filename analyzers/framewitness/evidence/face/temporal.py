"""Temporal evidence: how the stabilised face, and its mouth, change over windows of about two seconds."""

from collections import deque
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from framewitness.evidence.base import AnalysisContext, FeatureColumns, FeatureExtractor, Subject, from_scores
from framewitness.faces.align import mouth_view
from framewitness.faces.clarity import SPAN, clear_frames
from framewitness.faces.sightings import Sighting
from framewitness.models.registry import WINDOW
from framewitness.models.scorers import read_window
from framewitness.records import Evidence, FaceQuality
from framewitness.series import bridge, spread, weighted_moving_mean

HOP, WINDOW_SECONDS = 0.35, 1.9
"""Seconds. Neighbouring frames would show mostly what the codec did, so a window's frames are spread over this time."""
BLINK = 4
"""FaceQuality frames in a row that a window passes over, beside those at which the picture drops out."""
SLOWEST = 12
"""Frames a second. The network has seen nothing slower."""
STILLNESS = 0.25
"""Grey levels. A window whose frames mostly change by less shows a photograph or a frozen stream."""
LIFELESS = 0.045
"""Less `life` than this is a photograph that is panned or zoomed. The network would find it natural, edited or not."""


class _Seen(NamedTuple):
    row: int
    time: float
    views: np.ndarray


class TemporalExtractor(FeatureExtractor):
    """Windows hold only clear frames, because a picture that comes and goes looks like a flickering fake."""

    def __init__(self, bench: AnalysisContext, sheet: FeatureColumns) -> None:
        super().__init__(bench, sheet)
        self._held: list[_Seen] = []
        self._details: deque[float] = deque(maxlen=SPAN)
        self._clear: deque[_Seen] = deque()
        self._stride = max(1, round(1 / (27 * bench.frame_step))) if bench.frame_step else 1
        """Faster video is thinned to 24-30 frames a second."""
        self._run, self._missed, self._judged = 0, 0, -np.inf

    def see(self, sighting: Sighting, row: int) -> None:
        self._missed = 0 if sighting.unfit == FaceQuality.USABLE else self._missed + (not sighting.dropped)
        if sighting.dropped or 0 < self._missed <= BLINK:
            return
        if sighting.unfit != FaceQuality.USABLE or self.bench.frame_step > 1 / SLOWEST:
            self.end()
            return
        if self._run % self._stride == 0:
            mouth = mouth_view(sighting.frame.image, sighting.face.landmarks)
            self._held.append(_Seen(row, sighting.frame.time, np.stack([sighting.stable, mouth])))
            self._details.append(sighting.detail)
        self._run += 1
        if len(self._held) == SPAN:
            self._sift()

    def end(self) -> None:
        """A run that is shorter than a window is judged too, if it has enough frames."""
        if self._held:
            self._sift()
        self._send(HOP / 2)
        self._details.clear()
        self._clear.clear()
        self._run, self._judged = 0, -np.inf

    def _sift(self) -> None:
        """A short remainder is compared with the frames before it."""
        clear = clear_frames(np.array(self._details), WINDOW) - (len(self._details) - len(self._held))
        for seen in (self._held[position] for position in clear[clear >= 0]):
            self.sheet.put("clear", seen.row, 1, np.float16)
            self._clear.append(seen)
            while len(self._clear) > WINDOW and seen.time - self._clear[1].time >= WINDOW_SECONDS:
                self._clear.popleft()
            if seen.time - self._clear[0].time >= WINDOW_SECONDS:
                self._send(HOP)
        self._held = []

    def _send(self, hop: float) -> None:
        if len(self._clear) >= WINDOW and self._clear[-1].time - self._judged >= hop:
            window = [self._clear[position] for position in spread(len(self._clear), WINDOW)]
            row, views = window[WINDOW // 2].row, np.stack([seen.views for seen in window], 1)
            self.sheet.put("life", row, life(views[0]), np.float16)
            self.bench.jobs.run(partial(_judge, views), partial(self.sheet.put, "logit", row))
            self._judged = window[-1].time


def life(faces: np.ndarray) -> float:
    """How much the liveliest parts of a stabilised face usually change, over its contrast. Light does not count."""
    cells = faces[:, 12:92, 16:80, 1].reshape(-1, 20, 4, 16, 4).mean(axis=(2, 4))
    cells /= cells.mean(axis=(1, 2), keepdims=True) + 1e-6
    usual = np.median(np.abs(np.diff(cells, axis=0)), axis=0)
    return float(np.percentile(usual, 95) / (cells.mean(axis=0).std() + 1e-6))


def _judge(views: np.ndarray) -> float:
    """The mean over the whole face and its mouth."""
    change = np.abs(np.diff(views[0, :, ::4, ::4, 1].astype(np.int16), axis=0)).mean(axis=(1, 2))
    return float(np.mean([read_window(view) for view in views])) if np.median(change) >= STILLNESS else np.nan


def summarise(subject: Subject, series: dict[str, np.ndarray]) -> Evidence:
    if "logit" not in series:
        return Evidence(reason=f"it needs {WINDOW} unbroken frames of the face, at {SLOWEST} or more a second")
    windows = int(np.isfinite(series["logit"]).sum())
    if not windows or np.nanmedian(series.get("life", 1)) < LIFELESS:
        return Evidence(reason="the face does not move", series=series)
    track = subject.track
    scores = bridge(series["logit"], subject.times, track.runs())
    scores[track.unfit != FaceQuality.USABLE] = np.nan
    # A window suffers from damage to any of the frames that it read.
    read = np.where(np.isfinite(series.get("clear", scores)), 1, 0.01)
    subject = replace(
        subject, integrity=weighted_moving_mean(subject.integrity, read, subject.times, WINDOW_SECONDS) ** 2
    )
    return from_scores(subject, scores, series, remark=f"{windows:,} windows judged.", features={"windows": windows})
