"""The backbones of the published architectures."""

from typing import Any

import timm
import torch
import torchvision
from torch import nn

from framewitness.models.record import ModelRecord

IMAGENET = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
KINETICS = (0.43216, 0.394666, 0.37645), (0.22803, 0.22145, 0.216989)
"""The mean and standard deviation of red, green and blue, from 0 to 1, in each pretraining set."""


def backbone_of(record: ModelRecord, pretrained: bool | str) -> tuple[Any, int]:
    """The backbone without its classifier, and the width of its features."""
    library, _, name = record.backbone.rpartition("/")
    if not library:
        backbone = timm.create_model(name, pretrained=bool(pretrained), num_classes=0, **record.options)
        return backbone, backbone.num_features  # type: ignore[return-value]
    backbone = torchvision.models.get_model(name, weights="DEFAULT" if pretrained is True else None)
    classifier = "fc" if record.head == "volume" else "classifier"
    width = next(getattr(backbone, classifier).parameters()).shape[1]
    setattr(backbone, classifier, nn.Identity())
    if pretrained == "inflated":
        inflate(backbone, timm.create_model("resnet18.a1_in1k", pretrained=True, num_classes=0))
    return backbone, width


def inflate(volume: nn.Module, flat: nn.Module) -> None:
    """Put a 2D ResNet's weights in the middle step of a 3D one's kernels, so that both give the same features."""
    for target, source in zip(volume.state_dict().values(), flat.state_dict().values(), strict=True):
        (target.zero_()[:, :, target.shape[2] // 2] if target.ndim == 5 else target).copy_(source)


def last_map(backbone: Any, images: torch.Tensor) -> torch.Tensor:
    """The last features that are still laid out over the picture. A transformer's are its last block's input."""
    if isinstance(backbone, timm.models.VisionTransformer):
        return backbone.blocks[:-1](backbone._pos_embed(backbone.patch_embed(images)))
    if isinstance(backbone, torchvision.models.video.VideoResNet):
        return nn.Sequential(*list(backbone.children())[:5])(images)
    if isinstance(backbone, torchvision.models.EfficientNet):
        return backbone.features(images)
    return backbone.forward_features(images)
