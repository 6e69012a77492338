"""Train integrity scoring and selective correction on the every-frame detector's embeddings."""

import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional

from framewitness.errors import ErrorCode, FramewitnessError
from framewitness.lab.data.corrupt import stream_of
from framewitness.lab.data.corruptions import LEVELS, PATTERNS, Corruption, damaged, hit_frames
from framewitness.lab.data.extract import boxes_of, cached, gather
from framewitness.lab.data.manifest import Clip
from framewitness.lab.data.runs import read_run
from framewitness.lab.data.splits import sample
from framewitness.lab.train.loop import DEVICE, fit
from framewitness.lab.train.losses import correction_loss
from framewitness.lab.train.recipe import Recipe
from framewitness.media import Video
from framewitness.models.integrity import WIDTH, IntegrityNetwork
from framewitness.models.registry import detector
from framewitness.models.scorers import digest, read_face

DETECTOR = "swift"
"""The detector that scores every frame, so that its embeddings cost an analysis nothing more."""
FRAMES = 20
"""In each run that is trained on: a little more than the network reads at once, so that the start can vary."""
MAX_CLIPS = 440
"""It bounds the time that extraction takes, since each clip costs twice `FRAMES` passes of the detector."""
HARMLESS, RUINED = 2.0, 4.5
"""Root mean square changes of the face, in grey levels, at which a frame's damage is labelled 0 and 1."""


class Embedded(NamedTuple):
    """One run of frames. The first axis is clean, then damaged throughout."""

    embeddings: np.ndarray
    logits: np.ndarray
    harm: np.ndarray
    """How damaged each frame is, from 0 to 1."""


def embedded(clip: Clip) -> Embedded:
    record = detector(DETECTOR)
    settings = digest(DETECTOR), record.size, record.scale, record.drop, FRAMES, HARMLESS, RUINED, LEVELS
    return cached("embeddings", Embedded, _embed, clip, settings)


def _embed(video: Video, clip: Clip) -> Embedded:
    """The corruption is never black frames, which are recognised without a network."""
    track, rng = boxes_of(clip), np.random.default_rng(zlib.crc32(clip.path.name.encode(errors="replace")))
    if len(track.frames) < FRAMES:
        return Embedded(*[np.zeros(0)] * 3)
    rows = np.arange(FRAMES) + rng.integers(min(30, len(track.frames) - FRAMES + 1))
    kind = str(rng.choice([*LEVELS.keys(), "motion-blur"][1:]))
    images, corruption = read_run(clip, track, rows), Corruption(kind, int(rng.choice([1, 2, 2, 3, 3])))
    runs = images, damaged(images, corruption, stream_of(video), rng)
    faces = np.array([list(map(detector(DETECTOR).crop, run, track.boxes[rows])) for run in runs])
    readings = [[read_face(DETECTOR, face) for face in run] for run in faces]
    change = np.sqrt(np.square(faces - faces[0].astype(np.float32)).mean(axis=(2, 3, 4)))
    return Embedded(
        np.array([[reading.embedding for reading in run] for run in readings]),
        np.array([[reading.logit for reading in run] for run in readings]),
        np.interp(change, [HARMLESS, RUINED], [0, 1]).astype(np.float32),
    )


def spliced(run: Embedded, rng: np.random.Generator) -> Embedded:
    """The clean run, and the run with half its frames damaged."""
    sides = np.stack([np.zeros(FRAMES, int), hit_frames(Corruption("", 1, str(rng.choice(PATTERNS))), FRAMES, rng)])
    return Embedded(*(np.asarray(part)[sides, np.arange(FRAMES)] for part in run))


def train_integrity(recipe: Recipe, clips: Sequence[Clip], out: Path) -> None:
    runs = gather(embedded, sample(clips, MAX_CLIPS))
    if not runs:
        raise FramewitnessError(f"Training needs clips that show a face for {FRAMES} frames.", ErrorCode.INVALID_DATA)
    listed = list(runs.items())
    torch.manual_seed(recipe.seed)
    network, everything = IntegrityNetwork(), torch.from_numpy(np.array([run.embeddings for run in runs.values()]))
    network.centre = everything.mean((0, 1, 2))
    variances, axes = torch.linalg.eigh(everything.flatten(0, 2).T.cov())
    network.axes = axes[:, -WIDTH:] / variances[-WIDTH:].mean().sqrt()

    def loss_of(stage: Recipe, rng: np.random.Generator, _: float) -> torch.Tensor:
        drawn = [listed[row] for row in rng.choice(len(listed), 2 * stage.pairs)]
        rows = slice(int(rng.integers(4)), None, int(rng.choice([1, 1, 3, 4])))  # A quick analysis skips frames.
        embeddings, _logits, harm = (
            torch.from_numpy(np.stack(part, 1)[:, :, rows]).flatten(0, 1).to(DEVICE)
            for part in zip(*(spliced(run, rng) for _, run in drawn), strict=True)
        )
        fake = torch.tensor([float(clip.fake) for clip, _ in drawn] * 2, device=DEVICE)
        corrected = network.correct(embeddings)
        loss = functional.binary_cross_entropy_with_logits(network.head(corrected.embeddings.mean(1))[:, 0], fake)
        damage = functional.binary_cross_entropy_with_logits(network.damage_logits(embeddings, corrected), harm)
        return loss + correction_loss(corrected, fake, stage.contrastive) + damage

    fit(network, loss_of, recipe, out, len(runs))
