"""An analysis: what was asked for, and all that was measured."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from framewitness.records.calibration import Calibration
from framewitness.records.findings import Finding, Omission, Provenance
from framewitness.records.media import Box, Source
from framewitness.records.subjects import FACE_QUESTION, Person, Stretch, Subject


@dataclass(frozen=True)
class Seed:
    """A face that the analyst drew because the search missed it."""

    frame: int
    box: Box


@dataclass(frozen=True)
class Options:
    """What to analyse, and how."""

    depth: Literal["quick", "full"] = "full"
    models: tuple[str, ...] = ()
    """The detectors that count. Empty asks for the default ones; an analysis records their names."""
    span: tuple[int, int] | None = None
    """First and last frame."""
    region: Box | None = None
    seeds: tuple[Seed, ...] = ()
    uncalibrated: tuple[str, ...] = ()
    """Further models whose scores are shown, but do not count."""
    not_forensic: tuple[str, ...] = ()
    """Models whose weights' authors say that they are not for forensic use."""


@dataclass(frozen=True)
class Regrouping:
    """The analyst's correction of who is who: split `person` at frame `at`, or merge person `at` into them."""

    action: Literal["split", "merge"]
    person: int
    at: int


@dataclass(frozen=True, eq=False, kw_only=True)
class Analysis:
    """Everything that was measured in one file. Verdicts are worked out from it, and are not part of it."""

    source: Source
    options: Options
    times: np.ndarray
    """Seconds from the first frame, for every frame. Empty for a file without pictures."""
    stamps: np.ndarray
    """Each frame's timestamp in the stream's own units."""
    cuts: np.ndarray
    """First frames of every shot but the first."""
    damaged: np.ndarray
    """The frames that the decoder had to patch up."""
    people: tuple[Person, ...]
    stretches: tuple[Stretch, ...] = ()
    """The subjects of every question but the face's."""
    findings: tuple[Finding, ...] = ()
    omissions: tuple[Omission, ...] = ()
    provenance: Provenance
    calibrations: dict[str, Calibration]
    """By question. The face question always has one, and another may have none."""
    uncalibrated_models: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of the weight files of the models that are only shown. The others' are in the calibrations."""
    program: str
    """The release that made it."""
    thumbnails: np.ndarray
    """(count, height, width, 3): small RGB copies of the `thumbnail_frames`."""
    thumbnail_frames: np.ndarray
    reached: int
    """The number of frames gone through so far."""
    complete: bool
    damage: str | None = None
    """Which part of a damaged or truncated file could be read."""
    regroupings: tuple[Regrouping, ...] = ()

    @property
    def calibration(self) -> Calibration:
        """The face question's."""
        return self.calibrations[FACE_QUESTION]

    def with_calibration(self, calibration: Calibration, question: str = FACE_QUESTION) -> "Analysis":
        return replace(self, calibrations={**self.calibrations, question: calibration})

    def subjects(self, question: str | None = None) -> list[Subject]:
        """The subjects of one question, or of all."""
        subjects: list[Subject] = [*self.people, *self.stretches]
        return [subject for subject in subjects if question in (None, subject.question)]

    def subject(self, question: str, subject_id: int | None) -> Subject | None:
        return next((subject for subject in self.subjects(question) if subject.id == subject_id), None)

    def person(self, person_id: int | None) -> Person | None:
        return next((person for person in self.people if person.id == person_id), None)

    def times_of(self, subject: Subject) -> np.ndarray:
        """The second at which each of a subject's rows starts."""
        return self.times[subject.track.frames] if isinstance(subject, Person) else subject.times

    @property
    def frames_scored(self) -> int:
        """The number of frames in which a detector saw a face."""
        scored = np.zeros(len(self.times), bool)
        for person in self.people:
            for result in person.detectors.values():
                scored[person.track.frames[np.isfinite(result.logits)]] = True
        return int(scored.sum())
