"""Train the network that judges change over time."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import torch

from framewitness.errors import ErrorCode, FramewitnessError
from framewitness.faces.align import MOUTH_TEMPLATE, MOUTH_ZOOM, TEMPLATE, grey
from framewitness.faces.clarity import CLARITY_FRAMES, clear_frames, fine_detail
from framewitness.lab.data import window_edits
from framewitness.lab.data.augment import temporal_blur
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

NATIVE_SIZE = 100
"""Pixels. A face of this size is neither enlarged nor reduced when it is aligned."""
SPARE_FRAMES = 2
"""Frames beyond a window's own, so that the least clear can be left out as an analysis leaves them out."""


def _rows(sequences: Sequence[AlignedSequence], seconds: float, most: int, moment: float) -> list[np.ndarray]:
    """As many frames of each sequence, spread over as long a time, so that neither rate nor length is a cue."""
    seconds = min(seconds, *(sequence.times[-1] - sequence.times[0] for sequence in sequences))
    spans = [max(WINDOW, int(np.searchsorted(sequence.times, sequence.times[0] + seconds))) for sequence in sequences]
    return [
        int(moment * (len(sequence.times) - span + 1)) + evenly_spaced(span, min(most, *spans))
        for sequence, span in zip(sequences, spans, strict=True)
    ]


def _unsteady(window: np.ndarray, landmarks: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Make part of a real face tremble, flicker or lag, as generators that draw each frame by itself do."""
    (length, side, _), kind = window.shape, rng.random()
    if kind < 0.55:
        donor = window_edits.shaken(window, rng.uniform(0.1, 0.45), rng)
    elif kind < 0.8:
        blotches = rng.normal(0, rng.uniform(0.7, 2.5), (length, *[rng.integers(4, 24)] * 2)).astype(np.float32)
        donor = window + window_edits.resized(blotches, side, cv2.INTER_LINEAR)
    else:
        donor = temporal_blur(window, 1)
    return window_edits.to_bytes(window + region_mask(side, landmarks, rng) * (donor.astype(np.float32) - window))


def _edited(
    window: np.ndarray, share: float, broken: bool, shared: np.random.Generator, own: np.random.Generator
) -> np.ndarray:
    """Both halves of a pair are framed and encoded alike, by `shared`. Grain, shake and focus are each half's `own`."""
    window = window_edits.reframed(window, shared)
    quantiser = int(shared.integers(14, 32)) if shared.random() < 0.3 and not broken else None
    window = window_edits.recoded(window_edits.retouched(window, own), share, quantiser)
    window = window_edits.broken_up(window, WINDOW, shared) if broken else window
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
            rows = _rows(
                drawn, rng.uniform(*stage.seconds), CLARITY_FRAMES if broken else WINDOW + SPARE_FRAMES, moment
            )
            real, fake = (
                grey((sequence.mouths if mouth else sequence.images)[each])
                for sequence, each in zip(drawn, rows, strict=True)
            )
            if source == 2:
                drawn[1], fake = drawn[0], _unsteady(real, MOUTH_TEMPLATE if mouth else TEMPLATE, rng)
            # Fakes in the training data tend to be larger, so most pairs are brought to the smaller one's detail.
            details = [min(1, sequence.sizes.mean() / (NATIVE_SIZE * MOUTH_ZOOM**mouth)) for sequence in drawn]
            common = min(details) * min(1, rng.uniform(0.55, 1.8))
            for window, own in zip((real, fake), details, strict=True):
                share = common if common < 0.9 * own else 1
                windows.append(_edited(window, share, broken, np.random.default_rng(seed), rng))
        with torch.autocast(DEVICE.type, torch.bfloat16, enabled=stage.bfloat16):
            return pair_loss(network(torch.from_numpy(np.stack(windows)).to(DEVICE)))

    fit(network, loss_of, recipe, out, len(sequences))
