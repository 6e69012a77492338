"""Find the parts of a headline verdict: each question's answer, each subject's verdict, and whom they rest on."""

import math

from framewitness.modalities import questions
from framewitness.records import Analysis, Outcome, Segment, Subject, Verdict


def answers(analysis: Analysis, headline: Verdict) -> dict[str, Verdict]:
    """The verdict on every question. A recorded headline has none for a question that was added after it was made."""
    recorded = headline.questions or {headline.question: headline}
    return {
        name: recorded.get(name)
        or Verdict(Outcome.NOT_ASSESSED, reason="it was not part of this analysis", question=name)
        for name in questions(analysis)
    }


def verdict_on(subject: Subject, answer: Verdict) -> Verdict:
    """A subject's own verdict, within the answer to its question."""
    excluded = Verdict(Outcome.NOT_ASSESSED, reason="excluded by the analyst", question=subject.question)
    return answer.subjects.get(subject.id, excluded)


def ranked_subjects(analysis: Analysis, answer: Verdict) -> list[Subject]:
    """The subjects of a question: the one that its answer rests on, then the others from most to least suspect."""

    def rank(subject: Subject) -> tuple[bool, float]:
        log10_lr = verdict_on(subject, answer).log10_lr
        return subject.id != answer.subject, math.inf if log10_lr is None else -log10_lr

    return sorted(analysis.subjects(answer.question), key=rank)


def flagged_segments(analysis: Analysis, headline: Verdict) -> list[tuple[Subject, Segment]]:
    """The flagged stretches of all the questions, most suspect first."""
    segments = [segment for answer in answers(analysis, headline).values() for segment in answer.segments]
    return [
        (subject, segment)
        for segment in sorted(segments, key=lambda each: -each.log10_lr)
        if (subject := analysis.subject(segment.question, segment.subject))
    ]
