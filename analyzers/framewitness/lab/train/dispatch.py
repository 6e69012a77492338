"""Make a weight file from a recipe and labelled clips."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import save

from framewitness.lab.data.manifest import Clip
from framewitness.lab.train.cover import train_cover
from framewitness.lab.train.drawn import fit_drawn
from framewitness.lab.train.faces import train_faces
from framewitness.lab.train.integrity import train_integrity
from framewitness.lab.train.likeness import fit_likeness
from framewitness.lab.train.published import train_published
from framewitness.lab.train.recipe import Recipe, withheld_methods
from framewitness.lab.train.spectrum import fit_spectrum
from framewitness.lab.train.sync import fit_sync
from framewitness.lab.train.temporal import train_temporal
from framewitness.models.registry import detector
from framewitness.storage import replacing


class TrainingData(NamedTuple):
    clips: Sequence[Clip]
    held_out: Sequence[Clip] = ()
    """For stopping early."""
    crops: Path | None = None
    """A folder of face crops laid out like DFDC's."""
    drawn: Path | None = None
    """A folder of pictures of drawn faces."""


def train(recipe: Recipe, data: TrainingData, out: Path) -> None:
    """Train the recipe's model, without the withheld generators, and write its weights to `out`."""
    withheld = withheld_methods()
    clips = [clip for clip in data.clips if clip.method not in withheld]
    closed_forms: dict[str, Callable[[Sequence[Clip], np.random.Generator], dict[str, np.ndarray]]] = {
        "drawn": lambda clips, rng: fit_drawn(clips, data.drawn, rng),
        "likeness": fit_likeness,
        "spectrum": fit_spectrum,
        "sync": fit_sync,
    }
    if recipe.model in closed_forms:
        arrays = closed_forms[recipe.model](clips, np.random.default_rng(recipe.seed))
        with replacing(out) as draft:
            draft.write_bytes(save({name: np.ascontiguousarray(array, np.float32) for name, array in arrays.items()}))
    elif recipe.model == "temporal":
        train_temporal(recipe, clips, out)
    elif recipe.model == "cover":
        train_cover(recipe, clips, out)
    elif recipe.model == "integrity":
        train_integrity(recipe, clips, out)
    elif (record := detector(recipe.model)).has_patch_head:
        train_faces(recipe, clips, data.crops, out)
    else:
        train_published(recipe.model_copy(update={"model": record.name}), clips, data.held_out, out)
