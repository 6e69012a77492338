"""When "no signs found" may be said. A low ratio on what was examined says nothing about what was not."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from framewitness.fusion.subject import row_seconds
from framewitness.records import Analysis, Outcome, Person, Subject, Verdict

RECOGNISABLE_SIZE = 24
"""Pixels along a face's longer side. A smaller face is a speck that a viewer cannot put a name to."""
NOTICEABLE_SECONDS = 1.0
"""A subject that is there for less has passed before it can be seen to say or do anything."""


def is_prominent(analysis: Analysis, subject: Subject) -> bool:
    """Whether a viewer would notice the subject, so that it is worth faking. In a picture, time does not count."""
    recognisable = subject.track.sizes >= RECOGNISABLE_SIZE if isinstance(subject, Person) else True
    rows = np.broadcast_to(recognisable, analysis.times_of(subject).shape).sum()
    if isinstance(subject, Person) and rows >= len(analysis.times) / 2:
        return True
    return bool(round(rows * row_seconds(analysis, subject), 3) >= NOTICEABLE_SECONDS)


def unassessed_subjects(analysis: Analysis, verdict: Verdict) -> list[str]:
    """A clause that names the prominent subjects on which a question's verdict has no ratio, if there are any."""
    labels = [
        subject.label
        for subject in analysis.subjects(verdict.question)
        if subject.id in verdict.subjects
        and verdict.subjects[subject.id].log10_lr is None
        and is_prominent(analysis, subject)
    ]
    names = " and ".join(labels) if len(labels) <= 2 else f"{labels[0]} and {len(labels) - 1} others"
    return [f"{names} could not be assessed"] if labels else []


def withhold(verdict: Verdict, reasons: Iterable[str]) -> Verdict:
    """Turn "no signs found" into "inconclusive" if there is any reason to. The ratio stays as it is."""
    withheld = tuple(dict.fromkeys([*verdict.withheld, *reasons]))
    if withheld and (verdict.outcome == Outcome.NO_SIGNS or verdict.withheld):
        return replace(verdict, outcome=Outcome.INCONCLUSIVE, withheld=withheld)
    return verdict
