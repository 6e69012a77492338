"""Train the network that judges change over time."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import torch

from framewitness.errors import FramewitnessError
from framewitness.faces.align import TEMPLATE
from framewitness.lab.augment import grade, h264
from framewitness.lab.extract import Reel, gather, reel_of
from framewitness.lab.forge import region_mask
from framewitness.lab.loop import DEVICE, fit, pair_loss
from framewitness.lab.manifest import Clip
from framewitness.lab.pairs import ClipPairs
from framewitness.lab.recipe import Recipe
from framewitness.models.registry import WINDOW
from framewitness.models.temporal import TemporalNetwork


def _window(reel: Reel, moment: float, rng: np.random.Generator) -> np.ndarray:
    """Some windows skip or repeat frames, as a change of frame rate does, so that the rate itself is no cue."""
    pace = min(1.0 if rng.random() < 0.6 else rng.uniform(0.8, 2.0), (len(reel.images) - 1) / (WINDOW - 1))
    offsets = (np.arange(WINDOW) * pace).astype(int)
    return np.array(reel.images[int(moment * (len(reel.images) - offsets[-1])) + offsets])


def _disturb(window: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Make part of a real face tremble, flicker or lag, as frame-by-frame generators do."""
    side, kind = window.shape[1], rng.random()
    if kind < 0.55:
        shifts = rng.normal(0, rng.uniform(0.1, 0.45), (WINDOW, 2, 1))
        moved = [
            cv2.warpAffine(frame, np.hstack([np.eye(2), shift]), (side, side), flags=cv2.INTER_CUBIC)
            for frame, shift in zip(window, shifts, strict=True)
        ]
        donor = np.stack(moved).astype(np.float32)
    elif kind < 0.8:
        blotches = rng.normal(0, rng.uniform(0.7, 2.5), (WINDOW, *[rng.integers(4, 24)] * 2)).astype(np.float32)
        donor = window + np.stack([cv2.resize(blotch, (side, side)) for blotch in blotches])[..., None]
    else:
        donor = cv2.blur(window.reshape(WINDOW, -1), (1, 3)).reshape(window.shape).astype(np.float32)
    mask = region_mask(side, TEMPLATE, rng)[..., None]
    return (window + mask * (donor - window) + 0.5).clip(0, 255).astype(np.uint8)


def _degrade(window: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    side = window.shape[1]
    window = np.roll(window, rng.integers(-5, 6, 2), (1, 2))[:, :, :: rng.choice([-1, 1])]
    strip = grade(window.reshape(-1, side, 3), rng)
    if rng.random() < 0.3:
        strip = cv2.GaussianBlur(strip, (0, 0), rng.uniform(0.4, 1.0))
    if rng.random() < 0.2:
        grain = rng.standard_normal((len(strip), side, 1), np.float32) * rng.uniform(0.3, 2)
        strip = (strip + grain + 0.5).clip(0, 255).astype(np.uint8)
    window = strip.reshape(window.shape)
    return h264(window, int(rng.integers(14, 28))) if rng.random() < 0.3 else window


def train_temporal(recipe: Recipe, clips: Sequence[Clip], out: Path) -> None:
    reels = gather(reel_of, clips, WINDOW)
    everything = ClipPairs(list(reels))
    if not everything:
        raise FramewitnessError(f"Training needs real and fake clips that show a face for {WINDOW} frames.")
    benchmark = ClipPairs([clip for clip in reels if clip.dataset in recipe.benchmarks]) or everything
    others = ClipPairs([clip for clip in reels if clip.dataset not in recipe.benchmarks]) or everything
    shares = np.array([recipe.mix.benchmark, recipe.mix.clips, recipe.mix.forged])
    torch.manual_seed(recipe.seed)
    network = TemporalNetwork().to(memory_format=torch.channels_last_3d)

    def loss_of(rng: np.random.Generator, _: float) -> torch.Tensor:
        windows = []
        for source in rng.choice(3, recipe.pairs, p=shares / shares.sum()):
            moment, seed = rng.random(), rng.integers(2**32)
            drawn = (benchmark, others, everything)[source].draw(rng)
            real, fake = (_window(reels[clip], moment, np.random.default_rng(seed)) for clip in drawn)
            if source == 2:
                fake = _disturb(real, rng)
            windows += [_degrade(window, np.random.default_rng(seed + 1)) for window in (real, fake)]
        return pair_loss(network(torch.from_numpy(np.stack(windows)).to(DEVICE)))

    fit(network, loss_of, recipe, out)
