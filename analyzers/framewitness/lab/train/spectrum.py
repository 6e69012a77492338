"""Fit the reference spectrum of real faces, and how fakes depart from it."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from framewitness.evidence.face.spectrum import conditions, measures_of
from framewitness.faces.spectra import spectrum_of
from framewitness.lab.data import extract
from framewitness.lab.data.augment import degrade
from framewitness.lab.data.manifest import Clip


def fit_spectrum(clips: Sequence[Clip], rng: np.random.Generator) -> dict[str, np.ndarray]:
    rows, sizes, labels = [], [], []
    for clip, faces in extract.gather(extract.faces_of, clips).items():
        for index, stored in enumerate(faces.images[::2]):
            image = degrade(np.array(stored), len(stored), rng) if index % 2 else stored
            size = len(image) / extract.SCALE
            rows.append(measures_of(spectrum_of(image, (len(image) + np.array([-1, -1, 1, 1]) * size) / 2)))
            sizes.append(size)
            labels.append(clip.fake)
    measures, fake = np.array(rows), np.array(labels)
    predictors = conditions(measures, np.array(sizes))
    reference = np.linalg.lstsq(predictors[~fake], measures[~fake])[0]
    departures = measures - predictors @ reference
    spread = np.maximum(departures[~fake].std(axis=0), 0.02)
    model = LogisticRegression(C=0.01, class_weight="balanced").fit(np.clip(departures / spread, -3, 3), fake)
    return {"reference": reference, "spread": spread, "weights": model.coef_[0]}
