"""The JSON summary that programs rely on."""

from dataclasses import asdict
from typing import Any

from framewitness.case.state import State
from framewitness.errors import printable
from framewitness.fusion.verdict import alone
from framewitness.modalities import MODALITIES
from framewitness.present.wording import caveats, explanation
from framewitness.records import Outcome, Person, Verdict

SCHEMA = 1


def _round(value: float | None) -> float | None:
    return None if value is None else round(value, 4) + 0.0


def _verdict(verdict: Verdict) -> dict[str, Any]:
    return {
        "outcome": verdict.outcome.value,
        "log10_lr": _round(verdict.log10_lr),
        "reason": verdict.reason,
        "calibrated": verdict.calibrated,
        "person": verdict.person,
        "explanation": explanation(verdict),
    }


def _modalities(state: State, person: Person | None, verdict: Verdict) -> dict[str, Any]:
    described = {}
    for name in MODALITIES:
        evidence = person.evidence[name] if person else None
        described[name] = {
            "status": evidence.status if evidence else "not_assessed",
            "log10_lr": _round(alone(state.analysis, person, name)) if person else None,
            "reason": evidence.reason if evidence else verdict.reason,
            "enabled": name not in state.settings.off,
            "contribution": _round(verdict.contributions.get(name)),
            "features": {key: _round(value) for key, value in evidence.features.items()} if evidence else {},
        }
    return described


def _person(state: State, person: Person) -> dict[str, Any]:
    verdict = state.verdict.people.get(person.id) or Verdict(Outcome.NOT_ASSESSED, reason="excluded by the analyst")
    return {
        "id": person.id,
        "first_frame": int(person.track.frames[0]),
        "last_frame": int(person.track.frames[-1]),
        "frames": len(person.track.frames),
        "box": [round(float(value)) for value in person.track.boxes[len(person.track.frames) // 2]],
        "verdict": _verdict(verdict),
        "pulse_bpm": person.evidence["pulse"].features.get("bpm"),
        "sync_offset_ms": _round(person.evidence["sync"].features.get("offset_ms")),
        "segments": [
            {"start": _round(segment.start), "end": _round(segment.end), "log10_lr": _round(segment.log10_lr)}
            for segment in verdict.segments
        ],
        "modalities": _modalities(state, person, verdict),
    }


def summary(state: State, path: str) -> dict[str, Any]:
    analysis, verdict, source = state.analysis, state.verdict, state.analysis.source
    leader = analysis.person(verdict.person or state.default_verdict.person or 0)
    return {
        "schema": SCHEMA,
        "source": {
            "path": printable(path),
            "sha256": source.sha256,
            "frames": source.frames,
            "duration": source.duration,
            "width": source.width,
            "height": source.height,
            "damage": analysis.damage,
        },
        "depth": analysis.options.depth,
        "frames_scored": analysis.frames_scored,
        "verdict": _verdict(verdict),
        "default_verdict": _verdict(state.default_verdict),
        "caveats": caveats(analysis, verdict),
        "modalities": _modalities(state, leader, verdict),
        "people": [_person(state, person) for person in analysis.people],
        "provenance": asdict(analysis.provenance),
    }
