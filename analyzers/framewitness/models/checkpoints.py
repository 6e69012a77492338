"""Read someone else's checkpoint without running any code in it, and match its tensors to a network's."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors.torch import load_file

from framewitness.errors import ErrorCode, FramewitnessError

State = Mapping[str, torch.Tensor]


def read_checkpoint(path: Path, key: str | None) -> State:
    """The tensors of a safetensors or torch file. A torch file may hold them under `key`."""
    try:
        if path.suffix.lower() == ".safetensors":
            content = load_file(path)
        else:
            content = torch.load(path, map_location="cpu", weights_only=True)
    except OSError:
        raise
    except Exception as error:
        raise FramewitnessError(
            f"{path} is damaged, or holds more than weights and cannot be read safely.", ErrorCode.INVALID_MODEL
        ) from error
    state = content.get(key or "", content) if isinstance(content, dict) else None
    if not (isinstance(state, dict) and state and all(isinstance(value, torch.Tensor) for value in state.values())):
        raise FramewitnessError(f"{path} holds no weights{f' under {key!r}' if key else ''}.", ErrorCode.INVALID_MODEL)
    if not all(value.isfinite().all() for value in state.values()):
        raise FramewitnessError(f"{path} holds weights that are not finite numbers.", ErrorCode.INVALID_MODEL)
    return {str(name).removeprefix("module."): value for name, value in state.items()}


def match_tensors(found: State, wanted: State, by_name: bool) -> State:
    """`found` under the names of `wanted`. Raises ValueError with the reason if they do not pair off exactly.

    Unless `by_name`, tensors with other names are paired by kind and shape: in order if the whole order agrees, and
    otherwise only where no two could be mistaken for each other.
    """

    def signatures(state: State, names: list[str]) -> list[tuple[str, tuple[int, ...]]]:
        kinds = (name.rpartition(".")[2] for name in names)
        known = "weight", "bias", "running_"
        return [(k if k.startswith(known) else "", tuple(state[n].shape)) for k, n in zip(kinds, names, strict=True)]

    pairs = {name: name for name in wanted if name in found and found[name].shape == wanted[name].shape}
    ours, theirs = ([name for name in state if name not in pairs] for state in (wanted, found))
    if by_name and (ours or theirs):
        raise ValueError(f"{ours[0]} is missing or has another shape" if ours else f"{theirs[0]} is left over")
    our_signatures, their_signatures = signatures(wanted, ours), signatures(found, theirs)
    if Counter(our_signatures) != Counter(their_signatures):
        sizes = [sum(tensor.numel() for tensor in state.values()) for state in (found, wanted)]
        raise ValueError("its tensors have other shapes ({:,} numbers in all, against {:,})".format(*sizes))
    if our_signatures != their_signatures:
        if len(set(our_signatures)) < len(our_signatures):
            raise ValueError("its tensors come in another order, and several have one shape, so the match is ambiguous")
        theirs = [theirs[their_signatures.index(signature)] for signature in our_signatures]
    return {name: found[other] for name, other in (pairs | dict(zip(ours, theirs, strict=True))).items()}
