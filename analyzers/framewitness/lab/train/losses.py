"""Losses on logits that are positive for a fake."""

import torch
from torch.nn import functional
from torchvision.ops import sigmoid_focal_loss

from framewitness.models.icr import Corrected

TEMPERATURE = 0.1
"""Divides the cosine similarities in the contrastive term."""
RESIDUAL_WEIGHT = 0.01
"""The weight of the penalty on correcting frames that were intact."""


def pair_loss(logits: torch.Tensor) -> torch.Tensor:
    """Cross-entropy plus half a ranking loss, for logits that run real, fake, real, fake."""
    real, fake = logits[0::2], logits[1::2]
    cross_entropy = (functional.softplus(real).mean() + functional.softplus(-fake).mean()) / 2
    return cross_entropy + 0.5 * functional.softplus(real - fake).mean()


def label_loss(kind: str, logits: torch.Tensor, fake: torch.Tensor, real_share: float) -> torch.Tensor:
    """The focal loss weighs each fake by the share of real samples: 0.14 where fakes outnumber them six to one."""
    if kind == "pairs":
        return pair_loss(logits)
    if kind == "focal":
        return sigmoid_focal_loss(logits, fake, alpha=real_share, reduction="mean")
    return functional.binary_cross_entropy_with_logits(logits, fake)


def correction_loss(corrected: Corrected, fake: torch.Tensor, contrastive: float) -> torch.Tensor:
    """ICR-Net's three terms beside cross-entropy, for a batch of clean clips followed by their corrupted twins."""
    clips = functional.normalize(corrected.embeddings.mean(1), dim=1)
    twins = torch.arange(len(clips), device=clips.device).roll(len(clips) // 2)
    candidates = (fake[:, None] != fake).scatter(1, twins[:, None], True)
    similarity = (clips @ clips.T / TEMPERATURE).masked_fill(~candidates, -torch.inf)
    residual_penalty = (corrected.integrity * corrected.residual.norm(dim=2)).mean()
    prediction = corrected.prediction_error.square().mean()
    return prediction + contrastive * functional.cross_entropy(similarity, twins) + RESIDUAL_WEIGHT * residual_penalty
