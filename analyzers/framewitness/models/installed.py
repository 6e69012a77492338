"""Run the installed models, with torch: on CUDA or Apple's MPS where there is one."""

import threading
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch
from safetensors.torch import load_file
from torch import nn
from torchvision.models.optical_flow import raft_small

from framewitness.models.architectures import ClipNetwork
from framewitness.models.gradcam import clip_gradcam
from framewitness.models.inputs import View, crops_of
from framewitness.models.published import RAFT
from framewitness.models.registry import detector, installed_weights
from framewitness.models.scorers import digest
from framewitness.series import evenly_spaced

DEVICE = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
_one_at_a_time = threading.Lock()
"""Grad-CAM hooks into the module, and torch spreads one pass over the cores by itself."""


def untrained(name: str) -> nn.Module:
    """The named model's architecture, with random weights."""
    return raft_small() if name == RAFT else ClipNetwork(detector(name))


@lru_cache(8)
def _loaded(name: str, _digest: str) -> nn.Module:
    network = untrained(name)
    network.load_state_dict(load_file(installed_weights(name)))
    return network.to(DEVICE).eval().requires_grad_(False)


def flow(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """RAFT's optical flow, as `inputs.Flow` describes."""
    pictures = (torch.from_numpy(each).to(DEVICE).permute(0, 3, 1, 2) / 127.5 - 1 for each in (before, after))
    return _loaded(RAFT, digest(RAFT))(*pictures)[-1].permute(0, 2, 3, 1).contiguous().cpu().numpy()


def read_views(name: str, views: Sequence[View]) -> tuple[float, list[np.ndarray]]:
    """Run an installed detector on a face in one or more frames. Returns its logit, and a heat map for each view."""
    record = detector(name)
    with _one_at_a_time:
        network, crops = _loaded(name, digest(name)), crops_of(record, views, flow)
        assert isinstance(network, ClipNetwork)
        logit, maps = clip_gradcam(network, torch.from_numpy(crops).to(DEVICE))
    steps = evenly_spaced(len(maps), len(views))
    return logit, [record.heat_map(maps[step], view.box) for step, view in zip(steps, views, strict=True)]
