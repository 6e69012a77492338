"""The one training loop: seeded, resumable, on CPU or CUDA."""

import logging
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from framewitness.errors import FramewitnessError
from framewitness.lab.recipe import Recipe
from framewitness.models.network import save_weights
from framewitness.storage import replacing

log = logging.getLogger(__name__)
CHECKPOINT_STEPS = 100
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")

Loss = Callable[[np.random.Generator, float], torch.Tensor]
"""Given a step's random numbers and the share of training done, draws a batch and returns its loss."""


def pair_loss(logits: torch.Tensor) -> torch.Tensor:
    """Cross-entropy plus half a ranking loss, for logits that run real, fake, real, fake."""
    real, fake = logits[0::2], logits[1::2]
    cross_entropy = (functional.softplus(real).mean() + functional.softplus(-fake).mean()) / 2
    return cross_entropy + 0.5 * functional.softplus(real - fake).mean()


def fit(network: nn.Module, loss_of: Loss, recipe: Recipe, out: Path) -> None:
    """Train `network` and write its weights to `out`, going on from the checkpoint beside it if there is one."""
    network.to(DEVICE).train()
    for name, parameter in network.named_parameters():
        parameter.requires_grad_(recipe.tune == "all" or "norm" in name or name.startswith("head."))
    tuned = [parameter for parameter in network.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW(tuned, recipe.learning_rate, weight_decay=recipe.weight_decay, fused=True)
    checkpoint, start = out.with_suffix(".checkpoint"), 0
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location=DEVICE, weights_only=True)
        if state["recipe"] != recipe.model_dump_json():
            raise FramewitnessError(f"{checkpoint} comes from another recipe; delete it or choose another --out.")
        network.load_state_dict(state["network"])
        optimiser.load_state_dict(state["optimiser"])
        start = state["step"]
    losses, began = [], time.monotonic()
    for step in range(start, recipe.steps):
        rng = np.random.default_rng([recipe.seed, step])
        torch.manual_seed(int(rng.integers(2**32)))
        done = step / recipe.steps
        optimiser.param_groups[0]["lr"] = recipe.learning_rate * min((step + 1) / 40, 1, (1 - done) / 0.7)
        loss = loss_of(rng, done)
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(tuned, 2.0)
        optimiser.step()
        losses.append(loss.item())
        if (step + 1) % CHECKPOINT_STEPS == 0:
            state = {"network": network.state_dict(), "optimiser": optimiser.state_dict()}
            with replacing(checkpoint) as draft:
                torch.save({**state, "step": step + 1, "recipe": recipe.model_dump_json()}, draft)
            recent, minutes = np.mean(losses[-CHECKPOINT_STEPS:]), (time.monotonic() - began) / 60
            log.info("step %d of %d: loss %.3f after %.1f min", step + 1, recipe.steps, recent, minutes)
    save_weights(network.cpu().eval(), out)
    checkpoint.unlink(missing_ok=True)
