"""Real faces as the autoencoder of a diffusion model draws them, which is the last step of many recent generators."""

import hashlib
from functools import cache
from typing import Any

import numpy as np
import torch

from framewitness.errors import FramewitnessError
from framewitness.lab.train.loop import DEVICE
from framewitness.media.crop import resize
from framewitness.storage import cache_folder, replacing

AUTOENCODER = "stabilityai/sd-vae-ft-mse"
REVISION = "31f26fdeee1355a5c34592e401dd41e45d25a493"
LARGEST = 176


@cache
def _autoencoder() -> Any:
    try:
        from diffusers import AutoencoderKL
    except ImportError:
        raise FramewitnessError("The recipe's redrawn faces need `pip install framewitness[train]`.") from None
    return AutoencoderKL.from_pretrained(AUTOENCODER, revision=REVISION).to(DEVICE, memory_format=torch.channels_last)


def redrawn(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A square picture at a size that the autoencoder takes, and its reconstruction, which is cached."""
    image = resize(image, min(LARGEST, len(image) // 8 * 8))
    file = cache_folder("redrawn") / f"{hashlib.sha256(image.tobytes()).hexdigest()}.npy"
    if not file.exists():
        with torch.no_grad():
            drawn = _autoencoder()(torch.from_numpy(image[None]).to(DEVICE).permute(0, 3, 1, 2) / 127.5 - 1).sample
        with replacing(file) as draft, draft.open("wb") as out:
            np.save(out, ((drawn[0].permute(1, 2, 0) + 1) * 127.5).round().clamp(0, 255).byte().cpu().numpy())
    return image, np.load(file)
