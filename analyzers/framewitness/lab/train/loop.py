"""The one training loop: seeded, resumable, in stages, on CPU or CUDA."""

import copy
import logging
import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from framewitness.errors import FramewitnessError
from framewitness.lab.train.recipe import Recipe
from framewitness.lab.train.tuning import tunable
from framewitness.models.network import save_weights
from framewitness.storage import replacing

log = logging.getLogger(__name__)
CHECKPOINT_STEPS = 100
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")

Loss = Callable[[Recipe, np.random.Generator, float], torch.Tensor]
"""Given the stage, a step's random numbers and the share of the stage done, draws a batch and returns its loss."""


@dataclass
class Progress:
    """All that a checkpoint holds."""

    stages: list[str] = field(default_factory=list)
    """The stages begun so far."""
    step: int = 0
    network: dict[str, Any] | None = None
    optimiser: dict[str, Any] | None = None
    aucs: list[float] = field(default_factory=list)
    best: dict[str, Any] | None = None


def rate(stage: Recipe, step: int, steps: int) -> float:
    done = step / steps
    shapes = {"linear": min((step + 1) / 40, 1, (1 - done) / 0.7), "cosine": (1 + math.cos(math.pi * done)) / 2}
    return stage.learning_rate * shapes.get(stage.schedule, 1)


def fit(
    network: nn.Module,
    loss_of: Loss,
    recipe: Recipe,
    out: Path,
    clips: int = 1,
    validate: Callable[[], float] | None = None,
) -> None:
    """Train `network` and write its weights to `out`, going on from the checkpoint beside it if there is one.

    An epoch is `clips` samples. `validate` gives the network's AUC on held-out clips.
    """
    checkpoint = out.with_suffix(".checkpoint")
    stages = [stage.model_dump_json(exclude_defaults=True) for stage in recipe.stages]
    saved = torch.load(checkpoint, map_location=DEVICE, weights_only=True) if checkpoint.exists() else {"stages": []}
    if "stages" not in saved or saved["stages"] != stages[: len(saved["stages"])]:
        raise FramewitnessError(f"{checkpoint} comes from another recipe; delete it or choose another --out.")
    if not validate and any(stage.patience for stage in recipe.stages):
        raise FramewitnessError("The recipe stops early, which needs a published architecture and a val split.")
    torch.set_flush_denormal(True)  # Numbers that small slow a processor several times over.
    network.to(DEVICE)
    progress = Progress(**saved)
    for number in range(max(0, len(progress.stages) - 1), len(stages)):
        if number == len(progress.stages):
            progress = Progress(stages[: number + 1])
        _fit_stage(network, loss_of, recipe.stages[number], progress, checkpoint, clips, validate)
    save_weights(network.cpu().eval(), out, recipe.model)
    checkpoint.unlink(missing_ok=True)


def _fit_stage(
    network: nn.Module,
    loss_of: Loss,
    stage: Recipe,
    progress: Progress,
    checkpoint: Path,
    clips: int,
    validate: Callable[[], float] | None,
) -> None:
    epoch = math.ceil(clips / (2 * stage.pairs))
    steps = stage.epochs * epoch if stage.epochs else stage.steps
    torch.manual_seed(stage.seed)
    with tunable(network, stage) as tuned:
        optimiser = torch.optim.AdamW(tuned, stage.learning_rate, weight_decay=stage.weight_decay, fused=True)
        if progress.network:
            network.load_state_dict(progress.network)
        if progress.optimiser:
            optimiser.load_state_dict(progress.optimiser)
        losses, began = [], time.monotonic()
        for step in range(progress.step, steps):
            if stage.patience and progress.aucs and len(progress.aucs) - np.argmax(progress.aucs) > stage.patience:
                break
            rng = np.random.default_rng([stage.seed + 1000 * (len(progress.stages) - 1), step])
            torch.manual_seed(int(rng.integers(2**32)))
            optimiser.param_groups[0]["lr"] = rate(stage, step, steps)
            network.train()
            loss = loss_of(stage, rng, step / steps)
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(tuned, 2.0)
            optimiser.step()
            losses.append(loss.item())
            if validate and stage.patience and (step + 1) % epoch == 0:
                network.eval()
                progress.aucs.append(validate())
                log.info("epoch %d: val AUC %.3f", len(progress.aucs), progress.aucs[-1])
                if np.argmax(progress.aucs) == len(progress.aucs) - 1:
                    progress.best = copy.deepcopy(network.state_dict())
            if (step + 1) % CHECKPOINT_STEPS == 0:
                progress.step, progress.network = step + 1, network.state_dict()
                progress.optimiser = optimiser.state_dict()
                with replacing(checkpoint) as draft:
                    torch.save(vars(progress), draft)
                recent, minutes = np.mean(losses[-CHECKPOINT_STEPS:]), (time.monotonic() - began) / 60
                log.info("step %d of %d: loss %.3f after %.1f min", step + 1, steps, recent, minutes)
        if progress.best:
            network.load_state_dict(progress.best)
