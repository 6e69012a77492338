"""The networks that an analysis runs on ONNX Runtime, and the small models that are only arrays."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from safetensors.numpy import load_file

from framewitness.cache import BUNDLED
from framewitness.faces.align import ALIGNED_SIZE
from framewitness.models.hub import BACKBONES, is_bundled
from framewitness.models.registry import DETECTORS, WINDOW, detector, installed_weights, weights_of
from framewitness.runtime import Network
from framewitness.storage import sha256_of

SEQUENCE_NETWORKS = ("temporal", "integrity")
"""The networks that read a sequence of frames, beside the face detectors."""


class Reading(NamedTuple):
    """What a detector makes of one face."""

    logit: float
    patch_logits: np.ndarray
    """A logit for each patch of the crop. For these networks it equals the Grad-CAM map."""
    embedding: np.ndarray


def digest(name: str) -> str:
    """The SHA-256 of a model's weight file."""
    if name in BACKBONES:
        return BACKBONES[name].sha256
    if is_bundled(name):  # The bundle holds the large networks only in converted form, with their sources' hashes.
        return (BUNDLED / f"{name}.sha256").read_text("ascii")
    return sha256_of(installed_weights(name))


@cache
def load_arrays(name: str) -> dict[str, np.ndarray]:
    """The arrays of a model that is small enough to need no network."""
    return load_file(weights_of(name))


@cache
def network(name: str) -> Network:
    """A shipped network or a hub backbone by name. `models.hub_encoders` describes the backbones' inputs."""

    def build_backbone() -> Any:
        from framewitness.models.hub_encoders import load_encoder

        encoder = load_encoder(BACKBONES[name])
        return encoder, encoder.example, encoder.varying_axes

    def build_shipped() -> Any:
        import torch

        from framewitness.models.cover import load_cover
        from framewitness.models.integrity import EMBEDDING, load_integrity
        from framewitness.models.network import FaceOutputs, load_network
        from framewitness.models.temporal import load_temporal

        if name == "temporal":
            return load_temporal(), torch.zeros(1, WINDOW, ALIGNED_SIZE, ALIGNED_SIZE), ()
        if name == "integrity":
            return load_integrity(), torch.zeros(1, WINDOW, EMBEDDING), (1,)
        if name == "cover":
            return load_cover(), torch.zeros(1, ALIGNED_SIZE, ALIGNED_SIZE, 3), ()
        record = detector(name)
        return FaceOutputs(load_network(record)), torch.zeros(1, record.size, record.size, 3), ()

    build = build_backbone if name in BACKBONES else build_shipped
    return Network(f"{name}-{digest(name)[:16]}", build, large=name in DETECTORS)


def read_face(name: str, face: np.ndarray) -> Reading:
    """Run a detector on the crop that its record makes."""
    logit, patch_logits, embedding = network(name)(face[None])
    return Reading(float(logit[0]), patch_logits[0], embedding[0])


def read_window(window: np.ndarray) -> float:
    """The temporal network's logit for grey aligned faces as (WINDOW, side, side)."""
    return float(network("temporal")(window[None])[0][0])


def read_cover(aligned: np.ndarray) -> float:
    """For one aligned face, a logit that is positive if something hides its mouth or eyes."""
    return float(network("cover")(aligned[None])[0][0])


def read_integrity(embeddings: np.ndarray) -> np.ndarray:
    """For embeddings as (frames, width), the probability that each frame is undamaged."""
    return network("integrity")(embeddings[None])[0][0]
