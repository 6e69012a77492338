"""Grad-CAM: where in a face a detector finds its reasons.

Maps are put on the scale of the score instead of being stretched to their own maximum, so a face without signs stays
cold.
"""

from functools import cache

import numpy as np
import torch
from captum.attr import LayerGradCam

from framewitness.models.architectures import ClipNetwork
from framewitness.models.network import FaceNetwork, load_network, pool
from framewitness.models.registry import detector


def _attribute(network: FaceNetwork | ClipNetwork, inputs: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """The logit, and each patch's share of it times the number of patches."""
    network.requires_grad_(False)
    logits: list[torch.Tensor] = []
    # Gradients are wanted at the last feature map only, which spares a backward pass through the backbone.
    with (
        network.trunk.register_forward_hook(lambda _module, _input, output: output.detach().requires_grad_()),
        network.register_forward_hook(lambda _module, _input, output: logits.append(output.detach())),
        torch.backends.cudnn.flags(enabled=False),  # Its recurrent layers give no gradients outside training.
    ):
        heat = LayerGradCam(network, network.features).attribute(inputs[None].float())
    assert isinstance(heat, torch.Tensor)
    return logits[0][0], heat.detach() * heat.numel()


def gradcam(network: FaceNetwork, face: np.ndarray) -> np.ndarray:
    """A logit for each patch of the crop."""
    assert network.head.bias is not None
    return (_attribute(network, torch.from_numpy(face.copy()))[1][0, 0] + network.head.bias).numpy()


def clip_gradcam(network: ClipNetwork, crops: torch.Tensor) -> tuple[float, np.ndarray]:
    """The clip's logit, and for each step in time a map whose soft maximum is that logit."""
    logit, heat = _attribute(network, crops)
    maps = heat.flatten(0, -3)
    return float(logit), (maps - pool(maps)[:, None, None] + logit).cpu().numpy()


@cache
def torch_detector(name: str) -> FaceNetwork:
    """A shipped detector as a torch module, which Grad-CAM needs for its gradients."""
    return load_network(detector(name))
