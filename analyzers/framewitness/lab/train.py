"""Make a weight file from a recipe and labelled clips."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import save

from framewitness.lab.manifest import Clip
from framewitness.lab.recipe import Recipe, withheld_methods
from framewitness.lab.train_faces import train_faces
from framewitness.lab.train_likeness import fit_likeness
from framewitness.lab.train_spectrum import fit_spectrum
from framewitness.lab.train_sync import fit_sync
from framewitness.lab.train_temporal import train_temporal
from framewitness.storage import check_outputs, replacing

_CLOSED_FORM = {"likeness": fit_likeness, "spectrum": fit_spectrum, "sync": fit_sync}


def train(recipe: Recipe, clips: Sequence[Clip], out: Path, crops: Path | None = None) -> None:
    withheld = withheld_methods()
    clips = [clip for clip in clips if clip.method not in withheld]
    check_outputs([out], [clip.path for clip in clips])
    if recipe.model in _CLOSED_FORM:
        arrays = _CLOSED_FORM[recipe.model](clips, np.random.default_rng(recipe.seed))
        with replacing(out) as draft:
            draft.write_bytes(save({name: np.ascontiguousarray(array, np.float32) for name, array in arrays.items()}))
    elif recipe.model == "temporal":
        train_temporal(recipe, clips, out)
    else:
        train_faces(recipe, clips, crops, out)
