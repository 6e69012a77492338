"""The published architectures as one torch module: a backbone, and a head over time."""

from typing import NamedTuple

import timm
import torch
from torch import nn

from framewitness.models.backbones import IMAGENET, KINETICS, backbone_of, last_map
from framewitness.models.icr import Corrected, Correction
from framewitness.models.record import ModelRecord

LSTM_WIDTH = 224
"""Hidden units in each direction. This and the Transformer's sizes are unpublished, and inferred from the published
parameter counts."""


class _LstmHead(nn.LSTM):
    def forward(self, embeddings: torch.Tensor) -> torch.Tensor:  # type: ignore[override]
        return super().forward(embeddings)[0]


class _TransformerHead(nn.Module):
    def __init__(self, width: int, frames: int) -> None:
        super().__init__()
        self.positions = nn.Parameter(torch.zeros(1, frames, width))
        layer = nn.TransformerEncoderLayer(width, 8, 2048, batch_first=True)
        self.encoder = nn.TransformerEncoder(layer, 4, enable_nested_tensor=False)

    def forward(self, embeddings: torch.Tensor) -> torch.Tensor:
        return self.encoder(embeddings + self.positions[:, : embeddings.shape[1]])


class ClipOutputs(NamedTuple):
    logits: torch.Tensor
    steps: torch.Tensor
    """The backbone's features, as (batch, steps in time, width)."""
    corrected: Corrected | None


class ClipNetwork(nn.Module):
    """Takes RGB crops as (batch, frames, side, side, 3), from 0 to 255. Positive logits point to manipulation."""

    mean: torch.Tensor
    std: torch.Tensor

    def __init__(self, record: ModelRecord, pretrained: bool | str = False) -> None:
        super().__init__()
        self.volume = record.head == "volume"
        self.backbone, width = backbone_of(record, pretrained)
        self.trunk, self.features = nn.Identity(), nn.Identity()  # Where Grad-CAM's gradients stop, and what it reads.
        self.over_time: nn.Module = nn.Identity()
        hidden: list[nn.Module] = []
        if record.head == "lstm":
            self.over_time = _LstmHead(width, LSTM_WIDTH, 2, batch_first=True, bidirectional=True)
            width = 2 * LSTM_WIDTH
        elif record.head == "transformer":
            self.over_time = _TransformerHead(width, record.frames)
            hidden, width = [nn.Linear(width, width // 2), nn.ReLU()], width // 2
        elif record.head == "icr":
            self.over_time = Correction(width)
        self.head = nn.Sequential(*hidden, nn.Dropout(0.3), last := nn.Linear(width, record.classes))
        for parameter in last.parameters():
            nn.init.zeros_(parameter)
        for name, values in zip(("mean", "std"), KINETICS if self.volume else IMAGENET, strict=True):
            self.register_buffer(name, torch.tensor(values) * 255, persistent=False)

    def steps(self, clips: torch.Tensor) -> torch.Tensor:
        pixels = ((clips.float() - self.mean) / self.std).permute(0, 1, 4, 2, 3)
        maps = self.trunk(last_map(self.backbone, pixels.transpose(1, 2) if self.volume else pixels.flatten(0, 1)))
        if self.volume:
            return self.features(maps).mean((3, 4)).transpose(1, 2)
        if isinstance(self.backbone, timm.models.VisionTransformer):
            patches = self.features(maps[:, 1:].transpose(1, 2).unflatten(2, self.backbone.patch_embed.grid_size))
            tokens = torch.cat([maps[:, :1], patches.flatten(2).transpose(1, 2)], 1)
            return self.backbone.norm(self.backbone.blocks[-1](tokens))[:, 0].unflatten(0, clips.shape[:2])
        return self.features(maps).mean((2, 3)).unflatten(0, clips.shape[:2])

    def outputs(self, clips: torch.Tensor) -> ClipOutputs:
        steps = self.steps(clips)
        timed = self.over_time(steps)
        corrected = timed if isinstance(timed, Corrected) else None
        outputs = self.head((corrected.embeddings if corrected else timed).mean(1))
        return ClipOutputs(outputs[:, 0] if outputs.shape[1] == 1 else outputs[:, 1] - outputs[:, 0], steps, corrected)

    def forward(self, clips: torch.Tensor) -> torch.Tensor:
        return self.outputs(clips).logits
