"""What scores depend on, as hashes, so that a calibration or a cached result is never used for other scores."""

import hashlib
import inspect
import json
import sys
from collections.abc import Iterable
from types import ModuleType

from framewitness.declaration import Analyzer, Reads
from framewitness.evidence.face import assessment
from framewitness.faces import FACE_PIPELINE_VERSION
from framewitness.modalities import ANALYZERS, modalities
from framewitness.models.registry import chosen, weight_names
from framewitness.models.scorers import digest
from framewitness.records import FACE_QUESTION

_DETECTOR_SETTINGS = (
    "name", "size", "frames", "consecutive", "interpolated", "scale", "drop", "margin", "stretch", "every_frame",
    "vote_weight", "blur_bias",
)  # fmt: skip
"""The fields of a `ModelRecord` that shape its input or its part in the score."""


def model_digests(models: tuple[str, ...], question: str = FACE_QUESTION) -> dict[str, str]:
    """The SHA-256 of each weight file that a question's scores come from. `models` are the face detectors."""
    names = {name for analyzer in modalities(question=question).values() for name in analyzer.weights}
    if question == FACE_QUESTION:
        names |= {*assessment.SHARED_WEIGHTS, *(name for record in chosen(models) for name in weight_names(record))}
    return {name: digest(name) for name in sorted(names)}


def fingerprint(models: tuple[str, ...], analyzers: Iterable[str] | None = None) -> str:
    """A hash of all but the weights that shapes these analyzers' scores. By default they are the face's modalities.

    It covers each analyzer's revision, backbones and settings, and for those that read faces also the tracker, the
    quality steps and the crops of the detectors in `models`.
    """
    declared = [ANALYZERS[name] for name in sorted(analyzers or modalities(question=FACE_QUESTION))]
    parts: list[object] = [(each.name, each.revision, each.backbones, _settings(_module_of(each))) for each in declared]
    if any(each.reads == Reads.FACES for each in declared):
        detectors = [[getattr(record, name) for name in _DETECTOR_SETTINGS] for record in chosen(models)]
        parts += [FACE_PIPELINE_VERSION, _settings(assessment), detectors]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def _module_of(analyzer: Analyzer) -> ModuleType:
    return sys.modules[analyzer.load().__module__]


def _settings(root: ModuleType) -> list[str]:
    """The values of the numeric constants of a module, and of all the modules in `evidence` that it draws on.

    Names are left out, so that renaming a constant or moving it between those modules changes nothing.
    """
    modules = [root]
    for module in modules:
        for used in map(inspect.getmodule, vars(module).values()):
            if used and used.__name__.startswith("framewitness.evidence.") and used not in modules:
                modules.append(used)
    constants = {
        (name, json.dumps(value))
        for module in modules
        for name, value in vars(module).items()
        if name.isupper() and _is_numeric(value)
    }
    return sorted(value for _, value in constants)


def _is_numeric(value: object) -> bool:
    if isinstance(value, dict | tuple):
        return all(map(_is_numeric, value.values() if isinstance(value, dict) else value))
    return isinstance(value, int | float)
