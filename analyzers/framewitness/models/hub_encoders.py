"""The hub backbones as torch modules that return the hidden states of the layers that we read.

They are built from transformers' classes and a local file, never with `from_pretrained`, which would ask the hub.
"""

from collections.abc import Iterable
from typing import Any

import torch
import transformers
from safetensors.torch import load_file
from torch import nn
from torch.nn import functional

from framewitness.errors import ErrorCode, FramewitnessError
from framewitness.models.hub import BackboneRecord
from framewitness.storage import sha256_of


class Encoder(nn.Module):
    """Returns one tensor of (batch, steps or patches, width) for each of its record's `layers`."""

    model: Any
    example: torch.Tensor
    """An input to trace it with."""
    varying_axes: tuple[int, ...] = ()
    """The axes of the input whose length may vary."""

    def __init__(self, record: BackboneRecord) -> None:
        super().__init__()
        self.record = record
        # Plain attention traces to ordinary ONNX operators.
        self.settings: dict[str, Any] = {"attn_implementation": "eager", **record.config}

    def hidden_states(self, hidden: torch.Tensor, layers: Iterable[nn.Module]) -> tuple[torch.Tensor, ...]:
        states = [hidden]
        for layer in layers:
            states.append(layer(states[-1], None))
        return tuple(states[number] for number in self.record.layers)


class WhisperEncoder(Encoder):
    """Takes Whisper's log-mel spectrogram of up to 30 s as (batch, 80, frames), at 100 frames a second.

    The table of positions is cut to the input's length, so a short sound needs no padding to 30 s.
    """

    varying_axes = (2,)

    def __init__(self, record: BackboneRecord) -> None:
        super().__init__(record)
        config = transformers.WhisperConfig(encoder_layers=max(record.layers), **self.settings)
        self.model = model = transformers.models.whisper.modeling_whisper.WhisperEncoder(config)
        del model.layer_norm
        self.example = torch.zeros(1, config.num_mel_bins, 100)

    def forward(self, log_mel: torch.Tensor) -> tuple[torch.Tensor, ...]:
        model = self.model
        hidden = functional.gelu(model.conv2(functional.gelu(model.conv1(log_mel)))).transpose(1, 2)
        return self.hidden_states(hidden + model.embed_positions.weight[: hidden.shape[1]], model.layers)


class Wav2Vec2Encoder(Encoder):
    """Takes sound at 16 kHz as (batch, samples), scaled to zero mean and unit variance.

    The output of its convolutions comes first, before those of the layers.
    """

    varying_axes = (1,)

    def __init__(self, record: BackboneRecord) -> None:
        super().__init__(record)
        config = transformers.Wav2Vec2Config(num_hidden_layers=max(record.layers), mask_time_prob=0, **self.settings)
        self.model = transformers.Wav2Vec2Model(config)
        self.example = torch.zeros(1, 16_000)

    def forward(self, sound: torch.Tensor) -> tuple[torch.Tensor, ...]:
        encoder = self.model.encoder
        hidden, convolved = self.model.feature_projection(self.model.feature_extractor(sound).transpose(1, 2))
        hidden = encoder.layer_norm(hidden + encoder.pos_conv_embed(hidden))
        return convolved, *self.hidden_states(hidden, encoder.layers)


class SiglipEncoder(Encoder):
    """Takes RGB pictures as (batch, 224, 224, 3), from 0 to 255."""

    def __init__(self, record: BackboneRecord) -> None:
        super().__init__(record)
        config: Any = transformers.SiglipVisionConfig(
            num_hidden_layers=max(record.layers), vision_use_head=False, **self.settings
        )
        self.model = model = transformers.SiglipVisionModel(config)
        del model.post_layernorm
        self.example = torch.zeros(1, config.image_size, config.image_size, 3)

    def forward(self, pictures: torch.Tensor) -> tuple[torch.Tensor, ...]:
        pixels = (pictures.float() / 127.5 - 1).permute(0, 3, 1, 2)
        return self.hidden_states(self.model.embeddings(pixels), self.model.encoder.layers)


_ENCODERS = {"whisper": WhisperEncoder, "wav2vec2": Wav2Vec2Encoder, "siglip": SiglipEncoder}


def load_encoder(record: BackboneRecord) -> Encoder:
    """The backbone with its installed weights, which must have the pinned hash."""
    if not record.path.is_file() or sha256_of(record.path) != record.sha256:
        raise FramewitnessError(
            f"The backbone {record.name} is missing or damaged; run `framewitness models add {record.name}`.",
            ErrorCode.MISSING_MODEL,
        )
    encoder = _ENCODERS[record.architecture](record)
    tensors = load_file(record.path)
    encoder.model.load_state_dict({name.removeprefix(record.prefix): tensor for name, tensor in tensors.items()})
    return encoder.eval()
