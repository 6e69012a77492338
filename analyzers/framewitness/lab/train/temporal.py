"""Train the network that judges change over time."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import torch

from framewitness.errors import ErrorCode, FramewitnessError
from framewitness.faces.align import MOUTH_TEMPLATE, MOUTH_ZOOM, TEMPLATE
from framewitness.faces.clarity import CLARITY_FRAMES, clear_frames, fine_detail
from framewitness.lab.data.augment import grade, h264, sharpen, temporal_blur
from framewitness.lab.data.corruptions import PATTERNS, Corruption, hit_frames
from framewitness.lab.data.extract import AlignedSequence, aligned_sequence_of, gather
from framewitness.lab.data.forge import region_mask
from framewitness.lab.data.manifest import Clip
from framewitness.lab.data.pairs import ClipPairs
from framewitness.lab.train.loop import DEVICE, fit
from framewitness.lab.train.losses import pair_loss
from framewitness.lab.train.recipe import Recipe
from framewitness.models.registry import WINDOW
from framewitness.models.temporal import TemporalNetwork
from framewitness.series import evenly_spaced

FULL_DETAIL = 100
"""The size of a face whose stabilised picture is neither enlarged nor reduced."""
SPARE = 4
"""Frames beyond a window's own, so that the least clear can be left out as an analysis leaves them out."""


def _rows(sequences: Sequence[AlignedSequence], seconds: float, most: int, moment: float) -> list[np.ndarray]:
    """As many frames of each sequence, spread over as long a time, so that neither rate nor length is a cue."""
    seconds = min(seconds, *(sequence.times[-1] - sequence.times[0] for sequence in sequences))
    spans = [max(WINDOW, int(np.searchsorted(sequence.times, sequence.times[0] + seconds))) for sequence in sequences]
    return [
        int(moment * (len(sequence.times) - span + 1)) + evenly_spaced(span, min(most, *spans))
        for sequence, span in zip(sequences, spans, strict=True)
    ]


def _disturb(window: np.ndarray, landmarks: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Make part of a real face tremble, flicker or lag, as frame-by-frame generators do."""
    (length, side, *_), kind = window.shape, rng.random()
    if kind < 0.55:
        shifts = rng.normal(0, rng.uniform(0.1, 0.45), (length, 2, 1))
        moved = [
            cv2.warpAffine(frame, np.hstack([np.eye(2), shift]), (side, side), flags=cv2.INTER_CUBIC)
            for frame, shift in zip(window, shifts, strict=True)
        ]
        donor = np.stack(moved).astype(np.float32)
    elif kind < 0.8:
        blotches = rng.normal(0, rng.uniform(0.7, 2.5), (length, *[rng.integers(4, 24)] * 2)).astype(np.float32)
        donor = window + np.stack([cv2.resize(blotch, (side, side)) for blotch in blotches])[..., None]
    else:
        donor = temporal_blur(window, 1).astype(np.float32)
    mask = region_mask(side, landmarks, rng)[..., None]
    return (window + mask * (donor - window) + 0.5).clip(0, 255).astype(np.uint8)


def _shrink(window: np.ndarray, share: float, quantiser: int | None) -> np.ndarray:
    """The window as a video with `share` of its resolution would give it."""
    side = window.shape[1]
    if share < 0.95:
        small = (max(32, round(side * share / 2) * 2),) * 2
        window = np.stack([cv2.resize(frame, small, interpolation=cv2.INTER_AREA) for frame in window])
    window = h264(window, quantiser) if quantiser else window
    return np.stack([cv2.resize(frame, (side, side)) for frame in window]) if share < 0.95 else window


def _break_up(window: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Lose, blur or starve half the frames, so that a broken stream is not taken for a flickering fake."""
    kind, quantiser, reach = rng.random(), int(rng.integers(12, 34)), int(rng.choice([1, 1, 3]))
    bad = hit_frames(Corruption("", 1, str(rng.choice(PATTERNS, p=[0.15, 0.85]))), len(window), rng)
    if kind < 0.15:
        return window[~bad] if (~bad).sum() >= WINDOW else window
    damaged = temporal_blur(window, reach) if kind < 0.3 else h264(window, quantiser)
    return np.where(bad[:, None, None, None], damaged, window)


def _degrade(window: np.ndarray, share: float, broken: bool, rng: np.random.Generator) -> np.ndarray:
    side = window.shape[1]
    window = np.roll(window, rng.integers(-5, 6, 2), (1, 2))
    strip = grade(window[:: rng.choice([-1, 1], p=[0.2, 0.8])].reshape(-1, side, 3), rng)
    strip, finish = cv2.flip(strip, 1) if rng.random() < 0.5 else strip, rng.random()
    if finish < 0.2:
        strip = cv2.GaussianBlur(strip, (0, 0), rng.uniform(0.4, 1.0))
    elif finish < 0.32:
        strip = sharpen(strip, rng.uniform(0.3, 1.2))
    if rng.random() < 0.15:
        grain = rng.standard_normal((len(strip), side, 1), np.float32) * rng.uniform(0.3, 2)
        strip = (strip + grain + 0.5).clip(0, 255).astype(np.uint8)
    quantiser = int(rng.integers(14, 30)) if rng.random() < 0.28 and not broken else None
    window = _shrink(strip.reshape(window.shape), share, quantiser)
    window = _break_up(window, rng) if broken else window
    clear = clear_frames(np.array([fine_detail(frame) for frame in window]), WINDOW)
    return window[clear[evenly_spaced(len(clear), WINDOW)]]


def train_temporal(recipe: Recipe, clips: Sequence[Clip], out: Path) -> None:
    sequences = gather(aligned_sequence_of, clips, WINDOW)
    everything = ClipPairs(list(sequences))
    if not everything:
        raise FramewitnessError(
            f"Training needs real and fake clips that show a face for {WINDOW} frames.", ErrorCode.INVALID_DATA
        )
    benchmark = ClipPairs([clip for clip in sequences if clip.dataset in recipe.benchmarks]) or everything
    others = ClipPairs([clip for clip in sequences if clip.dataset not in recipe.benchmarks]) or everything
    torch.manual_seed(recipe.seed)
    network = TemporalNetwork().to(memory_format=torch.channels_last_3d)

    def loss_of(stage: Recipe, rng: np.random.Generator, _: float) -> torch.Tensor:
        windows, shares = [], np.array([stage.mix.benchmark, stage.mix.clips, stage.mix.forged])
        for source in rng.choice(3, stage.pairs, p=shares / shares.sum()):
            moment, seed, mouth = rng.random(), rng.integers(2**32), rng.random() < stage.mouths
            drawn = [sequences[clip] for clip in (benchmark, others, everything)[source].draw(rng)]
            broken = source != 2 and rng.random() < stage.broken
            rows = _rows(drawn, rng.uniform(*stage.seconds), CLARITY_FRAMES if broken else WINDOW + SPARE, moment)
            real, fake = (
                (sequence.mouths if mouth else sequence.images)[each]
                for sequence, each in zip(drawn, rows, strict=True)
            )
            if source == 2:
                drawn[1], fake = drawn[0], _disturb(real, MOUTH_TEMPLATE if mouth else TEMPLATE, rng)
            # Fakes in the training data tend to be larger, so most pairs are brought to the smaller one's detail.
            details = [min(1, sequence.sizes.mean() / (FULL_DETAIL * MOUTH_ZOOM**mouth)) for sequence in drawn]
            common = min(details) * min(1, rng.uniform(0.55, 1.8))
            for window, own in zip((real, fake), details, strict=True):
                share = common if common < 0.9 * own else 1
                windows.append(_degrade(window, share, broken, np.random.default_rng(seed + 1)))
        return pair_loss(network(torch.from_numpy(np.stack(windows)).to(DEVICE)))

    fit(network, loss_of, recipe, out, len(sequences))
