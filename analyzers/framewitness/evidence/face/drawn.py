"""Tell drawn, painted and rendered faces from filmed ones. The detectors' scores mean nothing for them."""

import numpy as np

from framewitness.evidence.face.extractor import FaceStep
from framewitness.models.record import ModelRecord
from framewitness.models.scorers import Reading, load_arrays
from framewitness.records import Series

EMBEDDING_DETECTOR = "keen"
"""The detector on whose embeddings the linear model was fitted."""


class DrawnFaceStep(FaceStep):
    """Records `drawn`, a logit that is positive for a face that was not filmed."""

    def see_reading(self, detector: ModelRecord, row: int, box: np.ndarray, reading: Reading) -> None:
        if detector.name == EMBEDDING_DETECTOR:
            model = load_arrays("drawn")
            self.columns.put("drawn", row, float(reading.embedding @ model["weights"] + model["bias"][0]), np.float16)


def drawn_reason(conditions: Series) -> str | None:
    """Why a person is not assessed, if most samples of their face look drawn."""
    logits = conditions.get("drawn", np.zeros(0))
    logits = logits[np.isfinite(logits)]
    return "the face looks drawn, painted or rendered, not filmed" if len(logits) and np.median(logits) > 0 else None
