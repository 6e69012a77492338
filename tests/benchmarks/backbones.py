"""What each backbone knows before any tuning: a linear probe on one face of each clip, fitted on train, read on val."""

from dataclasses import replace

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from accuracy import auc, face_of
from common import corpus, seconds_of
from framewitness.lab.data import extract
from framewitness.lab.data.augment import degrade
from framewitness.lab.data.splits import sample
from framewitness.lab.evaluate.calibrate import for_calibration
from framewitness.lab.train.recipe import withheld_methods
from framewitness.media.crop import resize
from framewitness.models.network import FaceNetwork
from framewitness.models.registry import DETECTORS

SMALL = DETECTORS["keen"]
CANDIDATES = {
    "EfficientNet-B0": DETECTORS["swift"],
    "DINOv2-S": SMALL,
    "DINOv2-S on the mouth": replace(SMALL, scale=0.5, drop=0.27),
    "DINOv2-B": replace(SMALL, backbone="vit_base_patch14_dinov2.lvd142m"),
}


@torch.no_grad()
def embed(network, faces):
    return np.concatenate([network.feature_map(part).mean((2, 3)) for part in torch.tensor(np.array(faces)).split(8)])


def compare(name, record, train, val):
    network, rng = FaceNetwork(record, pretrained=True).eval(), np.random.default_rng(0)
    faces = [resize(degrade(face_of(clip, record), record.size, rng), record.size) for clip in train]
    probe = make_pipeline(StandardScaler(), LogisticRegression(C=0.01, max_iter=1000))
    probe.fit(embed(network, faces), [clip.fake for clip in train])
    scores = probe.decision_function(embed(network, [face_of(clip, record) for clip in val]))
    rows = [val.index(clip) for clip in for_calibration(val)]
    print(
        f"{name}: AUC {auc(val, scores)}, on withheld generators {auc([val[row] for row in rows], scores[rows])}; "
        f"{seconds_of(lambda: embed(network, faces[:8])) * 125:.0f} ms a face",
        flush=True,
    )


if __name__ == "__main__":
    familiar = sample([clip for clip in corpus("train") if clip.method not in withheld_methods()], 520)
    splits = [list(extract.gather(extract.faces_of, clips)) for clips in (familiar, corpus("val"))]
    for candidate in CANDIDATES.items():
        compare(*candidate, *splits)
