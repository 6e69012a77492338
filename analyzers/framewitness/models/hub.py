"""Large frozen backbones, which come from the Hugging Face hub or a folder instead of shipping with the program.

Only the tensors that we run are fetched and kept. Importing this module loads no numerical library.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from framewitness.cache import BUNDLED
from framewitness.storage import data_folder

HUB_FILE = "model.safetensors"
"""The file that holds a repository's weights."""


@dataclass(frozen=True)
class BackboneRecord:
    name: str
    description: str
    architecture: Literal["whisper", "wav2vec2", "siglip"]
    repository: str
    revision: str
    """The commit that is fetched."""
    prefix: str
    """What the names of the encoder's tensors begin with. A decoder or a text tower has another."""
    stem: tuple[str, ...]
    """The encoder's modules that come before its transformer layers."""
    layers: tuple[int, ...]
    """The transformer layers whose outputs are read, counted from 1. Those after the last are not kept."""
    size: int
    """Bytes that are kept, which is also the size of the download."""
    sha256: str
    """Of the file that is kept."""
    config: dict[str, Any] = field(default_factory=dict)
    """Where the model differs from the defaults of its configuration class in transformers."""

    @property
    def path(self) -> Path:
        return data_folder("models") / f"{self.name}.safetensors"

    def keeps(self, tensor_name: str) -> bool:
        if not tensor_name.startswith(self.prefix):
            return False
        name = tensor_name.removeprefix(self.prefix)
        layer = re.match(r"(?:encoder\.)?layers\.(\d{1,4})\.", name)
        return int(layer[1]) < max(self.layers) if layer else name.startswith(self.stem)


# The layers are those on which linear probes best told synthetic from real material.
BACKBONES = {
    record.name: record
    for record in (
        BackboneRecord(
            "whisper-base",
            "Whisper base, the first 3 layers of its speech encoder",
            "whisper",
            "openai/whisper-base",
            "e37978b90ca9030d5170a5c07aadb050351a65bb",
            prefix="model.encoder.",
            stem=("conv1", "conv2", "embed_positions"),
            layers=(1, 2, 3),
            size=44_541_376,
            sha256="8fd46cb9e9db85572d05b82a1afc3ed0b9de4d7f03194831f4728252f6c4f70d",
            config={"d_model": 512, "encoder_attention_heads": 8, "encoder_ffn_dim": 2048},
        ),
        BackboneRecord(
            "wav2vec2-base",
            "wav2vec 2.0 base, its convolutions and first 3 layers",
            "wav2vec2",
            "facebook/wav2vec2-base-960h",
            "22aad52d435eb6dbaf354bdad9b0da84ce7d6156",
            prefix="wav2vec2.",
            stem=("feature_extractor", "feature_projection", "encoder.pos_conv_embed", "encoder.layer_norm"),
            layers=(1, 2, 3),
            size=122_328_320,
            sha256="54490ea58a8f857c0f1b3eff20580ad3a42b1aededb7b157428984b4f97d08ec",
        ),
        BackboneRecord(
            "siglip2-base",
            "SigLIP 2 base, its image tower",
            "siglip",
            "google/siglip2-base-patch16-224",
            "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
            prefix="vision_model.",
            stem=("embeddings",),
            layers=(4, 8, 12),
            size=343_205_760,
            sha256="85cecf3f4075c81293aab7671d11623662c9fa5d5eca9127700de403a3b68561",
        ),
    )
}


def is_bundled(name: str) -> bool:
    """Whether this is the bundle, and it carries the named network in converted form."""
    return (BUNDLED / f"{name}.sha256").is_file()


def is_installed(name: str) -> bool:
    """Whether the backbone is there at its full length. Its hash is checked when its weights are read."""
    record = BACKBONES[name]
    return is_bundled(name) or (record.path.is_file() and record.path.stat().st_size == record.size)


def missing_reason(names: Iterable[str]) -> str | None:
    """Why something that needs these backbones is not assessed, as a clause. None if all are installed."""
    missing = [name for name in names if not is_installed(name)]
    return f"it needs {' and '.join(missing)}; run `framewitness models add default`" if missing else None
