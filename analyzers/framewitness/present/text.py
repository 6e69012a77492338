"""A case as the lines that the `analyze` command prints."""

from framewitness.case.state import State
from framewitness.modalities import modalities, questions
from framewitness.present import wording
from framewitness.present.answers import answers, flagged_segments, verdict_on
from framewitness.present.figures import signed, time_span
from framewitness.records import Analysis, Settings, Verdict


def verdict_text(state: State, name: str) -> str:
    """The headline under the file's `name`, then findings and caveats, then the evidence question by question."""
    analysis, verdict = state.analysis, state.verdict
    lines = [wording.explanation(verdict, analysis)]
    lines += [f"Finding. {wording.finding_line(finding, analysis)}" for finding in analysis.findings]
    lines += [*wording.caveats(analysis, verdict), *state.history_notes]
    if state.settings != Settings():
        lines.append(f"With the default settings: {wording.brief(state.default_verdict)}")
    lines.append(wording.credentials_line(analysis))
    answered = answers(analysis, verdict)
    for question, answer in answered.items():
        if len(answered) > 1:
            lines.append(f"{questions(analysis)[question].title}: {wording.brief_with_reason(answer)}")
        lines += _evidence_lines(analysis, answer)
    lines += [
        f"Flagged: {subject.label}, {time_span(segment.start, segment.end)}"
        for subject, segment in flagged_segments(analysis, verdict)
    ]
    return "\n  ".join([f"{name}: {wording.brief(verdict)}", *filter(None, lines)])


def _evidence_lines(analysis: Analysis, answer: Verdict) -> list[str]:
    """What each modality adds for the subject that the answer rests on, and then every subject's verdict."""
    lines = []
    if leader := analysis.subject(answer.question, answer.subject):
        for name in modalities(analysis, answer.question):
            evidence = leader.evidence_of(name)
            if name in answer.contributions:
                said = f"{signed(answer.contributions[name])}  {evidence.remark}"
            else:
                said = "switched off" if evidence.measured else f"not assessed: {evidence.reason}"
            lines.append(f"{name:9} {said}")
    if len(subjects := analysis.subjects(answer.question)) > 1:
        lines += [f"{subject.label}: {wording.brief_with_reason(verdict_on(subject, answer))}" for subject in subjects]
    return lines
