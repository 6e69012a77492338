"""Train any of the published architectures."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import torch

from framewitness.errors import ErrorCode, FramewitnessError
from framewitness.lab.data.corrupt import stream_of
from framewitness.lab.data.corruptions import LEVELS, PATTERNS, Corruption, Stream, corrupted
from framewitness.lab.data.extract import Boxes, boxes_of, gather
from framewitness.lab.data.manifest import Clip
from framewitness.lab.data.pairs import ClipPairs
from framewitness.lab.data.runs import augmented, crops_in, read_run, rows_of
from framewitness.lab.evaluate import metrics
from framewitness.lab.train.loop import DEVICE, fit
from framewitness.lab.train.losses import correction_loss, label_loss
from framewitness.lab.train.recipe import Recipe
from framewitness.media import Video
from framewitness.models.architectures import ClipNetwork
from framewitness.models.record import ModelRecord
from framewitness.models.registry import detector


def _draw(stage: Recipe, pairs: ClipPairs, rng: np.random.Generator) -> list[tuple[Clip, int]]:
    """Clips, each with the seed of its moment and its augmentation, which the halves of a pair share."""
    if stage.sampling == "pairs":
        return [(clip, seed) for seed in rng.integers(2**32, size=stage.pairs).tolist() for clip in pairs.draw(rng)]
    clips = [*pairs.reals, *pairs.fakes]
    odds = np.array([1 / len(pairs.fakes if clip.fake else pairs.reals) / 2 for clip in clips])
    rows = rng.choice(len(clips), 2 * stage.pairs, p=odds if stage.sampling == "inverse_frequency" else None)
    return [(clips[row], int(rng.integers(2**32))) for row in rows]


def _stream_at(path: Path) -> Stream:
    with Video(path) as video:
        return stream_of(video)


def _views(
    record: ModelRecord, stage: Recipe, clip: Clip, track: Boxes, seed: int, stream_at: Callable[[Path], Stream]
) -> list[np.ndarray]:
    """A run of crops. ICR-Net gets it a second time, with one of the eight corruptions at its worst."""
    rng = np.random.default_rng(seed)
    rows = rows_of(record, track, min(stage.frames or record.frames, record.frames), rng.random())
    runs = [read_run(clip, track, rows)]
    if record.head == "icr":
        corruption = Corruption(str(rng.choice(list(LEVELS))), 3, str(rng.choice(PATTERNS)))
        runs.append(corrupted(runs[0], corruption, stream_at(clip.path), rng))
    return [augmented(crops_in(record, run, track.boxes[rows]), stage.augment, seed) for run in runs]


def batch_loss(
    network: ClipNetwork, stage: Recipe, crops: torch.Tensor, fake: torch.Tensor, real_share: float
) -> torch.Tensor:
    """`crops` holds each clip once, or for ICR-Net all of them clean and then all of them corrupted."""
    outputs = network.outputs(crops)
    fake = fake.repeat(len(crops) // len(fake))
    loss = label_loss(stage.loss, outputs.logits, fake, real_share)
    if stage.consistency and outputs.steps.shape[1] > 1:
        loss = loss + stage.consistency * outputs.steps.diff(dim=1).square().mean()
    return loss + correction_loss(outputs.corrected, fake, stage.contrastive) if outputs.corrected else loss


def train_published(recipe: Recipe, clips: Sequence[Clip], held_out: Sequence[Clip], out: Path) -> None:
    if any(stage.loss == "pairs" != stage.sampling for stage in recipe.stages):
        raise FramewitnessError("The loss `pairs` needs the sampling `pairs`.", ErrorCode.INVALID_DATA)
    record, tracks = detector(recipe.model), gather(boxes_of, clips)
    pairs = ClipPairs(list(tracks))
    if not pairs:
        raise FramewitnessError("Training needs real and fake clips that show a face.", ErrorCode.INVALID_DATA)
    held_out_tracks = gather(boxes_of, held_out) if any(stage.patience for stage in recipe.stages) else {}
    stream_at = cache(_stream_at)
    torch.manual_seed(recipe.seed)
    network = ClipNetwork(record, recipe.pretrained)
    network.to(memory_format=torch.channels_last_3d if network.volume else torch.channels_last)

    def loss_of(stage: Recipe, rng: np.random.Generator, _: float) -> torch.Tensor:
        drawn = _draw(stage, pairs, rng)
        views = np.stack([_views(record, stage, clip, tracks[clip], seed, stream_at) for clip, seed in drawn], 1)
        fake = torch.tensor([float(clip.fake) for clip, _ in drawn], device=DEVICE)
        crops = torch.from_numpy(views).flatten(0, 1).to(DEVICE)
        return batch_loss(network, stage, crops, fake, len(pairs.reals) / len(tracks))

    @torch.no_grad()
    def validate() -> float:
        scores = []
        for clip, track in held_out_tracks.items():
            rows = rows_of(record, track, record.frames, 0.5)
            crops = crops_in(record, read_run(clip, track, rows), track.boxes[rows])
            scores.append(network(torch.from_numpy(crops[None]).to(DEVICE)).item())
        return metrics.auc(np.array([clip.fake for clip in held_out_tracks]), np.array(scores))

    fit(network, loss_of, recipe, out, len(tracks), validate if ClipPairs(list(held_out_tracks)) else None)
