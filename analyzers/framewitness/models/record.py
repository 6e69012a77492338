"""The record that describes a face detector: its backbone, its head, and how its input is cut from the frames."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import cv2
import numpy as np

from framewitness.media.crop import Square, crop, square_around

MARGIN_ALLOWANCE = 0.4
"""Room in a heat map for a margin in pixels, as a share of the box's longer side: 40 px around a 200 px face."""


class Checkpoint(NamedTuple):
    """Where a model's authors publish its weights on Hugging Face."""

    repository: str
    revision: str
    file: str
    key: str
    """Of the state dictionary within the file."""
    named: bool
    """Whether the names of its tensors are known."""


@dataclass(frozen=True)
class ModelRecord:
    name: str
    description: str
    backbone: str
    """A timm model name, with the tag of the weights that training starts from, or one of torchvision's."""
    size: int
    """Side of the input, in pixels."""
    head: Literal["patches", "mean", "volume", "lstm", "transformer", "icr"] = "patches"
    """`patches` gives a logit for each patch of one face, `mean` averages the frames, and `volume` pools a 3D
    backbone. The others read the frames' embeddings in order."""
    frames: int = 1
    """Frames of a clip that it reads."""
    consecutive: bool = False
    """They follow one another, instead of being spread over the clip."""
    interpolated: bool = False
    """Every second one is made by RAFT from its neighbours."""
    scale: float = 0.86
    """Side of the crop as a multiple of the face box's longer side."""
    drop: float = 0.07
    """How far the crop's centre lies below the box's, in the same unit."""
    margin: int = 0
    """Pixels of the frame added on each side."""
    stretch: bool = False
    """The crop keeps the box's shape and is stretched to a square."""
    classes: int = 1
    """With two outputs, the second is for a fake."""
    shipped: bool = False
    """Its weights come with the program."""
    every_frame: bool = False
    """It is quick enough to score every frame. The others score a sample."""
    vote_weight: float = 1.0
    """Its weight in the mean of the detectors' scores."""
    blur_bias: float = 0.0
    """How far the worst blur that is still judged raises the logit of real faces, on the val split."""
    mean_real_heat: tuple[tuple[float, ...], ...] = ((0,),)
    """Each patch's average logit on real faces of the train split, above the median patch's. It is subtracted from
    every heat map."""
    blocks: int | None = None
    """How many of a transformer's blocks are kept."""
    options: dict[str, Any] = field(default_factory=dict)
    """Further arguments for `timm.create_model`."""
    checkpoint: Checkpoint | None = None

    @property
    def has_patch_head(self) -> bool:
        """It reads one face and gives a logit for each patch, so it can run on ONNX Runtime, heat map included."""
        return self.head == "patches"

    @property
    def sequential(self) -> bool:
        """It judges a run of frames as a whole. The others' score for a clip is the mean of its frames'."""
        return self.head not in ("patches", "mean")

    @property
    def heat_scale(self) -> float:
        """Heat maps are kept for a square of this many times the box's longer side."""
        return self.scale + MARGIN_ALLOWANCE * bool(self.margin)

    def square(self, box: np.ndarray) -> Square:
        """The smallest square that holds the crop."""
        left, top, side = square_around(box, self.scale, self.drop)
        return Square(left - self.margin, top - self.margin, side + 2 * self.margin)

    def _shape(self, box: np.ndarray) -> np.ndarray:
        """The crop's width and height, as shares of that square."""
        sides = np.maximum(box[2:] - box[:2], 1)
        return sides / sides.max() if self.stretch else np.ones(2)

    def crop(self, image: np.ndarray, box: np.ndarray) -> np.ndarray:
        """The input of a detector with a patch head. The others' comes from `models.inputs`."""
        return crop(image, box, self.scale, self.size, self.drop)

    def frame(self, patch: np.ndarray, box: np.ndarray) -> np.ndarray:
        """The network's input from the pixels of `square`."""
        x, y = ((1 - self._shape(box)) * len(patch) / 2).astype(int)
        patch = patch[y : len(patch) - y, x : len(patch) - x]
        method = cv2.INTER_AREA if min(patch.shape[:2]) > self.size else cv2.INTER_LINEAR
        return cv2.resize(patch, (self.size, self.size), interpolation=method)

    def heat_map(self, patch_logits: np.ndarray, box: np.ndarray) -> np.ndarray:
        """The network's map as it is shown, over the square of `heat_scale`. What the crop left out stays cold."""
        if self.has_patch_head:
            excess = patch_logits - np.array(self.mean_real_heat, np.float32)
            # The shift keeps the soft maximum of the map, which is the face's logit.
            return excess + (np.logaddexp.reduce(patch_logits, axis=None) - np.logaddexp.reduce(excess, axis=None))
        side = 2 * len(patch_logits)
        zoom = 2 * self._shape(box) * self.square(box).side / square_around(box, self.heat_scale).side
        matrix = np.column_stack([np.diag(zoom), (side - 1) / 2 - zoom * (len(patch_logits) - 1) / 2])
        return cv2.warpAffine(patch_logits, matrix, (side, side), borderValue=(float(patch_logits.min()),))
