"""Puts the results of the analyzers that read the file, its frames or its sound into an analysis."""

from collections.abc import Mapping
from dataclasses import replace

from framewitness.evidence.base import Results, StretchEvidence
from framewitness.modalities import ANALYZERS
from framewitness.pipeline.omissions import with_omitted_evidence
from framewitness.records import Analysis, Stretch


def with_results(analysis: Analysis, results: Mapping[str, Results]) -> Analysis:
    """`analysis` with what these analyzers found, by their names, added to what it holds."""
    stretches, findings, provenance = list(analysis.stretches), list(analysis.findings), analysis.provenance
    for name, found in results.items():
        stretches += [_as_stretch(name, each) for each in found.stretches]
        findings += [replace(finding, analyzer=name) for finding in found.findings]
        provenance = found.provenance or provenance
    return replace(
        analysis,
        people=tuple(with_omitted_evidence(person, analysis.omissions) for person in analysis.people),
        stretches=tuple(with_omitted_evidence(stretch, analysis.omissions) for stretch in _numbered(stretches)),
        findings=tuple(sorted(findings, key=lambda finding: (finding.start, finding.end))),
        provenance=provenance,
    )


def _as_stretch(analyzer: str, found: StretchEvidence) -> Stretch:
    question = ANALYZERS[analyzer].question
    assert question is not None, f"{analyzer} gives evidence, so its declaration needs a question"
    return Stretch(
        0, question.name, question.kind, found.times, found.end, {analyzer: found.evidence}, found.conditions
    )


def _numbered(stretches: list[Stretch]) -> list[Stretch]:
    """Numbered from 1 in order of time within each question, where those with the same rows become one."""
    by_question: dict[str, dict[tuple[bytes, float], Stretch]] = {}
    for stretch in sorted(stretches, key=lambda each: (each.times[0], each.end)):
        known, key = by_question.setdefault(stretch.question, {}), (stretch.times.tobytes(), stretch.end)
        same = known.get(key, replace(stretch, id=len(known) + 1))
        known[key] = replace(
            same, evidence=same.evidence | stretch.evidence, conditions=same.conditions | stretch.conditions
        )
    return [stretch for known in by_question.values() for stretch in known.values()]
