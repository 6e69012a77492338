"""How a case stores an analysis. Questions, modalities, kinds of subject and kinds of finding are open names."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from framewitness.case.format.arrays import require
from framewitness.case.format.base import Items, Stored, Table
from framewitness.case.format.calibration import StoredCalibration
from framewitness.records import (
    FACE_QUESTION,
    Analysis,
    Box,
    DetectorResult,
    Evidence,
    FaceQuality,
    Finding,
    Omission,
    Options,
    Person,
    Provenance,
    Regrouping,
    Seed,
    Source,
    Stretch,
    Track,
)

_MAX_PIXELS = 100_000
"""Beyond any picture's side. A larger size or coordinate would make drawing it allocate without bound."""
Side = Annotated[int, Field(ge=0, le=_MAX_PIXELS)]


def _is_picture(values: np.ndarray, axes: int) -> bool:
    return values.ndim == axes and values.shape[-1] == 3 and values.dtype == np.uint8


def _are_frames(values: np.ndarray, count: int) -> bool:
    return values.ndim == 1 and values.dtype.kind == "i" and bool(((values >= 0) & (values < count)).all())


class StoredSource(Stored):
    name: str
    sha256: str = Field(pattern="^[0-9a-f]{64}$")
    size: int
    frames: int = Field(ge=0)
    duration: float
    width: Side
    height: Side
    has_audio: bool
    metadata: Table[str, str]
    frame_sizes: Items[tuple[int, Side, Side]] = ()


class StoredSeed(Stored):
    frame: int
    box: Box


class StoredOptions(Stored):
    depth: Literal["quick", "full"]
    models: Items[str]
    span: tuple[int, int] | None = None
    region: Box | None = None
    seeds: Items[StoredSeed] = ()
    uncalibrated: Items[str] = ()
    not_forensic: Items[str] = ()

    def record(self) -> Options:
        return Options(**{**dict(self), "seeds": tuple(Seed(seed.frame, seed.box) for seed in self.seeds)})


class StoredRegrouping(Stored):
    action: Literal["split", "merge"]
    person: int
    at: int


class StoredProvenance(Stored):
    status: Literal["valid", "altered", "absent", "remote", "unreadable"]
    summary: str
    declares_ai: bool = False
    details: Table[str, str] = Field(default_factory=dict)


class StoredFinding(Stored):
    kind: str
    start: float
    end: float
    text: str
    innocent_causes: Items[str] = ()
    analyzer: str = ""


class StoredOmission(Stored):
    reason: str
    question: str
    analyzer: str = ""


class StoredDetector(Stored):
    logits: np.ndarray
    heat: np.ndarray
    heat_scale: float = Field(gt=0, le=10)
    heat_drop: float = Field(ge=-10, le=10)
    """Both are multiples of the face's size, and no detector looks ten faces away."""
    lane: np.ndarray | None = None
    score: float | None = None
    vote_weight: float = 1.0

    def record(self, rows: int) -> DetectorResult:
        lanes_fit = all(values is None or values.shape == (rows,) for values in (self.logits, self.lane))
        require(lanes_fit and self.heat.ndim == 3 and len(self.heat) == rows, "a detector's results do not fit")
        return DetectorResult(**dict(self))


class StoredEvidence(Stored):
    score: float | None = None
    reason: str | None = None
    remark: str = ""
    features: Table[str, float] = Field(default_factory=dict)
    series: Table[str, np.ndarray] = Field(default_factory=dict)
    plots: Table[str, np.ndarray] = Field(default_factory=dict)
    detectors: Table[str, StoredDetector] = Field(default_factory=dict)

    def record(self, rows: int) -> Evidence:
        require(all(values.shape[:1] == (rows,) for values in self.series.values()), "a series does not fit")
        detectors = {name: detector.record(rows) for name, detector in self.detectors.items()}
        return Evidence(**{**dict(self), "detectors": detectors})


class StoredTrack(Stored):
    frames: np.ndarray
    boxes: np.ndarray
    landmarks: np.ndarray
    quality: np.ndarray
    tracklets: np.ndarray
    rolls: np.ndarray

    def record(self, frame_count: int) -> Track:
        frames, rows = self.frames, self.frames.size
        require(rows and _are_frames(frames, frame_count) and (np.diff(frames) > 0).all(), "a track is out of range")
        shapes = [values.shape for values in (self.boxes, self.landmarks, self.quality, self.tracklets, self.rolls)]
        require(shapes == [(rows, 4), (rows, 5, 2), (rows,), (rows,), (rows,)], "a track's arrays do not fit")
        require((np.abs(self.boxes) < _MAX_PIXELS).all() and np.isfinite(self.rolls).all(), "a face is out of range")
        require(np.isin(self.quality, list(FaceQuality)).all(), "a face's quality is unknown")
        return Track(**dict(self))


class StoredSubject(Stored):
    """A person has `track` and `portrait`. Every other kind of subject is placed in time by `times` and `end`."""

    id: int
    question: str
    kind: str
    evidence: Table[str, StoredEvidence]
    conditions: Table[str, np.ndarray] = Field(default_factory=dict)
    track: StoredTrack | None = None
    portrait: np.ndarray | None = None
    times: np.ndarray | None = None
    end: float | None = None

    def record(self, frame_count: int) -> Person | Stretch:
        if (self.question, self.kind) == (Person.question, Person.kind):
            if self.track is None or self.portrait is None or not _is_picture(self.portrait, 3):
                raise ValueError("a person has no track or no portrait")
            track = self.track.record(frame_count)
            evidence = self._evidence(len(track.frames))
            return Person(
                id=self.id, track=track, evidence=evidence, portrait=self.portrait, conditions=self.conditions
            )
        if self.times is None or self.end is None or self.times.ndim != 1 or not len(self.times):
            raise ValueError("a subject is not placed in time")
        require(np.isfinite(self.times).all(), "a subject is not placed in time")
        evidence = self._evidence(len(self.times))
        return Stretch(
            id=self.id, question=self.question, kind=self.kind, times=self.times, end=self.end, evidence=evidence,
            conditions=self.conditions,
        )  # fmt: skip

    def _evidence(self, rows: int) -> dict[str, Evidence]:
        require(all(values.shape[:1] == (rows,) for values in self.conditions.values()), "a condition does not fit")
        return {name: evidence.record(rows) for name, evidence in self.evidence.items()}


class StoredAnalysis(Stored):
    program: str
    source: StoredSource
    options: StoredOptions
    regroupings: Items[StoredRegrouping] = ()
    times: np.ndarray
    stamps: np.ndarray
    cuts: np.ndarray
    damaged: np.ndarray
    thumbnails: np.ndarray
    thumbnail_frames: np.ndarray
    reached: int
    complete: bool
    damage: str | None = None
    subjects: Items[StoredSubject]
    findings: Items[StoredFinding] = ()
    omissions: Items[StoredOmission] = ()
    provenance: StoredProvenance
    calibrations: Table[str, StoredCalibration]
    uncalibrated_models: Table[str, str] = Field(default_factory=dict)

    @classmethod
    def of(cls, analysis: Analysis) -> "StoredAnalysis":
        alike = {name: getattr(analysis, name) for name in cls.model_fields if name != "subjects"}
        return cls.model_validate({**alike, "subjects": (*analysis.people, *analysis.stretches)})

    def record(self) -> Analysis:
        self._check()
        subjects = [subject.record(self.source.frames) for subject in self.subjects]
        converted: dict[str, Any] = {
            "source": Source(**dict(self.source)),
            "options": self.options.record(),
            "regroupings": tuple(Regrouping(**dict(change)) for change in self.regroupings),
            "people": tuple(subject for subject in subjects if isinstance(subject, Person)),
            "stretches": tuple(subject for subject in subjects if isinstance(subject, Stretch)),
            "findings": tuple(Finding(**dict(finding)) for finding in self.findings),
            "omissions": tuple(Omission(**dict(omission)) for omission in self.omissions),
            "provenance": Provenance(**dict(self.provenance)),
            "calibrations": {question: stored.record() for question, stored in self.calibrations.items()},
        }
        return Analysis(**{name: value for name, value in self if name != "subjects"} | converted)

    def _check(self) -> None:
        count = self.source.frames
        require(self.times.shape == self.stamps.shape == (count,), "the frame times do not fit")
        require(np.isfinite(self.times).all(), "a frame time is missing")
        numbered = self.cuts, self.damaged, self.thumbnail_frames
        require(all(_are_frames(values, count) for values in numbered), "a frame is out of range")
        require(_is_picture(self.thumbnails, 4), "the thumbnails are not pictures")
        require(len(self.thumbnails) == len(self.thumbnail_frames), "the thumbnails do not fit")
        names = {(subject.question, subject.id) for subject in self.subjects}
        require(len(names) == len(self.subjects), "two subjects have one number")
        require(FACE_QUESTION in self.calibrations, "the face question has no calibration")
