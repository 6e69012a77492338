"""Sum up a case for programs, in the shape that `summary_model` gives."""

from typing import Any

from framewitness.case.state import State
from framewitness.errors import printable
from framewitness.fusion.verdict import alone
from framewitness.modalities import modalities
from framewitness.present.answers import answers, verdict_on
from framewitness.present.summary_model import Summary
from framewitness.present.wording import caveats, explanation
from framewitness.records import Analysis, Evidence, Person, Subject, Verdict

Json = dict[str, Any]


def summary(state: State, path: str) -> Json:
    """What `analyze --json` prints. `path` is what to call the file."""
    return summarise(state, path).model_dump(mode="json", by_alias=True)


def summarise(state: State, path: str) -> Summary:
    analysis, source = state.analysis, state.analysis.source
    answered, by_default = answers(analysis, state.verdict), answers(analysis, state.default_verdict)
    leading: Json = {}
    for question, answer in answered.items():
        leader = analysis.subject(question, answer.subject or by_default[question].subject)
        leading |= _modalities(state, leader, answer)
    return Summary.model_validate(
        {
            "source": {**vars(source), "path": printable(path), "damage": analysis.damage},
            "depth": analysis.options.depth,
            "frames_scored": analysis.frames_scored,
            "verdict": _verdict(analysis, state.verdict),
            "default_verdict": _verdict(analysis, state.default_verdict),
            "questions": {question: _verdict(analysis, answer) for question, answer in answered.items()},
            "findings": [vars(finding) for finding in analysis.findings],
            "caveats": [*caveats(analysis, state.verdict), *state.history_notes],
            "modalities": leading,
            "people": [_subject(state, each, answered[each.question]) for each in analysis.people],
            "stretches": [_subject(state, each, answered[each.question]) for each in analysis.stretches],
            "provenance": analysis.provenance,
            "made_by": {
                "verdict": vars(state.origin),
                "default_verdict": vars(state.default_origin),
                "models": counted_models(analysis),
            },
        }
    )


def counted_models(analysis: Analysis) -> dict[str, str]:
    """The SHA-256 of each weight file that a calibration was fitted on, by model name."""
    return {name: digest for each in analysis.calibrations.values() for name, digest in each.models.items()}


def _verdict(analysis: Analysis, verdict: Verdict) -> Json:
    """Everything about a verdict. Each of the summary's models takes the keys that it has."""
    return {
        **vars(verdict),
        "person": verdict.person,
        "explanation": explanation(verdict, analysis),
        "segments": [vars(segment) for segment in verdict.segments],
    }


def _modalities(state: State, subject: Subject | None, verdict: Verdict) -> Json:
    """Each modality of the verdict's question, as it saw `subject`."""
    described = {}
    for name in modalities(state.analysis, verdict.question):
        evidence = subject.evidence_of(name) if subject else Evidence(reason=verdict.reason)
        described[name] = {
            "status": evidence.status,
            "log10_lr": alone(state.analysis, subject, name) if subject else None,
            "reason": evidence.reason,
            "enabled": name not in state.settings.off,
            "contribution": verdict.contributions.get(name),
            "features": evidence.features,
        }
    return described


def _subject(state: State, subject: Subject, answer: Verdict) -> Json:
    verdict = verdict_on(subject, answer)
    declared = {
        key: subject.evidence_of(name).features.get(feature)
        for name, modality in modalities(state.analysis, subject.question).items()
        for key, feature in modality.json_keys.items()
    }
    return {
        **declared,
        **_whereabouts(subject),
        "id": subject.id,
        "verdict": _verdict(state.analysis, verdict),
        "segments": [vars(segment) for segment in verdict.segments],
        "modalities": _modalities(state, subject, verdict),
    }


def _whereabouts(subject: Subject) -> Json:
    if not isinstance(subject, Person):
        return {"question": subject.question, "kind": subject.kind, "start": subject.times[0], "end": subject.end}
    frames = subject.track.frames.tolist()
    box = [round(value) for value in subject.track.boxes[len(frames) // 2].tolist()]
    return {"first_frame": frames[0], "last_frame": frames[-1], "frames": len(frames), "box": box}
