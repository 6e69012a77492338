"""Which of a network's parameters a stage of training may change."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from torch import nn

from framewitness.errors import ErrorCode, FramewitnessError
from framewitness.lab.train.recipe import Recipe

LORA_RANK = 16
"""The rank of each adapter: a few percent of a small transformer's weights."""
LORA_ALPHA = 2
"""An adapter's output is scaled by this over the rank. The recipes' learning rates suit about this scale."""
_TUNED_NAMES = {"all": ("",), "head": (), "norms": ("norm",), "adapters": ("norm", "lora_")}
"""For each value of `Recipe.tune`, the words in the names of the parameters that are tuned beside the head's."""


@contextmanager
def tunable(network: nn.Module, stage: Recipe) -> Iterator[list[nn.Parameter]]:
    """Freeze all but the parameters that the stage tunes, and yield those. Adapters are merged in afterwards."""
    adapters = _add_adapters(network) if stage.tune == "adapters" else None
    for name, parameter in network.named_parameters():
        tuned = name.startswith("head.") or any(word in name for word in _TUNED_NAMES[stage.tune])
        parameter.requires_grad_(tuned and not name.startswith(stage.frozen))
    yield [parameter for parameter in network.parameters() if parameter.requires_grad]
    if adapters is not None:
        adapters.merge_and_unload()


def _add_adapters(network: nn.Module) -> Any:
    """Give each linear layer of the backbone a low-rank adapter (LoRA), in place. None if it has no such layer."""
    try:
        from peft import LoraConfig, LoraModel
    except ImportError:
        raise FramewitnessError(
            "The recipe's adapters need `pip install framewitness[train]`.", ErrorCode.MISSING_DEPENDENCY
        ) from None
    layers = [
        name for name, layer in network.named_modules() if isinstance(layer, nn.Linear) and name.startswith("backbone.")
    ]
    if not layers:
        return None
    return LoraModel(network, LoraConfig(r=LORA_RANK, lora_alpha=LORA_ALPHA, target_modules=layers), "default")
