"""Temporal evidence: how the stabilised face changes over windows of 16 frames."""

from collections import deque
from functools import partial

import numpy as np

from framewitness.evidence.base import Bench, Meter, Sheet, Subject, from_scores
from framewitness.faces.sightings import Sighting
from framewitness.models.registry import WINDOW
from framewitness.models.scorers import read_window
from framewitness.records import Evidence, Unfit
from framewitness.series import bridge

HOP = 8
SLOWEST = 12
"""Frames a second. The network has seen nothing slower."""
STILLNESS = 0.25
"""Grey levels. A window whose frames mostly change by less shows a photograph or a frozen stream."""


def stride(frame_step: float) -> int:
    """Faster video is thinned to the 24-30 frames a second that the network knows."""
    return max(1, round(1 / (27 * frame_step))) if frame_step else 1


class TemporalMeter(Meter):
    def __init__(self, bench: Bench, sheet: Sheet) -> None:
        super().__init__(bench, sheet)
        self._window: deque[np.ndarray] = deque(maxlen=WINDOW)
        self._stride, self._run = stride(bench.frame_step), 0

    def see(self, sighting: Sighting, row: int) -> None:
        if sighting.unfit != Unfit.FIT or self.bench.frame_step > 1 / SLOWEST:
            self._run = 0
            return
        taken, skipped = divmod(self._run, self._stride)
        self._run += 1
        if skipped:
            return
        self._window.append(sighting.stable)
        if taken + 1 >= WINDOW and (taken + 1 - WINDOW) % HOP == 0:
            middle = row - WINDOW // 2 * self._stride
            self.bench.jobs.run(partial(_judge, np.stack(self._window)), partial(self.sheet.put, "logit", middle))


def _judge(window: np.ndarray) -> float:
    change = np.abs(np.diff(window[:, ::4, ::4, 1].astype(np.int16), axis=0)).mean(axis=(1, 2))
    return read_window(window) if np.median(change) >= STILLNESS else np.nan


def summarise(subject: Subject, series: dict[str, np.ndarray]) -> Evidence:
    if "logit" not in series:
        return Evidence(reason=f"it needs {WINDOW} unbroken frames of the face, at {SLOWEST} or more a second")
    windows = int(np.isfinite(series["logit"]).sum())
    if not windows:
        return Evidence(reason="the face does not move", series=series)
    scores = bridge(series["logit"], subject.times, subject.runs)
    return from_scores(subject, scores, series, remark=f"{windows:,} windows judged.", features={"windows": windows})
