"""Plain data that every layer shares. Nothing here is changed once made."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum
from typing import Literal, TypeVar

import numpy as np

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, in pixels of the frame as displayed."""
Score = TypeVar("Score", float, np.ndarray)


@dataclass(frozen=True)
class Source:
    """The evidence file. Its folder is never recorded."""

    name: str
    sha256: str
    size: int
    frames: int
    duration: float
    width: int
    height: int
    has_audio: bool
    metadata: dict[str, str]


@dataclass(frozen=True)
class Provenance:
    """What the file's C2PA Content Credentials say. Reported beside the verdict, never fused into it."""

    status: Literal["valid", "altered", "absent", "remote", "unreadable"]
    summary: str
    declares_ai: bool = False
    details: dict[str, str] = field(default_factory=dict)


class FaceQuality(IntEnum):
    """Why a face was left out of one frame."""

    USABLE = 0
    SMALL = 1
    DARK = 2
    BLURRED = 3
    TURNED = 4
    COVERED = 5
    CUT_OFF = 6
    DAMAGED = 7


@dataclass(frozen=True, eq=False)
class Track:
    """Where a face is. Every array has one row for each entry of `frames`, which rises."""

    frames: np.ndarray
    boxes: np.ndarray
    landmarks: np.ndarray
    """Five (x, y) points a row: eyes, nose, mouth corners."""
    unfit: np.ndarray
    pieces: np.ndarray
    """A number that changes wherever the face was lost or the shot was cut."""

    def row(self, frame: int) -> int | None:
        row = int(np.searchsorted(self.frames, frame))
        return row if row < len(self.frames) and self.frames[row] == frame else None

    @property
    def sizes(self) -> np.ndarray:
        """The longer side of each box."""
        return (self.boxes[:, 2:] - self.boxes[:, :2]).max(axis=1)

    def runs(self, wanted: np.ndarray | None = None) -> list[np.ndarray]:
        """The rows where `wanted` holds, or all of them, split into stretches of consecutive frames of one piece."""
        rows = np.arange(len(self.frames)) if wanted is None else np.flatnonzero(wanted)
        breaks = (np.diff(self.frames[rows]) > 1) | (np.diff(self.pieces[rows]) != 0)
        return np.split(rows, np.flatnonzero(breaks) + 1) if len(rows) else []


@dataclass(frozen=True, eq=False)
class Evidence:
    """What one modality found for one person: a score, or the reason why there is none."""

    score: float | None = None
    """Uncalibrated. Higher is more suspect."""
    reason: str | None = None
    remark: str = ""
    features: dict[str, float] = field(default_factory=dict)
    series: dict[str, np.ndarray] = field(default_factory=dict)
    """One row for each row of the track, NaN where nothing was measured. `score` is the timeline's lane."""
    plots: dict[str, np.ndarray] = field(default_factory=dict)

    @property
    def measured(self) -> bool:
        return self.score is not None

    @property
    def status(self) -> str:
        return "measured" if self.measured else "not_assessed"


@dataclass(frozen=True, eq=False)
class Person:
    id: int
    track: Track
    evidence: dict[str, Evidence]
    portrait: np.ndarray

    @property
    def label(self) -> str:
        return f"Person {self.id}"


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
    """Empty for the default detectors."""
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


@dataclass(frozen=True)
class Fit:
    """log10 LR = the sum over the modalities of weight x (score - centre)."""

    weights: dict[str, float]
    centres: dict[str, float]

    def parts(self, scores: Mapping[str, Score]) -> dict[str, Score]:
        return {name: weight * (scores[name] - self.centres[name]) for name, weight in self.weights.items()}


@dataclass(frozen=True)
class Skill:
    """How well one modality alone told the calibration clips apart."""

    auc: float | None
    real: int
    fake: int


@dataclass(frozen=True)
class Calibration:
    fits: dict[str, Fit]
    """By the names of a subset of the modalities that showed skill, sorted and joined with `+`."""
    skill: dict[str, Skill]
    cap: float
    brief: float
    """What a log10 LR from a single frame is multiplied by; the factor rises to 1 at a second of face."""
    basis: str
    models: dict[str, str]
    """SHA-256 of each weight file that the scores came from."""
    error_rates: list[str] = field(default_factory=list)
    """Sentences for the report, measured on clips that had no part in training or calibration."""


@dataclass(frozen=True, eq=False)
class Analysis:
    source: Source
    options: Options
    times: np.ndarray
    """Seconds from the first frame, for every frame."""
    stamps: np.ndarray
    """Each frame's timestamp in the stream's own units."""
    cuts: np.ndarray
    """First frames of every shot but the first."""
    damaged: np.ndarray
    people: tuple[Person, ...]
    provenance: Provenance
    calibration: Calibration
    program: str
    thumbnails: np.ndarray
    thumbnail_frames: np.ndarray
    reached: int
    """The number of frames gone through so far."""
    complete: bool
    damage: str | None = None
    """Which part of a damaged or truncated file could be read."""
    regroupings: tuple[Regrouping, ...] = ()

    def person(self, person_id: int) -> Person | None:
        return next((person for person in self.people if person.id == person_id), None)

    @property
    def frames_scored(self) -> int:
        """Frames in which a network saw a face."""
        scored = np.zeros(len(self.times), bool)
        for person in self.people:
            for name, values in person.evidence["spatial"].series.items():
                if name.startswith("logit."):
                    scored[person.track.frames[np.isfinite(values)]] = True
        return int(scored.sum())


@dataclass(frozen=True)
class Settings:
    """The analyst's choices of what counts towards their verdict."""

    off: tuple[str, ...] = ()
    weights: dict[str, float] = field(default_factory=dict)
    """Multipliers other than 1, by modality."""
    excluded: tuple[int, ...] = ()
    """People left out."""


class Outcome(StrEnum):
    SIGNS = "signs_of_manipulation"
    NO_SIGNS = "no_signs_found"
    INCONCLUSIVE = "inconclusive"
    NOT_ASSESSED = "could_not_assess"


@dataclass(frozen=True)
class Segment:
    """A stretch in which one person's face looks manipulated. `end` is when its last frame leaves the screen."""

    person: int
    start: float
    end: float
    first: int
    last: int
    log10_lr: float


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    log10_lr: float | None = None
    reason: str | None = None
    """Why there is no likelihood ratio."""
    calibrated: bool = True
    person: int | None = None
    """Whose evidence it rests on."""
    contributions: dict[str, float] = field(default_factory=dict)
    """Each modality's part of the log10 LR. They add up to it."""
    segments: tuple[Segment, ...] = ()
    """Most suspect first."""
    people: dict[int, "Verdict"] = field(default_factory=dict)
