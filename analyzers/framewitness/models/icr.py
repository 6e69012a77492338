"""Integrity scoring and selective correction, after ICR-Net (Park et al., 2026)."""

from typing import NamedTuple

import torch
from torch import nn

INTEGRITY_DECAY = 5
"""The paper's constant for how fast integrity falls as the prediction error grows."""


class Corrected(NamedTuple):
    """The corrected embeddings and the terms that made them, each as (batch, frames, ...)."""

    embeddings: torch.Tensor
    integrity: torch.Tensor
    prediction_error: torch.Tensor
    """Each embedding less its prediction."""
    residual: torch.Tensor


class Correction(nn.Module):
    """Predicts each frame's embedding from those before it, and corrects it as far as the prediction missed."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.memory = nn.GRU(width, width, batch_first=True)
        self.predict = nn.Linear(width, width)
        self.repair = nn.Sequential(nn.Conv1d(width, width, 3, padding=1), nn.ReLU(), nn.Conv1d(width, width, 3, 1, 1))

    def forward(self, embeddings: torch.Tensor) -> Corrected:
        predicted = self.predict(self.memory(embeddings)[0])
        prediction_error = embeddings - torch.cat([embeddings[:, :1], predicted[:, :-1]], 1)
        integrity = torch.exp(-INTEGRITY_DECAY * prediction_error.norm(dim=2) / embeddings.shape[2])
        residual = self.repair(embeddings.transpose(1, 2)).transpose(1, 2)
        return Corrected(embeddings + (1 - integrity[..., None]) * residual, integrity, prediction_error, residual)
