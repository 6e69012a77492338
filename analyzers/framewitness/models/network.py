"""A face detector as a torch module: a backbone, a logit for each patch of the face, and their soft maximum."""

import math
from pathlib import Path
from typing import Any

import timm
import torch
from safetensors.torch import load_file, save
from torch import nn

from framewitness.models.record import ModelRecord
from framewitness.models.registry import weights_of
from framewitness.storage import replacing


def pool(patch_logits: torch.Tensor) -> torch.Tensor:
    """The soft maximum over each face's patches: one logit, which a small altered region can raise."""
    return patch_logits.flatten(1).logsumexp(1) - math.log(patch_logits.shape[1] * patch_logits.shape[2])


class FaceNetwork(nn.Module):
    """Takes RGB crops as (batch, side, side, 3), from 0 to 255. Positive logits point to manipulation."""

    backbone: Any
    mean: torch.Tensor
    std: torch.Tensor

    def __init__(self, record: ModelRecord, pretrained: bool = False) -> None:
        super().__init__()
        self.backbone = timm.create_model(record.backbone, pretrained=pretrained, num_classes=0, **record.options)
        self.is_transformer = isinstance(self.backbone, timm.models.VisionTransformer)
        if record.blocks:
            self.backbone.blocks = self.backbone.blocks[: record.blocks]
        # A few channels dominate a transformer's middle blocks, and its head learns faster once they are evened out.
        self.trunk = nn.BatchNorm2d(self.backbone.num_features, affine=False) if self.is_transformer else nn.Identity()
        self.features = nn.Identity()  # The layer that Grad-CAM reads, channels first for every backbone.
        self.head = nn.Conv2d(self.backbone.num_features, 1, 1)
        for parameter in self.head.parameters():
            nn.init.zeros_(parameter)
        config = self.backbone.pretrained_cfg
        self.register_buffer("mean", torch.tensor(config["mean"]) * 255, persistent=False)
        self.register_buffer("std", torch.tensor(config["std"]) * 255, persistent=False)

    def feature_map(self, crops: torch.Tensor) -> torch.Tensor:
        features = self.backbone.forward_features(((crops.float() - self.mean) / self.std).permute(0, 3, 1, 2))
        if self.is_transformer:
            features = features[:, self.backbone.num_prefix_tokens :].transpose(1, 2)
            grid = self.backbone.patch_embed.grid_size
            features = features.reshape(
                *features.shape[:2], *(grid if features.shape[2] == math.prod(grid) else (-1, 1))
            )
        return self.features(self.trunk(features))

    def patch_logits(self, crops: torch.Tensor) -> torch.Tensor:
        """Logits as (batch, rows, columns). While patches are dropped in training, as (batch, patches, 1)."""
        return self.head(self.feature_map(crops))[:, 0]

    def forward(self, crops: torch.Tensor) -> torch.Tensor:
        return pool(self.patch_logits(crops))


class FaceOutputs(nn.Module):
    """All that an analysis takes from one pass: the logit, the logit of each patch, and the embedding."""

    def __init__(self, network: FaceNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, crops: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        features = self.network.feature_map(crops)
        patch_logits = self.network.head(features)[:, 0]
        return pool(patch_logits), patch_logits, features.mean((2, 3))


def load_network(record: ModelRecord, weights: Path | None = None) -> FaceNetwork:
    network = FaceNetwork(record)
    network.load_state_dict(load_file(weights or weights_of(record.name)))
    return network.eval()


def save_weights(network: nn.Module, path: Path, model: str) -> None:
    """Store matrices and kernels at half precision, which halves the file and leaves the scores as they are."""
    state = {
        key: (value.half() if value.ndim > 1 else value).contiguous() for key, value in network.state_dict().items()
    }
    with replacing(path) as draft:
        draft.write_bytes(save(state, {"model": model}))
