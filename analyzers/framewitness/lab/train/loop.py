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

from framewitness.errors import ErrorCode, FramewitnessError
from framewitness.lab.train.recipe import Recipe
from framewitness.lab.train.tuning import tunable
from framewitness.models.network import save_weights
from framewitness.storage import replacing_internal

log = logging.getLogger(__name__)
CHECKPOINT_STEPS = 100
"""Steps between checkpoints: a minute or two on a processor, which is the most that an interruption loses."""
WARM_UP_STEPS, DECAY_SHARE = 40, 0.7
"""The linear schedule rises for this many steps, and falls to zero over this last share of the stage."""
MAX_GRADIENT_NORM = 2.0
"""Gradients are clipped to this, so that one odd batch of a few faces cannot undo earlier steps."""
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")

Loss = Callable[[Recipe, np.random.Generator, float], torch.Tensor]
"""Given the stage, a step's random numbers and the share of the stage done, draws a batch and returns its loss."""


@dataclass
class TrainingState:
    """All that a checkpoint holds."""

    stages: list[str] = field(default_factory=list)
    """The stages begun so far."""
    step: int = 0
    network: dict[str, Any] | None = None
    optimiser: dict[str, Any] | None = None
    aucs: list[float] = field(default_factory=list)
    """On the held-out clips, after each epoch of this stage."""
    best: dict[str, Any] | None = None
    """The weights at the best of those."""


def learning_rate(stage: Recipe, step: int, steps: int) -> float:
    done = step / steps
    shapes = {
        "linear": min((step + 1) / WARM_UP_STEPS, 1, (1 - done) / DECAY_SHARE),
        "cosine": (1 + math.cos(math.pi * done)) / 2,
    }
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
    checkpoint = out.with_name(f"{out.name}.checkpoint")
    stages = [stage.model_dump_json(exclude_defaults=True) for stage in recipe.stages]
    state = _read_checkpoint(checkpoint) if checkpoint.exists() else TrainingState()
    if state.stages != stages[: len(state.stages)]:
        raise FramewitnessError(
            f"{checkpoint} comes from another recipe; delete it or choose another --out.", ErrorCode.WOULD_OVERWRITE
        )
    if not validate and any(stage.patience for stage in recipe.stages):
        raise FramewitnessError(
            "The recipe stops early, which needs a published architecture and a val split.", ErrorCode.INVALID_DATA
        )
    torch.set_flush_denormal(True)  # Numbers that small slow a processor several times over.
    network.to(DEVICE)
    for number in range(max(0, len(state.stages) - 1), len(stages)):
        if number == len(state.stages):
            state = TrainingState(stages[: number + 1])
        _fit_stage(network, loss_of, recipe.stages[number], state, checkpoint, clips, validate)
    save_weights(network.cpu().eval(), out, recipe.model)
    checkpoint.unlink(missing_ok=True)


def _read_checkpoint(path: Path) -> TrainingState:
    """Any other file of that name is refused, so it is never replaced or deleted."""
    try:
        return TrainingState(**torch.load(path, map_location=DEVICE, weights_only=True))
    except Exception as error:  # torch raises many kinds for a damaged file.
        raise FramewitnessError(
            f"{path} is damaged or is no checkpoint; delete it or choose another --out.", ErrorCode.WOULD_OVERWRITE
        ) from error


def _fit_stage(
    network: nn.Module,
    loss_of: Loss,
    stage: Recipe,
    state: TrainingState,
    checkpoint: Path,
    clips: int,
    validate: Callable[[], float] | None,
) -> None:
    epoch = math.ceil(clips / (2 * stage.pairs))
    steps = stage.epochs * epoch if stage.epochs else stage.steps
    torch.manual_seed(stage.seed)
    with tunable(network, stage) as tuned:
        optimiser = torch.optim.AdamW(tuned, stage.learning_rate, weight_decay=stage.weight_decay, fused=True)
        if state.network:
            network.load_state_dict(state.network)
        if state.optimiser:
            optimiser.load_state_dict(state.optimiser)
        losses, began = [], time.monotonic()
        for step in range(state.step, steps):
            if stage.patience and state.aucs and len(state.aucs) - np.argmax(state.aucs) > stage.patience:
                break
            rng = np.random.default_rng([stage.seed + 1000 * (len(state.stages) - 1), step])
            torch.manual_seed(int(rng.integers(2**32)))
            optimiser.param_groups[0]["lr"] = learning_rate(stage, step, steps)
            network.train()
            loss = loss_of(stage, rng, step / steps)
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(tuned, MAX_GRADIENT_NORM)
            optimiser.step()
            losses.append(loss.item())
            if validate and stage.patience and (step + 1) % epoch == 0:
                network.eval()
                state.aucs.append(validate())
                log.info("epoch %d: val AUC %.3f", len(state.aucs), state.aucs[-1])
                if np.argmax(state.aucs) == len(state.aucs) - 1:
                    state.best = copy.deepcopy(network.state_dict())
            if (step + 1) % CHECKPOINT_STEPS == 0:
                state.step, state.network = step + 1, network.state_dict()
                state.optimiser = optimiser.state_dict()
                with replacing_internal(checkpoint) as draft:
                    torch.save(vars(state), draft)
                recent, minutes = np.mean(losses[-CHECKPOINT_STEPS:]), (time.monotonic() - began) / 60
                log.info("step %d of %d: loss %.3f after %.1f min", step + 1, steps, recent, minutes)
        if state.best:
            network.load_state_dict(state.best)
