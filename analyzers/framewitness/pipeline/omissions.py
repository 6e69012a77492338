"""What an analysis should have examined and could not."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from framewitness.faces.track import MAX_FACES
from framewitness.modalities import ANALYZERS
from framewitness.models.hub import missing_reason
from framewitness.records import FACE_QUESTION, Evidence, Omission, Person, Stretch

AnySubject = TypeVar("AnySubject", Person, Stretch)


def missing_analyzers() -> tuple[Omission, ...]:
    """One for each analyzer that cannot run because a backbone is not installed. It names the command to run."""
    return tuple(
        Omission(f"{each.title} did not run: {reason}", each.question.name if each.question else "", each.name)
        for each in ANALYZERS.values()
        if (reason := missing_reason(each.backbones))
    )


def crowd(times: Sequence[float]) -> tuple[Omission, ...]:
    """`times` are the seconds of the frames in which more faces were found than are followed."""
    if not times:
        return ()
    when = f"between {times[0]:.1f} s and {times[-1]:.1f} s " if len(times) > 1 else ""
    reason = (
        f"{when}more than {MAX_FACES} faces are on screen, and only the {MAX_FACES} largest were examined; "
        "analyse a region for the others"
    )
    return (Omission(reason, FACE_QUESTION),)


def with_omitted_evidence(subject: AnySubject, omissions: Iterable[Omission]) -> AnySubject:
    """The subject with "not assessed", and why, for each modality of its question that did not run."""
    omitted = {
        each.analyzer: Evidence(reason=each.reason)
        for each in omissions
        if each.analyzer and each.question == subject.question
    }
    return replace(subject, evidence=subject.evidence | omitted)
