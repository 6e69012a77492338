"""Learn the directions that tell people apart, by linear discriminant analysis of real clips."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import eigh

from framewitness.faces.align import ALIGNED_SIZE
from framewitness.faces.identity import appearance_features
from framewitness.lab.data.augment import grade
from framewitness.lab.data.extract import aligned_sequence_of, gather
from framewitness.lab.data.manifest import Clip
from framewitness.media.crop import resize

VIEWS = 8
"""Frames taken from each clip. They show how one person's appearance varies."""
DIRECTIONS = 128
"""The length of the embedding."""


def fit_likeness(clips: Sequence[Clip], rng: np.random.Generator) -> dict[str, np.ndarray]:
    def view(image: np.ndarray) -> np.ndarray:
        softened = resize(resize(np.array(image), int(rng.integers(56, ALIGNED_SIZE + 1))), ALIGNED_SIZE)
        return appearance_features(np.roll(grade(softened, rng, strength=0.35), rng.integers(-2, 3, 2), (0, 1)))

    sequences = gather(aligned_sequence_of, [clip for clip in clips if not clip.fake]).values()
    views = np.array(
        [[view(each.images[i]) for i in np.linspace(0, len(each.images) - 1, VIEWS).astype(int)] for each in sequences]
    )
    people = views.mean(axis=1)
    within = np.cov((views - people[:, None]).reshape(-1, views.shape[2]).T)
    _, directions = eigh(np.cov(people.T), within + np.trace(within) / len(within) * np.eye(len(within)))
    return {"mean": people.mean(axis=0), "directions": directions[:, -DIRECTIONS:]}
