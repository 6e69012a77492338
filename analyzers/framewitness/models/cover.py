"""A tiny network that says whether something hides a face's mouth or eyes."""

import torch
from safetensors.torch import load_file
from torch import nn

from framewitness.models.registry import weights_of

_LAYERS = (3, 16, 2), (16, 32, 2), (32, 32, 1), (32, 48, 2), (48, 48, 2)
"""Channels in, channels out and stride of each convolution. Together they take a side of 48 down to 3."""
_CONTRAST_FLOOR = 8
"""Grey levels added to a face's spread, so that the noise of a nearly flat picture is not magnified."""


class CoverNetwork(nn.Module):
    """Takes aligned RGB faces as (batch, 96, 96, 3), from 0 to 255. A positive logit means a covered face.

    It sees them at half their resolution, where a generated mouth is hardly softer than a filmed one.
    """

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential()
        for inputs, outputs, stride in _LAYERS:
            self.layers.extend(
                [nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()]
            )
        self.head = nn.Linear(_LAYERS[-1][1] * 3 * 3, 1)

    def forward(self, faces: torch.Tensor) -> torch.Tensor:
        small = nn.functional.avg_pool2d(faces.float().permute(0, 3, 1, 2), 2)
        small = small - small.mean((1, 2, 3), keepdim=True)
        small = small / (small.abs().mean((1, 2, 3), keepdim=True) + _CONTRAST_FLOOR)
        return self.head(self.layers(small).flatten(1))[:, 0]


def load_cover() -> CoverNetwork:
    network = CoverNetwork()
    network.load_state_dict(load_file(weights_of("cover")))
    return network.eval()
