"""Grad-CAM: where in a face a detector finds its reasons."""

from functools import cache

import numpy as np
import torch
from captum.attr import LayerGradCam

from framewitness.models.network import FaceNetwork, load_network
from framewitness.models.registry import detector


def gradcam(network: FaceNetwork, face: np.ndarray) -> np.ndarray:
    """A logit for each place in the crop.

    The map is put on the scale of the score instead of being stretched to its own maximum, so a face without signs
    stays cold.
    """
    network.requires_grad_(False)
    # Gradients are wanted at the last feature map only, which spares a backward pass through the backbone.
    hook = network.trunk.register_forward_hook(lambda _module, _input, output: output.detach().requires_grad_())
    try:
        heat = LayerGradCam(network, network.features).attribute(torch.from_numpy(face[None].copy()).float())
    finally:
        hook.remove()
    assert isinstance(heat, torch.Tensor) and network.head.bias is not None
    return (heat[0, 0] * heat.numel() + network.head.bias).detach().numpy()


@cache
def shipped(name: str) -> FaceNetwork:
    return load_network(detector(name))
