"""Train the network that finds covered faces, on covers drawn over the faces of labelled clips."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from framewitness.lab.data.covers import example
from framewitness.lab.data.extract import aligned_sequence_of, gather
from framewitness.lab.data.manifest import Clip
from framewitness.lab.train.loop import DEVICE, fit
from framewitness.lab.train.recipe import Recipe
from framewitness.models.cover import CoverNetwork


def train_cover(recipe: Recipe, clips: Sequence[Clip], out: Path) -> None:
    """Fakes count as uncovered faces, so that no fake goes unjudged for its soft mouth."""
    sequences = [sequence.images for sequence in gather(aligned_sequence_of, clips).values()]
    torch.manual_seed(recipe.seed)
    network = CoverNetwork()

    def loss_of(stage: Recipe, rng: np.random.Generator, _done: float) -> torch.Tensor:
        labels = np.arange(2 * stage.pairs) % 2 == 1
        picked = (sequences[number] for number in rng.choice(len(sequences), len(labels)))
        faces = [np.array(sequence[rng.integers(len(sequence))]) for sequence in picked]
        examples = np.stack([example(face, covered, rng) for face, covered in zip(faces, labels, strict=True)])
        logits = network(torch.from_numpy(examples).to(DEVICE))
        return binary_cross_entropy_with_logits(logits, torch.from_numpy(labels).to(logits))

    fit(network, loss_of, recipe, out, len(sequences))
