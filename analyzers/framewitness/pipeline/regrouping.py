"""The analyst's corrections of who is who."""

from dataclasses import replace

import numpy as np

from framewitness.errors import FramewitnessError
from framewitness.pipeline.omissions import with_omitted_evidence
from framewitness.pipeline.tracklets import Tracklet, join
from framewitness.records import Analysis, Person, Regrouping


def regroup(analysis: Analysis, change: Regrouping, portrait: np.ndarray | None = None) -> Analysis:
    """Split or merge people. Their measurements stay as they are and are summed up again, so no frame is read.

    `portrait` is for the new person that a split makes.
    """
    person = analysis.person(change.person)
    if person is None:
        raise FramewitnessError("There is no such person.")
    people = {each.id: each for each in analysis.people}
    if change.action == "merge":
        parts = {person.id: _merged(person, people.pop(change.at, None))}
    else:
        early, late = _split(person, change.at)
        parts = {person.id: early, max(people) + 1: late if portrait is None else replace(late, portrait=portrait)}
    omitted = {omission.analyzer for omission in analysis.omissions}
    for key, part in parts.items():
        assessed = part.without(omitted).person(key, analysis.times, analysis.options)
        people[key] = with_omitted_evidence(assessed, analysis.omissions)
    return replace(
        analysis, people=tuple(people[key] for key in sorted(people)), regroupings=(*analysis.regroupings, change)
    )


def _merged(person: Person, other: Person | None) -> Tracklet:
    if other is None or other is person:
        raise FramewitnessError("Choose two different people to merge.")
    if np.intersect1d(person.track.frames, other.track.frames).size:
        raise FramewitnessError(f"{person.label} and {other.label} are on screen together, so they cannot be merged.")
    return join([Tracklet.of(person), Tracklet.of(other)])


def _split(person: Person, frame: int) -> tuple[Tracklet, Tracklet]:
    early, whole = person.track.frames < frame, Tracklet.of(person)
    if early.all() or not early.any():
        raise FramewitnessError(f"{person.label} must be on screen both before and after the split.")
    return whole.take(early), whole.take(~early)
