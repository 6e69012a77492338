"""Train a detector of single faces."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from framewitness.lab.data.extract import faces_of, gather
from framewitness.lab.data.manifest import Clip
from framewitness.lab.data.pairs import FaceBatches
from framewitness.lab.train.loop import DEVICE, fit
from framewitness.lab.train.losses import pair_loss
from framewitness.lab.train.recipe import Recipe
from framewitness.models.network import FaceNetwork, pool
from framewitness.models.registry import detector

MASK_LOSS_WEIGHT = 1.5
"""The weight of the loss on each patch against a forged face's mask, beside the loss on the whole face."""
PATCH_DROP_UNTIL = 0.9
"""The share of a stage in which patches are dropped. The rest accustoms the network to whole faces."""


class _KeepPatches(nn.Module):
    """Passes on a transformer's class token and the chosen patches."""

    kept: torch.Tensor | None = None

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        return tokens if self.kept is None else torch.cat([tokens[:, :1], tokens[:, 1 + self.kept]], dim=1)


def train_faces(recipe: Recipe, clips: Sequence[Clip], crops: Path | None, out: Path) -> None:
    record = detector(recipe.model)
    faces = gather(faces_of, clips)
    batches = FaceBatches(record, recipe.benchmarks, faces, crops)
    torch.manual_seed(recipe.seed)
    network = FaceNetwork(record, bool(recipe.pretrained)).to(memory_format=torch.channels_last)
    keep = _KeepPatches()
    if network.is_transformer:
        network.backbone.patch_drop = keep

    def loss_of(stage: Recipe, rng: np.random.Generator, done: float) -> torch.Tensor:
        images, masks = (torch.from_numpy(array).to(DEVICE) for array in batches(stage, rng))
        keep.kept = None
        if network.is_transformer and stage.patch_drop and done < PATCH_DROP_UNTIL:
            grid = network.backbone.patch_embed.grid_size
            keep.kept = torch.randperm(grid[0] * grid[1])[round(stage.patch_drop * grid[0] * grid[1]) :]
        patch_logits = network.patch_logits(images)
        if keep.kept is None:
            targets = functional.adaptive_avg_pool2d(masks, (patch_logits.shape[1], patch_logits.shape[2]))
        else:
            targets = functional.adaptive_avg_pool2d(masks, grid).flatten(1)[:, keep.kept, None]
        # Forged faces and their originals also teach where the change is, so that heat lands on it.
        known = (~targets[1::2].isnan().any(dim=(1, 2))).repeat_interleave(2)
        patch_loss = functional.binary_cross_entropy_with_logits(patch_logits, targets.nan_to_num(), reduction="none")
        return pair_loss(pool(patch_logits)) + MASK_LOSS_WEIGHT * (patch_loss.mean(dim=(1, 2)) * known).mean()

    fit(network, loss_of, recipe, out, len(faces))
