"""The verdict on each question and the headline: a pure function of the evidence and the analyst's settings."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from framewitness.declaration import Question
from framewitness.fusion.clearance import unassessed_subjects, withhold
from framewitness.fusion.ratios import DEFAULTS, frame_lrs, has_skill
from framewitness.fusion.stretches import among_others
from framewitness.fusion.subject import (
    LEANS_AT,
    NO_SIGNS_AT,
    SIGNS_AT,
    alone,
    assess,
    outcome_of,
    subject_verdict,
    unassessed,
)
from framewitness.modalities import modalities, questions
from framewitness.records import Analysis, Outcome, Person, Segment, Settings, Subject, Verdict

__all__ = [
    "DEFAULTS",
    "LEANS_AT",
    "NO_SIGNS_AT",
    "RULES",
    "SIGNS_AT",
    "alone",
    "frame_lrs",
    "has_skill",
    "judge",
    "only",
    "outcome_of",
]

RULES = "2"
"""Names the rules in this package. A case records it, so change it whenever the same evidence gets another verdict."""


def judge(analysis: Analysis, settings: Settings = DEFAULTS) -> Verdict:
    """The headline: the most suspect question's verdict, with every question's own under `questions`.

    It is "no signs found" only if every question that applies says so, nothing was left out, and there is no finding.
    """
    answers = {name: _answer(analysis, question, settings) for name, question in questions(analysis).items()}
    # Where no question has a ratio, one that had something to judge gives the more telling reason.
    leader = max(answers.values(), key=lambda answer: (_suspicion(answer), bool(answer.subjects)))
    obstacles = _omitted(analysis, "", settings)
    for answer in answers.values():
        obstacles += _left_out(analysis, answer, settings)
    if analysis.findings:
        obstacles.append("there are findings to read beside the verdict")
    return replace(withhold(leader, obstacles), questions=answers)


def only(modality: str, analysis: Analysis | None = None) -> Settings:
    """The settings that switch off every modality but one."""
    return Settings(off=tuple(name for name in modalities(analysis) if name != modality))


def _answer(analysis: Analysis, question: Question, settings: Settings) -> Verdict:
    """One question's verdict, which follows its most suspect subject."""
    subjects = analysis.subjects(question.name)
    counted = [each for each in subjects if not (isinstance(each, Person) and each.id in settings.excluded)]
    if not counted:
        reason = "every person is excluded" if subjects else _why_no_subject(analysis, question)
        return Verdict(Outcome.NOT_ASSESSED, reason=reason, question=question.name)
    verdicts = _subject_verdicts(analysis, counted, settings)
    segments = _ranked(analysis, (segment for verdict in verdicts.values() for segment in verdict.segments))
    verdicts = {key: replace(each, segments=_ranked(analysis, each.segments)) for key, each in verdicts.items()}
    worst = segments[0].subject if segments else None
    leader = max(
        counted, key=lambda each: (_suspicion(verdicts[each.id]), each.id == worst, len(analysis.times_of(each)))
    )
    answer = replace(verdicts[leader.id], segments=segments, subjects=verdicts)
    return withhold(answer, _left_out(analysis, answer, settings))


def _subject_verdicts(analysis: Analysis, subjects: list[Subject], settings: Settings) -> dict[int, Verdict]:
    """The verdict on each of one question's subjects, allowing for the others."""
    verdicts = {subject.id: unassessed(subject, settings) for subject in subjects}
    if assessed := {each: found for each in subjects if (found := assess(analysis, each, settings))}:
        own, seconds = np.transpose([(each.log10_lr, each.seconds.sum()) for each in assessed.values()])
        log10_lrs = among_others(own, seconds, analysis.calibrations[subjects[0].question].time_model.price)
        for (subject, assessment), log10_lr in zip(assessed.items(), log10_lrs.tolist(), strict=True):
            verdicts[subject.id] = subject_verdict(analysis, subject, settings, assessment, log10_lr)
    return verdicts


def _suspicion(verdict: Verdict) -> float:
    return -math.inf if verdict.log10_lr is None else verdict.log10_lr


def _ranked(analysis: Analysis, segments: Iterable[Segment]) -> tuple[Segment, ...]:
    """Most suspect first. They are capped only after ranking, so that the order survives."""
    ranked = sorted(segments, key=lambda segment: -segment.log10_lr)
    return tuple(
        replace(each, log10_lr=min(each.log10_lr, analysis.calibrations[each.question].cap)) for each in ranked
    )


def _omitted(analysis: Analysis, question: str, settings: Settings) -> list[str]:
    """An analyzer that the analyst switched off is not missed."""
    return [
        each.reason for each in analysis.omissions if each.question == question and each.analyzer not in settings.off
    ]


def _left_out(analysis: Analysis, answer: Verdict, settings: Settings) -> list[str]:
    """Clauses for all that a question should have examined and did not."""
    switched_off = modalities(analysis, answer.question).keys() <= set(settings.off)
    unassessed = [] if switched_off else unassessed_subjects(analysis, answer)
    return unassessed + _omitted(analysis, answer.question, settings)


def _why_no_subject(analysis: Analysis, question: Question) -> str:
    if omitted := _omitted(analysis, question.name, DEFAULTS):
        return omitted[0]
    if question.name not in analysis.calibrations:
        return "this analysis has no calibration for it"
    return question.absent if analysis.complete else f"so far, {question.absent}"
