"""Stream integrity: how far each frame can be trusted. Damage lowers a frame's weight and is no sign of anything."""

import numpy as np

from framewitness.evidence.base import FeatureColumns
from framewitness.faces.clarity import SPAN, shortfall
from framewitness.models.scorers import read_integrity
from framewitness.records import FaceQuality, Track
from framewitness.series import bridge

INTACT = 0.7
"""The network's probability from which a frame has full weight. Natural blur and movement often bring it this low."""
DULL = 1.5, 4.0
"""The shortfalls of detail at which a frame begins to lose weight, and has lost it all."""
LEAST = 0.02
"""So that a face whose frames are all alike, such as a photograph's, is still judged."""


class IntegrityExtractor:
    """Takes the every-frame detector's embeddings as they come."""

    def __init__(self, sheet: FeatureColumns) -> None:
        self._sheet = sheet
        self._embeddings: dict[int, np.ndarray] = {}
        self._waiting: list[int] = []

    def see(self, row: int, embedding: np.ndarray) -> None:
        if self._waiting and row - self._waiting[0] >= SPAN:
            self.flush()
        self._embeddings[row] = embedding
        self._waiting.append(row)

    def flush(self) -> None:
        """A short remainder is judged together with the frames before it."""
        if self._waiting:
            self._embeddings = {row: each for row, each in self._embeddings.items() if row > self._waiting[-1] - SPAN}
            intact = read_integrity(np.stack(list(self._embeddings.values())))
            for row, value in zip(self._waiting, intact[-len(self._waiting) :], strict=True):
                self._sheet.put("intact", row, value, np.float16)
            self._waiting = []


def integrity_of(track: Track, times: np.ndarray, series: dict[str, np.ndarray]) -> np.ndarray:
    """A weight for each row. Black, frozen and undecodable frames get the least, and smeared ones little."""
    weights = np.ones(len(times), np.float32)
    if "intact" in series:
        weights = np.nan_to_num(bridge(series["intact"] / INTACT, times, track.runs()), nan=1)
    for run in track.runs() if "detail" in series else ():
        if len(rows := run[np.isfinite(series["detail"][run])]):
            weights[rows] = np.minimum(weights[rows], np.interp(shortfall(series["detail"][rows]), DULL, [1, 0]))
    weights[(track.unfit == FaceQuality.DAMAGED) | (series.get("frozen", 0) == 1)] = 0
    return weights.clip(LEAST, 1)
