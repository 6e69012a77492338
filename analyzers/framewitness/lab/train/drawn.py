"""Fit the linear model that tells drawn faces from filmed ones."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from framewitness.errors import ErrorCode, FramewitnessError
from framewitness.evidence.face.drawn import EMBEDDING_DETECTOR
from framewitness.lab.data import extract
from framewitness.lab.data.augment import degrade
from framewitness.lab.data.manifest import Clip
from framewitness.media.crop import resize
from framewitness.media.folders import videos_in
from framewitness.models.registry import detector
from framewitness.models.scorers import read_face

LOGIT_MARGIN = 4.5
"""Subtracted from the logit, because refusing to judge a filmed face is a commoner harm than judging a drawn one."""


def embeddings_of(clips: Sequence[Clip], rng: np.random.Generator) -> dict[Clip, np.ndarray]:
    """The embedding of one face from each clip. Half are degraded, so that a clean picture is no cue."""
    record, found = detector(EMBEDDING_DETECTOR), {}
    for clip, faces in extract.gather(extract.faces_of, clips).items():
        image = np.array(faces.images[0])
        face = record.crop(image, extract.box_in(image))
        face = resize(degrade(face, len(face), rng), len(face)) if rng.random() < 0.5 else face
        found[clip] = read_face(EMBEDDING_DETECTOR, face).embedding
    return found


def separate(filmed: np.ndarray, drawn: np.ndarray) -> dict[str, np.ndarray]:
    """A logistic regression on embeddings, whose logit is positive for a drawn face."""
    table = np.concatenate([filmed, drawn])
    mean, spread = table.mean(axis=0), table.std(axis=0) + 1e-6
    model = LogisticRegression(C=0.1, max_iter=1000).fit((table - mean) / spread, np.arange(len(table)) >= len(filmed))
    weights = model.coef_[0] / spread
    return {"weights": weights, "bias": model.intercept_ - mean @ weights - LOGIT_MARGIN}


def fit_drawn(clips: Sequence[Clip], pictures: Path | None, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """`pictures` holds the drawn faces. Fakes count as filmed, because the detectors must judge them."""
    drawn = embeddings_of([Clip(path, False) for path in videos_in(pictures)] if pictures else [], rng)
    filmed = embeddings_of(clips, rng) if drawn else {}
    if not filmed:
        raise FramewitnessError(
            "This needs clips of faces, and a folder of drawn faces named with --drawn.", ErrorCode.INVALID_DATA
        )
    return separate(np.array(list(filmed.values())), np.array(list(drawn.values())))
