"""List, install and remove the weights that do not ship with the program: published detectors, RAFT and backbones."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from safetensors import SafetensorError, safe_open

from framewitness.errors import ErrorCode, FramewitnessError, printable
from framewitness.models import hub
from framewitness.models.excerpt import Excerpt, Progress, file_reader, tensor_excerpt, write_excerpt
from framewitness.models.hub import BACKBONES, HUB_FILE, BackboneRecord
from framewitness.models.published import RAFT, RAFT_FILE, RAFT_URL
from framewitness.models.record import Checkpoint
from framewitness.models.registry import (
    DETECTORS,
    MODELS,
    OPTIONAL,
    detector,
    expand_presets,
    installable_names,
    weights_of,
)
from framewitness.storage import replacing_internal, sha256_of

_PUBLISHED_FILES = {RAFT_FILE.lower(): RAFT} | {
    record.checkpoint.file: record.name for record in OPTIONAL.values() if record.checkpoint
}


class Entry(NamedTuple):
    """One row of the list of models."""

    name: str
    description: str
    installed: bool
    origin: str
    """Where the weights came from, or could."""
    not_forensic: bool = False
    """The authors of these weights say that they are not for forensic use."""
    download_bytes: int = 0
    """The size of the download, or 0 if only the server knows it."""

    @property
    def terms(self) -> str:
        return f"{self.origin}; not for forensic use, say its authors" if self.not_forensic else self.origin


def entry(name: str) -> Entry:
    if record := BACKBONES.get(name):
        origin = f"huggingface.co/{record.repository}"
        return Entry(name, record.description, hub.is_installed(name), origin, download_bytes=record.size)
    description = "Optical flow, for r3d18-raft" if name == RAFT else MODELS[name].description
    if name in DETECTORS:
        return Entry(name, description, True, "comes with the program")
    if weights_of(name).is_file():
        metadata = _metadata(weights_of(name))
        return Entry(name, description, True, metadata.get("origin", ""), metadata.get("not_forensic") == "true")
    if source := _checkpoint(name):
        return Entry(name, description, False, f"huggingface.co/{source.repository}", not_forensic=True)
    return Entry(name, description, False, urlsplit(RAFT_URL).netloc if name == RAFT else "to be trained")


def entries() -> list[Entry]:
    return [entry(name) for name in (*DETECTORS, *installable_names())]


def downloadable(name: str) -> bool:
    return name == RAFT or name in BACKBONES or _checkpoint(name) is not None


def optional(names: tuple[str, ...]) -> list[str]:
    """The models that the names and presets stand for. Raises if one is unknown or ships with the program."""
    found = [name if name in installable_names() else detector(name).name for name in expand_presets(names)]
    if shipped := [name for name in found if name in DETECTORS or hub.is_bundled(name)]:
        raise FramewitnessError(
            f"{shipped[0]} comes with the program, and cannot be added or removed.", ErrorCode.INVALID_ARGUMENT
        )
    return found


def missing_backbones(names: Iterable[str]) -> list[str]:
    """Those of the named backbones that are absent or damaged. This reads each installed one in full."""
    return [
        name
        for name in names
        if not hub.is_bundled(name)
        and not (hub.is_installed(name) and sha256_of(weights_of(name)) == BACKBONES[name].sha256)
    ]


def model_in(file: Path) -> str | None:
    """The model whose weights `file` holds: by what we noted in it, by its published name, or by its tensors."""
    name = _metadata(file).get("model") or _PUBLISHED_FILES.get(file.name.lower())
    if name is None and file.suffix.lower() == ".safetensors":
        name = next((record.name for record in BACKBONES.values() if _backbone_in(file, record)), None)
    return name if name in installable_names() else None


def files_in(path: Path, names: Sequence[str] = ()) -> dict[str, Path]:
    """The models in a file, in a folder, or in the copies of hub repositories that a folder holds.

    With `names`, exactly those. One file may be named as one model, whatever it is called.
    """
    if len(names) == 1 and not path.is_dir():
        return {names[0]: path}
    found: dict[str, Path] = {}
    for file in sorted([*path.iterdir(), *path.glob(f"*/{HUB_FILE}")]) if path.is_dir() else [path]:
        if file.is_file() and (name := model_in(file)) and found.setdefault(name, file) != file:
            raise FramewitnessError(
                f"{path} holds two files for {name}; name the one to install.", ErrorCode.INVALID_ARGUMENT
            )
    if missing := [name for name in names if name not in found] or ([] if found else ["any known model"]):
        raise FramewitnessError(
            f"Found nothing for {missing[0]} in {path}; name the model and its file.", ErrorCode.NOT_FOUND
        )
    return {name: found[name] for name in names or found}


def install(name: str, path: Path, origin: str | None = None) -> None:
    """Check that the file holds the named model, and keep a copy that holds nothing but the tensors that we run."""
    if name in BACKBONES:
        _install_backbone(BACKBONES[name], path)
    else:
        _install_checkpoint(name, path, origin or printable(path.name))


def download(name: str, progress: Progress) -> None:
    """Fetch the weights that a model's authors publish, and install them. A failure leaves installed ones alone."""
    from framewitness.models.download import fetch_backbone, fetch_checkpoint, fetch_raft

    if name in BACKBONES:
        path, origin = fetch_backbone(BACKBONES[name], progress), None
    elif name == RAFT:
        path, origin = fetch_raft(progress), RAFT_URL
    elif source := _checkpoint(name):
        path, commit = fetch_checkpoint(name, source, progress)
        origin = f"huggingface.co/{source.repository} at {commit[:12]}"
    else:
        raise FramewitnessError(
            f"No weights are published for {name}; make them with `framewitness train {name}`.", ErrorCode.MISSING_MODEL
        )
    install(name, path, origin)
    path.unlink()


def remove(name: str) -> None:
    if not weights_of(name).is_file():
        raise FramewitnessError(f"{name} is not installed.", ErrorCode.MISSING_MODEL)
    weights_of(name).unlink()


def _checkpoint(name: str) -> Checkpoint | None:
    return OPTIONAL[name].checkpoint if name in OPTIONAL else None


def _metadata(path: Path) -> dict[str, str]:
    """What `train` or `install` noted in a safetensors file."""
    if path.suffix.lower() != ".safetensors":
        return {}
    try:
        with safe_open(path, "numpy") as file:
            return file.metadata() or {}
    except SafetensorError:
        return {}


def _backbone_in(path: Path, record: BackboneRecord) -> Excerpt | None:
    """Where the backbone's tensors lie in the file, if it lists them at the right sizes."""
    try:
        excerpt = tensor_excerpt(file_reader(path), record.keeps, record.name)
    except ValueError:
        return None
    whole = all(span.stop <= path.stat().st_size for span in excerpt.spans)
    return excerpt if whole and excerpt.size == record.size else None


def _install_backbone(record: BackboneRecord, path: Path) -> None:
    with replacing_internal(record.path) as draft:
        if excerpt := _backbone_in(path, record):
            write_excerpt(excerpt, file_reader(path), draft)
        if sha256_of(draft) != record.sha256:
            raise FramewitnessError(
                f"{path} is not an intact copy of {HUB_FILE} from {record.repository} at {record.revision[:12]}.",
                ErrorCode.INVALID_MODEL,
            )


def _install_checkpoint(name: str, path: Path, origin: str) -> None:
    import torch
    from safetensors.torch import save

    from framewitness.models.checkpoints import match_tensors, read_checkpoint
    from framewitness.models.installed import untrained

    source, metadata = _checkpoint(name), _metadata(path)
    if metadata.get("model", name) != name:
        raise FramewitnessError(f"{path} was trained as {metadata['model']}, not as {name}.", ErrorCode.INVALID_MODEL)
    found = read_checkpoint(path, source.key if source else None)
    from_authors = source is not None and "model" not in metadata
    try:
        by_name = source.named if source and from_authors else True
        state = match_tensors(found, untrained(name).state_dict(), by_name)
    except ValueError as error:
        raise FramewitnessError(f"{path} does not fit {name}: {error}.", ErrorCode.INVALID_MODEL) from error
    classifier = [value for key, value in state.items() if key.startswith("head.") and value.ndim == 2]
    if any(not torch.count_nonzero(value) for value in classifier):
        raise FramewitnessError(f"{path} has not been trained: its classifier is all zeros.", ErrorCode.INVALID_MODEL)
    noted = {"model": name, "origin": origin, "not_forensic": json.dumps(from_authors)}
    tensors = {key: value.clone(memory_format=torch.contiguous_format) for key, value in state.items()}
    with replacing_internal(weights_of(name)) as draft:
        draft.write_bytes(save(tensors, {key: metadata.get(key, value) for key, value in noted.items()}))
