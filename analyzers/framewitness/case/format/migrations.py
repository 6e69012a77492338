"""Bring the document of an earlier format up to today's. No number is worked out again."""

from collections.abc import Callable
from typing import Any

import numpy as np

from framewitness.case.format.calibration import calibration_from_format_1

Document = dict[str, Any]
"""A manifest's `state` and `verdicts` and its `program`, with the arrays in place."""

_RULES = "1"
_THRESHOLDS = -0.5, 1.0
"""Format 1 named neither its rules nor its thresholds. Every release that wrote it used these."""
_HELPER_MODELS = {"drawn", "integrity", "likeness", "raft", "spectrum", "sync", "temporal"}
"""The weight files in a format-1 calibration that are not face detectors."""
_CONDITIONS = "integrity", "intact", "sharpness", "detail", "frozen", "drawn"
"""Series that format 1 kept under the spatial modality, though they describe the face for all of them."""
_DETECTOR_SERIES = "logit.", "heat.", "lane."
_WIDEST_HEAT_SCALE = 1.3
"""The crop, in face sizes, to assume for a face that has heat maps and no score, for which none was stored."""


def _vote_weight(model: str, release: str) -> float:
    """Format 1 left each detector's weight in the mean to the release. All but keen's were 1."""
    return (4.0 if release == "0.1.0" else 2.0) if model == "keen" else 1.0


def _detectors(spatial: Document, options: Document, release: str) -> Document:
    series, features = spatial["series"], spatial["features"]
    return {
        model: {
            "logits": series[f"logit.{model}"],
            "heat": series[f"heat.{model}"],
            "heat_scale": features.get(f"heat_scale.{model}", features.get("heat_scale", _WIDEST_HEAT_SCALE)),
            "heat_drop": features.get(f"heat_drop.{model}", features.get("heat_drop", 0.0)),
            "lane": series.get(f"lane.{model}"),
            "score": features.get(f"score.{model}"),
            "vote_weight": _vote_weight(model, release) if model in options["models"] else 0.0,
        }
        for model in (*options["models"], *options.get("uncalibrated", ()))
        if f"logit.{model}" in series
    }


def _person(old: Document, options: Document, release: str) -> Document:
    track, evidence = old["track"], old["evidence"]
    spatial, temporal = evidence["spatial"], evidence["temporal"]
    series = spatial["series"].items()
    rest = {key: values for key, values in series if key not in _CONDITIONS and not key.startswith(_DETECTOR_SERIES)}
    renamed = {"nonrigid_motion" if key == "life" else key: values for key, values in temporal["series"].items()}
    return {
        "id": old["id"],
        "question": "face",
        "kind": "person",
        "portrait": old["portrait"],
        "track": {
            **{key: track[key] for key in ("frames", "boxes", "landmarks")},
            "quality": track["unfit"],
            "tracklets": track["pieces"],
            "rolls": np.zeros(len(track["frames"]), np.float32),
        },
        "conditions": {key: values for key, values in series if key in _CONDITIONS},
        "evidence": {
            **evidence,
            "spatial": {**spatial, "series": rest, "detectors": _detectors(spatial, options, release)},
            "temporal": {**temporal, "series": renamed},
        },
    }


def _provenance(old: Document) -> Document:
    """Format 1's releases checked no signer or time, and said "altered" of any check that failed."""
    claims = {"Signed by": "Claimed signer (not confirmed)", "Signed at": "Claimed time (not confirmed)"}
    new = {**old, "details": {claims.get(name, name): text for name, text in old["details"].items()}}
    if old["status"] == "altered" and "mismatch" not in old["details"].get("Checks failed", ""):
        declaration = "The file declares that it was made with generative AI. " if old["declares_ai"] else ""
        new["status"] = "unreadable"
        new["summary"] = f"{declaration}Content Credentials could not be confirmed: a check other than a hash failed."
    return new


def _analysis(old: Document) -> Document:
    # Empty models meant "the default ones". The calibration says which those were.
    options = {**old["options"], "models": sorted(old["calibration"]["models"].keys() - _HELPER_MODELS)}
    return {
        **{key: value for key, value in old.items() if key not in ("people", "calibration")},
        "options": options,
        "provenance": _provenance(old["provenance"]),
        "subjects": [_person(person, options, old["program"]) for person in old["people"]],
        "calibrations": {"face": calibration_from_format_1(old["calibration"])},
    }


def _verdict(old: Document) -> Document:
    times = "start", "end", "first", "last", "log10_lr"
    return {
        **{key: old[key] for key in ("outcome", "log10_lr", "reason", "calibrated", "contributions")},
        "question": "face",
        "subject": old["person"],
        "segments": [
            {"subject": segment["person"], "question": "face", **{key: segment[key] for key in times}}
            for segment in old["segments"]
        ],
        "subjects": {person: _verdict(verdict) for person, verdict in old["people"].items()},
    }


def _from_format_1(old: Document) -> Document:
    made_by = {"release": old["program"], "rules": _RULES, "thresholds": _THRESHOLDS}
    faces = {name: _verdict(old["verdicts"][name]) for name in ("default", "analyst")}
    return {
        "state": {**old["state"], "analysis": _analysis(old["state"]["analysis"])},
        "verdicts": {name: {**face, "questions": {"face": face}, "made_by": made_by} for name, face in faces.items()},
    }


MIGRATIONS: dict[int, Callable[[Document], Document]] = {1: _from_format_1}
"""By format number, the step that gives the next format."""
