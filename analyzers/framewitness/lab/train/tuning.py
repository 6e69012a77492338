"""Which of a network's parameters a stage of training may change."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import nn

from framewitness.lab.train.recipe import Recipe

RANK = 16


class _Adapted(nn.Module):
    """A frozen linear layer plus a change of low rank, which costs little to train and is folded in afterwards."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.layer = layer
        self.adapter_in = nn.Parameter(torch.randn(layer.in_features, RANK) / layer.in_features**0.5)
        self.adapter_out = nn.Parameter(torch.zeros(RANK, layer.out_features))

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        rows = inputs.flatten(0, -2)
        outputs = self.layer(rows).addmm_(rows @ self.adapter_in, self.adapter_out, alpha=1 / RANK)
        return outputs.unflatten(0, inputs.shape[:-1])

    def folded(self) -> nn.Linear:
        self.layer.weight.data += (self.adapter_in @ self.adapter_out).T.data / RANK
        return self.layer


def _is_tuned(name: str, stage: Recipe) -> bool:
    words = {"all": ("",), "head": (), "norms": ("norm",), "adapters": ("norm", "adapter")}[stage.tune]
    return not name.startswith(stage.frozen) and (name.startswith("head.") or any(word in name for word in words))


@contextmanager
def tunable(network: nn.Module, stage: Recipe) -> Iterator[list[nn.Parameter]]:
    adapted = {
        name: _Adapted(layer).to(layer.weight.device)
        for name, layer in network.named_modules()
        if stage.tune == "adapters" and isinstance(layer, nn.Linear) and name.startswith("backbone.")
    }
    for name, layer in adapted.items():
        network.set_submodule(name, layer)
    for name, parameter in network.named_parameters():
        parameter.requires_grad_(_is_tuned(name, stage))
    yield [parameter for parameter in network.parameters() if parameter.requires_grad]
    for name, layer in adapted.items():
        network.set_submodule(name, layer.folded())
