"""Stream integrity: how far each frame can be trusted. Damage lowers a frame's weight and is no sign of anything."""

import numpy as np

from framewitness.evidence.face.extractor import FaceContext, FaceStep
from framewitness.faces.clarity import CLARITY_FRAMES, detail_loss
from framewitness.faces.observations import FaceObservation
from framewitness.models.record import ModelRecord
from framewitness.models.scorers import Reading, read_integrity
from framewitness.records import FaceQuality, Series, Track
from framewitness.series import interpolate_runs, weighted_moving_mean

INTACT_PROBABILITY = 0.7
"""The network's output from which a frame has full weight. Natural blur and movement often bring it this low."""
DETAIL_LOSS_RANGE = 1.5, 4.0
"""The `detail_loss` at which a frame begins to lose weight, and at which it has lost it all."""
MIN_WEIGHT = 0.02
"""No frame has less, so that a face whose frames are all alike, such as a photograph's, is still judged."""
NEIGHBOUR_SECONDS = 1.5
"""The window from whose intact frames a damaged frame's score is made up. It outlasts a usual burst of damage."""


class ClarityStep(FaceStep):
    """Records `sharpness`, `detail` and `frozen`, which the tracker has measured for each usable face."""

    def see(self, observation: FaceObservation, row: int) -> None:
        if observation.quality == FaceQuality.USABLE:
            self.columns.put("sharpness", row, observation.sharpness, np.float16)
            self.columns.put("detail", row, observation.detail)
            self.columns.put("frozen", row, observation.frozen, np.float16)


class IntegrityStep(FaceStep):
    """Records `intact`: a small network's probability that a frame is not smeared, given the frames around it."""

    def __init__(self, context: FaceContext) -> None:
        super().__init__(context)
        self._embeddings: dict[int, np.ndarray] = {}
        self._waiting_rows: list[int] = []

    def see_reading(self, detector: ModelRecord, row: int, box: np.ndarray, reading: Reading) -> None:
        if not detector.every_frame:
            return
        if self._waiting_rows and row - self._waiting_rows[0] >= CLARITY_FRAMES:
            self._score_waiting_rows()
        self._embeddings[row] = reading.embedding
        self._waiting_rows.append(row)

    def end(self) -> None:
        self.context.deferred.afterwards(self._score_waiting_rows)

    def _score_waiting_rows(self) -> None:
        """A short remainder is scored together with the frames before it."""
        if rows := self._waiting_rows:
            self._embeddings = {row: each for row, each in self._embeddings.items() if row > rows[-1] - CLARITY_FRAMES}
            intact = read_integrity(np.stack(list(self._embeddings.values())))
            for row, probability in zip(rows, intact[-len(rows) :], strict=True):
                self.columns.put("intact", row, probability, np.float16)
            self._waiting_rows = []


def integrity_of(track: Track, times: np.ndarray, conditions: Series) -> np.ndarray:
    """A weight for each row. Black, frozen and undecodable frames get the least, and smeared ones little."""
    weights = np.ones(len(times), np.float32)
    if "intact" in conditions:
        weights = np.nan_to_num(interpolate_runs(conditions["intact"] / INTACT_PROBABILITY, times, track.runs()), nan=1)
    for run in track.runs() if "detail" in conditions else ():
        if len(rows := run[np.isfinite(conditions["detail"][run])]):
            by_detail = np.interp(detail_loss(conditions["detail"][rows]), DETAIL_LOSS_RANGE, [1, 0])
            weights[rows] = np.minimum(weights[rows], by_detail)
    weights[(track.quality == FaceQuality.DAMAGED) | (conditions.get("frozen", 0) == 1)] = 0
    return weights.clip(MIN_WEIGHT, 1)


def repair_scores(scores: np.ndarray, integrity: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Each score moved towards those of its intact neighbours, as far as its own frame is damaged."""
    around = weighted_moving_mean(scores, integrity, times, NEIGHBOUR_SECONDS)
    return scores + (1 - integrity) * (around - scores)
