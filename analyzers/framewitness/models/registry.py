"""Every face detector by name, and where its weights are."""

from importlib.resources import files
from pathlib import Path

from framewitness.errors import ErrorCode, FramewitnessError
from framewitness.models.hub import BACKBONES
from framewitness.models.published import PRESETS, PUBLISHED, RAFT
from framewitness.models.record import ModelRecord
from framewitness.storage import data_folder

WEIGHTS = Path(str(files("framewitness_resources") / "weights"))
WINDOW = 16
"""Frames that the temporal network sees at once."""

DETECTORS = {
    record.name: record
    for record in (
        ModelRecord(
            "swift",
            "EfficientNet-B0, on every frame",
            "efficientnet_b0.ra_in1k",
            160,
            shipped=True,
            every_frame=True,
            blur_bias=5.3,
            mean_real_heat=(
                (0, 0.4, 0.4, 0, 0),
                (0,) * 5,
                (0,) * 5,
                (0.4, 0.9, 1.7, 0.9, 0.2),
                (0.3, 1.1, 1.7, 1.1, 0.2),
            ),
        ),
        ModelRecord(
            "keen",
            "DINOv2-S, on a sample of frames and on suspect stretches",
            "vit_small_patch14_dinov2.lvd142m",
            196,
            shipped=True,
            vote_weight=8.0,
            blur_bias=0.9,
            blocks=8,
            options={"img_size": 196},
        ),
    )
}
"""Those that ship with the program, and run by default."""
OPTIONAL = {record.name: record for record in PUBLISHED}
MODELS = {**DETECTORS, **OPTIONAL}
GROUPS = {"default": tuple(DETECTORS), **PRESETS}
"""Names that stand for several detectors."""


def installable_names() -> tuple[str, ...]:
    """Everything whose weights `framewitness models add` installs."""
    return *OPTIONAL, RAFT, *BACKBONES


def normalise_name(name: str) -> str:
    """A model's name as it is listed, from the name as it was typed."""
    return name.strip().lower().replace("_", "-")


def detector(name: str) -> ModelRecord:
    if normalise_name(name) not in MODELS:
        raise FramewitnessError(
            f"There is no model called {name!r}; the models are {', '.join([*MODELS, *GROUPS])}.",
            ErrorCode.INVALID_ARGUMENT,
        )
    return MODELS[normalise_name(name)]


def expand_presets(names: tuple[str, ...]) -> list[str]:
    """The names, sorted, with each preset replaced by its models."""
    return sorted({each for name in names for each in GROUPS.get(normalise_name(name), [normalise_name(name)])})


def chosen(names: tuple[str, ...]) -> list[ModelRecord]:
    """The named detectors, or the default ones if none is named."""
    return [detector(name) for name in expand_presets(names or ("default",))]


def weight_names(record: ModelRecord) -> list[str]:
    """The weight files that a detector runs on."""
    return [record.name, RAFT] if record.interpolated else [record.name]


def weights_of(name: str) -> Path:
    return (data_folder("models") if name in installable_names() else WEIGHTS) / f"{name}.safetensors"


def installed_weights(name: str) -> Path:
    """The weight file, which must exist."""
    if not weights_of(name).is_file():
        raise FramewitnessError(
            f"The model {name} has no trained weights here; see `framewitness models add`.", ErrorCode.MISSING_MODEL
        )
    return weights_of(name)
