"""How far each frame can be trusted, from the every-frame detector's embeddings of it and its neighbours."""

import torch
from safetensors.torch import load_file
from torch import nn

from framewitness.models.icr import Corrected, Correction
from framewitness.models.registry import weights_of

EMBEDDING = 1280
"""The length of the every-frame detector's embedding."""
WIDTH = 64
"""Its principal components that the correction works on, which keeps the recurrent layer small."""


class IntegrityNetwork(nn.Module):
    """Takes embeddings as (batch, frames, width), and gives each frame the probability that it is intact.

    ICR-Net's own integrity says that a frame was unexpected, which holds for the first good frame after damage too.
    So a small network, trained on known damage, reads it together with how each frame differs from the others.
    """

    centre: torch.Tensor
    axes: torch.Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(EMBEDDING))
        self.register_buffer("axes", torch.zeros(EMBEDDING, WIDTH))
        self.correction = Correction(WIDTH)
        self.head = nn.Linear(WIDTH, 1)
        self.signs = nn.Sequential(nn.Dropout(0.2), nn.Linear(EMBEDDING, 32))
        self.damage = nn.Sequential(
            nn.Conv1d(2 * 32 + 2, 48, 3, padding=1), nn.ReLU(), nn.Conv1d(48, 1, 3, padding=1), nn.Flatten()
        )

    def correct(self, embeddings: torch.Tensor) -> Corrected:
        return self.correction((embeddings - self.centre) @ self.axes)

    def damage_logits(self, embeddings: torch.Tensor, corrected: Corrected) -> torch.Tensor:
        features = self.signs(embeddings - self.centre)
        deviation = features - features.mean(1, keepdim=True)
        spread = deviation.abs().mean(1, keepdim=True).expand_as(deviation)
        integrity = corrected.integrity.detach()[..., None]
        return self.damage(torch.cat([deviation, spread, integrity, features[..., :1]], 2).transpose(1, 2))

    def forward(self, embeddings: torch.Tensor) -> torch.Tensor:
        return torch.sigmoid(-self.damage_logits(embeddings, self.correct(embeddings)))


def load_integrity() -> IntegrityNetwork:
    network = IntegrityNetwork()
    network.load_state_dict(load_file(weights_of("integrity")))
    return network.eval()
