"""The face detectors that ship with the program: for each a name, a backbone and a record of its input."""

from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from framewitness.errors import FramewitnessError
from framewitness.media.crop import crop

WEIGHTS = Path(str(files("framewitness_resources") / "weights"))
WINDOW = 16
"""Frames that the temporal network sees at once."""


@dataclass(frozen=True)
class ModelRecord:
    name: str
    description: str
    backbone: str
    """A timm model name, with the tag of the weights that training starts from."""
    size: int
    """Side of the input, in pixels."""
    scale: float = 0.86
    """Side of the crop as a multiple of the face box's longer side."""
    drop: float = 0.07
    """How far the crop's centre lies below the box's, in the same unit."""
    every_frame: bool = False
    vote: float = 1.0
    """Its weight in the mean of the detectors' logits."""
    blur_bias: float = 0.0
    """How far the worst blur that is still judged raises the logit of real faces, on the val split."""
    blocks: int | None = None
    """How many of a transformer's blocks are kept."""
    options: dict[str, Any] = field(default_factory=dict)

    def crop(self, image: np.ndarray, box: np.ndarray) -> np.ndarray:
        return crop(image, box, self.scale, self.size, self.drop)


DETECTORS = {
    record.name: record
    for record in (
        ModelRecord(
            "swift", "EfficientNet-B0, on every frame", "efficientnet_b0.ra_in1k", 160, every_frame=True, blur_bias=4.0
        ),
        ModelRecord(
            "keen",
            "DINOv2-S, on a sample of frames and on suspect stretches",
            "vit_small_patch14_dinov2.lvd142m",
            196,
            vote=4.0,
            blur_bias=1.9,
            blocks=8,
            options={"img_size": 196},
        ),
    )
}


def detector(name: str) -> ModelRecord:
    name = name.lower()
    if name not in DETECTORS:
        raise FramewitnessError(f"There is no model called {name!r}; the models are {', '.join(DETECTORS)}.")
    return DETECTORS[name]


def chosen(names: tuple[str, ...]) -> list[ModelRecord]:
    """The named detectors, or all of them if none is named."""
    return [detector(name) for name in sorted({name.lower() for name in names} or DETECTORS)]


def weights_of(name: str) -> Path:
    return WEIGHTS / f"{name}.safetensors"
