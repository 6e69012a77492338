"""Real faces as the autoencoder of a diffusion model draws them, which is the last step of many recent generators."""

import hashlib
from functools import cache
from typing import Any, BinaryIO

import numpy as np
import torch

from framewitness.cache import cached_file
from framewitness.errors import ErrorCode, FramewitnessError
from framewitness.lab.train.loop import DEVICE
from framewitness.media.crop import resize

AUTOENCODER = "stabilityai/sd-vae-ft-mse"
REVISION = "31f26fdeee1355a5c34592e401dd41e45d25a493"
MAX_SIDE = 176
"""The most pixels along the side of a redrawn face. The autoencoder's time grows with the area."""


@cache
def _autoencoder() -> Any:
    try:
        from diffusers import AutoencoderKL
    except ImportError:
        raise FramewitnessError(
            "The recipe's redrawn faces need `pip install framewitness[train]`.", ErrorCode.MISSING_DEPENDENCY
        ) from None
    return AutoencoderKL.from_pretrained(AUTOENCODER, revision=REVISION).to(DEVICE, memory_format=torch.channels_last)


def redrawn(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A square picture at a size that the autoencoder takes, and its reconstruction, which is cached."""
    image = resize(image, min(MAX_SIDE, len(image) // 8 * 8))

    @torch.no_grad()
    def write(file: BinaryIO) -> None:
        drawn = _autoencoder()(torch.from_numpy(image[None]).to(DEVICE).permute(0, 3, 1, 2) / 127.5 - 1).sample
        np.save(file, ((drawn[0].permute(1, 2, 0) + 1) * 127.5).round().clamp(0, 255).byte().cpu().numpy())

    key = hashlib.sha256(REVISION.encode() + image.tobytes()).hexdigest()
    return image, np.load(cached_file("redrawn", f"{key}.npy", write))
