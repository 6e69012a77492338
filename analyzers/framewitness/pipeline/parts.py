"""Stretches of track with their measures, and how they are joined into people."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from framewitness.errors import FramewitnessError
from framewitness.evidence.base import Subject
from framewitness.evidence.catalogue import Series, summarise
from framewitness.evidence.face.integrity import integrity_of
from framewitness.evidence.face.spatial import running
from framewitness.pipeline.piece import TrackletRecorder
from framewitness.records import Analysis, DetectorResult, Options, Person, Regrouping, Track


@dataclass(frozen=True)
class Tracklet:
    track: Track
    measures: dict[str, Series]
    portrait: np.ndarray

    @classmethod
    def of(cls, person: Person) -> "Tracklet":
        return cls(person.track, {name: evidence.series for name, evidence in person.evidence.items()}, person.portrait)

    def take(self, rows: np.ndarray) -> "Tracklet":
        track = Track(*(getattr(self.track, field.name)[rows] for field in fields(Track)))
        measures = {
            name: {key: values[rows] for key, values in series.items()} for name, series in self.measures.items()
        }
        return Tracklet(track, measures, self.portrait)

    def person(self, person_id: int, times: np.ndarray, options: Options) -> Person:
        times = times[self.track.frames]
        subject = Subject(self.track, times, options, integrity_of(self.track, times, self.measures.get("spatial", {})))
        evidence = summarise(subject, self.measures)
        series, features = evidence["spatial"].series, evidence["spatial"].features
        detectors = {
            r.name: DetectorResult(
                series[f"logit.{r.name}"],
                series[f"heat.{r.name}"],
                r.heat_scale,
                r.drop,
                series.get(f"lane.{r.name}"),
                features.get(f"score.{r.name}"),
                0.0 if r.name in options.uncalibrated else r.vote,
            )
            for r in running(options)
            if f"logit.{r.name}" in series
        }
        evidence["spatial"] = replace(evidence["spatial"], detectors=detectors)
        keys = "integrity", "intact", "sharpness", "detail", "frozen", "drawn"
        return Person(person_id, self.track, evidence, self.portrait, {k: series[k] for k in keys if k in series})


def reassess(person: Person, times: np.ndarray, options: Options) -> Person:
    """The person with their stored measurements summed up again, such as for another choice of detectors."""
    return Tracklet.of(person).person(person.id, times, options)


def join(parts: Sequence[Tracklet | TrackletRecorder]) -> Tracklet:
    """One part in frame order. A column that some of the parts lack is NaN there."""
    if len(parts) == 1:
        return Tracklet(parts[0].track, parts[0].measures, parts[0].portrait)
    tracks = [part.track for part in parts]
    track = Track(*(np.concatenate([getattr(each, field.name) for each in tracks]) for field in fields(Track)))
    measures: dict[str, Series] = {}
    start = 0
    for part in parts:
        end = start + len(part.track.frames)
        for name, series in part.measures.items():
            joined = measures.setdefault(name, {})
            for key, values in series.items():
                if key not in joined:
                    joined[key] = np.full((len(track.frames), *values.shape[1:]), np.nan, values.dtype)
                joined[key][start:end] = values
        start = end
    whole = Tracklet(track, measures, max(parts, key=lambda part: part.track.sizes.sum()).portrait)
    return whole if (np.diff(track.frames) > 0).all() else whole.take(np.argsort(track.frames))


def regroup(analysis: Analysis, change: Regrouping, portrait: np.ndarray | None = None) -> Analysis:
    """Split or merge people. The measures stay as they are and are summed up again; no frame is read.

    `portrait` is for the new person that a split makes.
    """
    person, other = analysis.person(change.person), analysis.person(change.at) if change.action == "merge" else None
    if person is None or (change.action == "merge" and other in (None, person)):
        raise FramewitnessError("Choose two different people to merge." if person else "There is no such person.")
    whole = Tracklet.of(person)
    if other is not None:
        if np.intersect1d(person.track.frames, other.track.frames).size:
            raise FramewitnessError(
                f"{person.label} and {other.label} are on screen together, so they cannot be merged."
            )
        parts = {person.id: join([whole, Tracklet.of(other)])}
    else:
        early = person.track.frames < change.at
        if early.all() or not early.any():
            raise FramewitnessError(f"{person.label} must be on screen both before and after the split.")
        later = replace(whole.take(~early), portrait=person.portrait if portrait is None else portrait)
        parts = {person.id: whole.take(early), max(each.id for each in analysis.people) + 1: later}
    people = [each for each in analysis.people if each not in (person, other)]
    people += [part.person(key, analysis.times, analysis.options) for key, part in parts.items()]
    return replace(
        analysis,
        people=tuple(sorted(people, key=lambda each: each.id)),
        regroupings=(*analysis.regroupings, change),
    )
