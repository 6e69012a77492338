"""The published architectures. None comes with weights: those are installed or trained. See docs/models.md."""

from functools import partial

from framewitness.models.record import Checkpoint, ModelRecord


def _ensemble_member(name: str, description: str, backbone: str, file: str, **changes: object) -> ModelRecord:
    """A detector of the soft-voting ensemble at github.com/abraraltaf92/deepfake-detection."""
    source = Checkpoint("abraraltaf92/deepfake-detection-models", "v2-2026-05-07", file, "state_dict", named=True)
    # MTCNN's margin of 20 is counted in pixels of the 224 px crop.
    defaults = {"size": 224, "head": "mean", "frames": 16, "scale": 224 / 204, "drop": 0, "stretch": True, "classes": 2}
    return ModelRecord(name, description, backbone, checkpoint=source, **{**defaults, **changes})  # type: ignore[arg-type]


def _comparison_model(name: str, description: str, backbone: str, file: str, head: str = "mean") -> ModelRecord:
    """A detector from MUmairAB's comparison of CNNs and Transformers on FaceForensics++."""
    source = Checkpoint("MUmairAB/deepfake-detection-ff-cn-transformer", "main", file, "model_state_dict", named=False)
    return ModelRecord(name, description, backbone, 224, head, 24, scale=1.3, drop=0, stretch=True, checkpoint=source)  # type: ignore[arg-type]


_wide = partial(ModelRecord, head="mean", scale=1, drop=0, margin=40)
_tracked = partial(ModelRecord, frames=16, consecutive=True, scale=1.2, drop=0)
_XCEPTION, _B3, _B4 = "legacy_xception.tf_in1k", "efficientnet_b3.ra2_in1k", "torchvision/efficientnet_b4"
_RESNET, _VIT, _R3D = "resnet18.a1_in1k", "vit_base_patch16_224.augreg2_in21k_ft_in1k", "torchvision/r3d_18"

PUBLISHED = (
    _wide("xception-wide", "Xception, with 40 px around the face", _XCEPTION, 299),
    _wide("efficientnet-b4-wide", "EfficientNet-B4, with 40 px around the face", _B4, 380),
    _ensemble_member("resnet18", "ResNet-18", _RESNET, "resnet18_best.pth"),
    _ensemble_member("efficientnet-b4", "EfficientNet-B4", _B4, "efficientnet_b4_best.pth"),
    _ensemble_member("vit-b16", "ViT-B/16, on 16 faces", _VIT, "vit_base_patch16_224_best.pth"),
    _ensemble_member("r3d18", "R3D-18", _R3D, "r3d18_best.pth", size=112, head="volume"),
    _ensemble_member(
        "r3d18-raft", "R3D-18 on frames interpolated by RAFT", _R3D, "r3d18_raft_best.pth", size=112, head="volume",
        interpolated=True,
    ),
    _comparison_model("xception", "Xception", _XCEPTION, "xception.pt"),
    _comparison_model("efficientnet-b3", "EfficientNet-B3", _B3, "efficientnet_b3.pt"),
    _comparison_model("vit-base", "ViT-B/16, on 24 faces", _VIT, "vit_base.pt"),
    _comparison_model("cnn-lstm", "ResNet-18 and a BiLSTM", _RESNET, "cnn_lstm.pt", "lstm"),
    _comparison_model(
        "cnn-transformer", "EfficientNet-B3 and a Transformer", _B3, "hybrid_cnn_transformer.pt", "transformer"
    ),
    _tracked("r3d18-consistent", "R3D-18 with the temporal-consistency loss", _R3D, 128, "volume"),
    _tracked("icr-net", "ICR-Net: ResNet-34 with integrity and correction", "resnet34.a1_in1k", 224, "icr"),
)  # fmt: skip
PRESETS = {
    "soft-vote": ("resnet18", "efficientnet-b4", "vit-b16", "r3d18", "r3d18-raft"),
    "pair": ("xception-wide", "efficientnet-b4-wide"),
}
RAFT = "raft"
"""The optical flow network that `r3d18-raft` needs. It is installed like a model."""
RAFT_SHA256_PREFIX = "01064c6d"
RAFT_FILE = f"raft_small_C_T_V2-{RAFT_SHA256_PREFIX}.pth"
RAFT_URL = f"https://download.pytorch.org/models/{RAFT_FILE}"
