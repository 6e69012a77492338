"""Verdicts, evidence and findings in plain words, the same in the window, on the command line and in the report."""

from framewitness.declaration import Analyzer
from framewitness.fusion.verdict import LEANS_AT, has_skill
from framewitness.modalities import modalities, questions
from framewitness.present.answers import answers, flagged_segments
from framewitness.present.figures import signed, strength, time_span, timecode, times_likelier
from framewitness.records import Analysis, Calibration, Evidence, Finding, Options, Outcome, Settings, Verdict

TITLES = {
    Outcome.SIGNS: "Signs of manipulation",
    Outcome.NO_SIGNS: "No signs found",
    Outcome.INCONCLUSIVE: "Inconclusive",
    Outcome.NOT_ASSESSED: "Could not assess",
}
MEANINGS = {
    Outcome.SIGNS: "This is statistical evidence, not proof. Unaltered video is sometimes flagged, and the ratio is "
    "not the probability that the video is fake. Check the video's source and context before publishing.",
    Outcome.NO_SIGNS: "This does not show that the video is authentic. Some manipulations leave no trace that these "
    "methods find.",
    Outcome.INCONCLUSIVE: "This is neither an accusation nor a clearance.",
    Outcome.NOT_ASSESSED: "Nothing was judged, so this says nothing for or against the video.",
}
_BLIND_SPOTS = {"the voice": "voice", "recutting": None, "context": None, "scenes without a face": "scene"}
"""What a reader might take a verdict to cover, each with the question that would examine it."""
_NOTICEABLE_ALLOWANCE = 0.1
"""log10 LR. A smaller gap between a stretch and its verdict needs no explaining."""
ABOUT_FINDINGS = "A finding is a fact that was seen in the file. It has no likelihood ratio and is not counted in one."
WEIGHTS_TERMS = (
    "The detectors were trained on public research data (FaceForensics++, UADFV, DFDC and others), whose terms allow "
    "research and non-commercial use only. The weights inherit those terms."
)


def not_examined(analysis: Analysis | None = None) -> str:
    """What lies outside the questions of an analysis, or of this release."""
    *first, last = (what for what, question in _BLIND_SPOTS.items() if question not in questions(analysis))
    return f"Not examined: {', '.join(first)}, and {last}."


NOT_EXAMINED = not_examined()


def as_sentence(clause: str) -> str:
    return f"{clause[:1].upper()}{clause[1:].removesuffix('.')}."


def plural(kind: str) -> str:
    """Of what a question calls its subjects."""
    return "people" if kind == "person" else f"{kind}es" if kind.endswith(("s", "ch", "sh", "x")) else f"{kind}s"


def figure(verdict: Verdict) -> str:
    """Such as "log10 LR +1.20", or nothing where there is no ratio."""
    if verdict.log10_lr is None:
        return ""
    return f"log10 LR {signed(verdict.log10_lr)}{'' if verdict.calibrated else ', uncalibrated'}"


def brief(verdict: Verdict) -> str:
    """The outcome and its figure."""
    if verdict.log10_lr is None:
        return TITLES[verdict.outcome]
    return f"{TITLES[verdict.outcome]} ({figure(verdict)})"


def brief_with_reason(verdict: Verdict) -> str:
    """The outcome, with its figure or else the reason why there is none."""
    return brief(verdict) + (f": {verdict.reason}" if verdict.reason else "")


def explanation(verdict: Verdict, analysis: Analysis | None = None) -> str:
    """What the ratio means, or why there is none. `analysis` is needed for a question that this release lacks."""
    if verdict.log10_lr is None:
        return as_sentence(verdict.reason or "nothing could be measured")
    question = questions(analysis)[verdict.question]
    measured = f"The measurements of {question.about}"
    if len(verdict.subjects) > 1:
        measured += f" of {question.kind.capitalize()} {verdict.subject}"
    if abs(verdict.log10_lr) < LEANS_AT:
        return f"{measured} give no useful support either way."
    likelier, other = (question.suspect, question.innocent)[:: 1 if verdict.log10_lr > 0 else -1]
    text = (
        f"{measured} are about {times_likelier(verdict.log10_lr)} times likelier for {likelier} than for {other}: "
        f"{strength(verdict.log10_lr)} support"
    )
    if verdict.withheld:
        return f"{text}. That is no clearance, because {'; and '.join(verdict.withheld)}."
    return f"{text}, too little to conclude from." if verdict.outcome == Outcome.INCONCLUSIVE else f"{text}."


def finding_title(finding: Finding) -> str:
    return finding.kind.replace("_", " ").capitalize()


def finding_time(finding: Finding, analysis: Analysis) -> str:
    whole = finding.start <= 0 and finding.end >= analysis.source.duration
    return "whole file" if whole else time_span(finding.start, finding.end)


def finding_text(finding: Finding) -> str:
    """What was seen, and how it can come about innocently."""
    causes = f" Innocent causes: {'; '.join(finding.innocent_causes)}." if finding.innocent_causes else ""
    return finding.text + causes


def finding_line(finding: Finding, analysis: Analysis) -> str:
    return f"{finding_title(finding)} ({finding_time(finding, analysis)}): {finding_text(finding)}"


def credentials_line(analysis: Analysis) -> str:
    """What to say of Content Credentials beside the verdict: nothing if there are none, or a finding says it."""
    provenance = analysis.provenance
    said = any(provenance.summary in finding.text for finding in analysis.findings)
    return "" if said or provenance.status == "absent" else provenance.summary


def model_caveats(options: Options) -> list[str]:
    notes = {
        "Shown but not counted, because not calibrated: {}.": options.uncalibrated,
        "The authors of {} say that their weights are not for forensic use.": options.not_forensic,
    }
    return [note.format(", ".join(models)) for note, models in notes.items() if models]


def caveats(analysis: Analysis, verdict: Verdict) -> list[str]:
    """What a reader must know about this headline verdict on this file."""
    notes = _scope_caveats(analysis)
    if verdict.outcome != Outcome.SIGNS:
        notes += [
            f"Look at {subject.label} from {timecode(segment.start)} to {timecode(segment.end)}: that stretch is "
            "flagged, though not strongly enough to conclude from."
            for subject, segment in flagged_segments(analysis, verdict)[:1]
        ]
    if verdict.outcome == Outcome.SIGNS and not _flagged_throughout(analysis, verdict):
        notes.append("The flagged times are where the evidence is strongest. The manipulation may go on beyond them.")
    for answer in answers(analysis, verdict).values():
        notes += _allowance(answer) + _evidence_caveats(analysis, answer)
    if verdict.outcome == Outcome.NO_SIGNS:
        notes.append(not_examined(analysis))
    return list(dict.fromkeys(notes))


def _flagged_throughout(analysis: Analysis, verdict: Verdict) -> bool:
    """Whether one segment spans all of the subject that the verdict rests on."""
    if (subject := analysis.subject(verdict.question, verdict.subject)) is None:
        return True
    first, last = analysis.times_of(subject)[[0, -1]]
    own = (each for each in verdict.segments if each.subject == verdict.subject)
    return any(each.start <= first and each.end >= last for each in own)


def _allowance(answer: Verdict) -> list[str]:
    """Why a verdict is lower than the stretch that it rests on."""
    own = max((each.log10_lr for each in answer.segments if each.subject == answer.subject), default=0.0)
    if answer.log10_lr is None or own <= 0 or own - answer.log10_lr < _NOTICEABLE_ALLOWANCE:
        return []
    return [
        f"The flagged stretch alone has a log10 LR of {signed(own)}. The verdict is lower, because the rest of the "
        "file gave further chances of a false alarm."
    ]


def _scope_caveats(analysis: Analysis) -> list[str]:
    """Where the analysis covers less than the whole file, or differs from a default one."""
    notes, options = [], analysis.options
    if not analysis.complete:
        notes.append(f"Provisional: the analysis has reached frame {analysis.reached:,} of {len(analysis.times):,}.")
    if analysis.damage:
        notes.append(analysis.damage)
    if options.span:
        notes.append(f"Only frames {options.span[0]} to {options.span[1]} were analysed, at the analyst's choice.")
    if options.region:
        notes.append("Only part of the picture was analysed, at the analyst's choice.")
    if options.depth == "quick":
        notes.append("A quick analysis samples the video and can miss a short manipulated stretch.")
    notes += [as_sentence(omission.reason) for omission in analysis.omissions]
    notes += model_caveats(options)
    if options.seeds or analysis.regroupings:
        notes.append("The analyst corrected the face tracks.")
    return notes


def _evidence_caveats(analysis: Analysis, answer: Verdict) -> list[str]:
    """Those that the analyzers declare, for the subject that an answer rests on, and the subjects it leaves out."""
    subject = analysis.subject(answer.question, answer.subject)
    if subject is None:
        return []
    notes = [
        caveat.text
        for name, modality in modalities(analysis, answer.question).items()
        for caveat in modality.caveats
        if caveat.applies(subject.evidence_of(name).features)
    ]
    skipped = sum(each.log10_lr is None for each in answer.subjects.values())
    if skipped and answer.log10_lr is not None:
        notes.append(f"{skipped} of the {len(answer.subjects)} {plural(subject.kind)} could not be assessed.")
    return notes


def evidence_text(modality: Analyzer, evidence: Evidence) -> str:
    """What a modality measured of one subject or why it could not, followed by its own figures."""
    said = evidence.remark if evidence.measured else as_sentence(f"not assessed: {evidence.reason}")
    return f"{said} {modality.figures(evidence.features)}".strip()


def trust(calibration: Calibration | None, modality: str) -> str:
    """How far a modality can be relied on, as measured."""
    if calibration is None or (auc := calibration.skill_of(modality).auc) is None:
        return "No weight: too few clips to calibrate it."
    if not has_skill(calibration, modality):
        return f"No weight: no reliable skill (AUC {auc:.2f})."
    return f"Ranks a fake above a real clip {auc:.0%} of the time."


def model_label(analysis: Analysis, model: str) -> str:
    return f"{model} (not for forensic use)" if model in analysis.options.not_forensic else model


def choices(settings: Settings, analysis: Analysis | None = None) -> list[str]:
    """How the analyst's verdict differs from the default one."""
    titles = {name: modality.title for name, modality in modalities(analysis).items()}
    return [
        *(f"{titles.get(name, name)} switched off" for name in settings.off),
        *(f"{titles.get(name, name)} weighted ×{weight:g}" for name, weight in settings.weights.items()),
        *(f"Person {person} excluded" for person in settings.excluded),
    ]
