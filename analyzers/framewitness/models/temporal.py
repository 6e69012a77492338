"""A small 3D network that judges how a stabilised face changes over a window of frames."""

import torch
from safetensors.torch import load_file
from torch import nn
from torch.nn import functional

from framewitness.models.network import pool
from framewitness.models.registry import weights_of


def _block(inputs: int, outputs: int, kernel: tuple[int, int, int], stride: tuple[int, int, int]) -> nn.Sequential:
    padding = 0, kernel[1] // 2, kernel[2] // 2
    return nn.Sequential(
        nn.Conv3d(inputs, outputs, kernel, stride, padding, bias=False), nn.BatchNorm3d(outputs), nn.ReLU()
    )


class _Residual(nn.Sequential):
    """A step in space and one in time. It starts as the identity."""

    def __init__(self, channels: int) -> None:
        super().__init__(
            _block(channels, channels, (1, 3, 3), (1, 1, 1)),
            nn.Conv3d(channels, channels, (3, 1, 1), padding=(1, 0, 0), bias=False),
            last := nn.BatchNorm3d(channels),
        )
        nn.init.zeros_(last.weight)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return features + super().forward(features)


class TemporalNetwork(nn.Module):
    """Takes grey windows of the face or of its mouth as (batch, frames, side, side), from 0 to 255.

    It sees each frame's change from the last and only the finest edges of the face itself, which leaves it little
    by which to recognise a person.
    """

    def __init__(self) -> None:
        super().__init__()
        self.backbone = nn.Sequential(
            _block(2, 16, (1, 3, 3), (1, 2, 2)),
            _block(16, 24, (3, 1, 1), (1, 1, 1)),
            _block(24, 32, (1, 3, 3), (1, 2, 2)),
            _block(32, 48, (3, 3, 3), (2, 2, 2)),
            _block(48, 64, (3, 3, 3), (1, 2, 2)),
            _block(64, 64, (3, 1, 1), (1, 1, 1)),
        )
        self.residual = nn.ModuleDict({"2": _Residual(32), "3": _Residual(48), "4": _Residual(64)})
        self.head = nn.Conv3d(64, 1, 1)

    def forward(self, windows: torch.Tensor) -> torch.Tensor:
        framed = windows[:, :, 9:91, 11:85].float()
        grey = framed[:, :, 1:-1, 1:-1]
        level = grey.mean((1, 2, 3), keepdim=True) + 20
        rows = framed[:, 1:, :-2] + framed[:, 1:, 1:-1] + framed[:, 1:, 2:]
        edges = grey[:, 1:] - (rows[..., :-2] + rows[..., 1:-1] + rows[..., 2:]) / 9
        inputs = functional.softsign(torch.stack([grey[:, 1:] - grey[:, :-1], edges], 4) * (30 / level[..., None]))
        features = inputs.permute(0, 4, 1, 2, 3)
        for name, block in self.backbone.named_children():
            features = self.residual[name](block(features)) if name in self.residual else block(features)
        return pool(self.head(features)[:, 0].float().mean(1))


def load_temporal() -> TemporalNetwork:
    network = TemporalNetwork()
    network.load_state_dict(load_file(weights_of("temporal")))
    return network.eval()
