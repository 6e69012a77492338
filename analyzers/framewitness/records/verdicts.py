"""Verdicts, and the analyst's choices that they depend on."""

from dataclasses import dataclass, field
from enum import StrEnum

from framewitness.records.subjects import FACE_QUESTION


@dataclass(frozen=True)
class Settings:
    """The analyst's choices of what counts towards their verdict."""

    off: tuple[str, ...] = ()
    """Modalities that are switched off."""
    weights: dict[str, float] = field(default_factory=dict)
    """Multipliers other than 1, by modality."""
    excluded: tuple[int, ...] = ()
    """The ids of people who are left out."""


class Outcome(StrEnum):
    SIGNS = "signs_of_manipulation"
    NO_SIGNS = "no_signs_found"
    INCONCLUSIVE = "inconclusive"
    NOT_ASSESSED = "could_not_assess"


@dataclass(frozen=True)
class Segment:
    """A time in which one subject looks manipulated."""

    subject: int
    start: float
    """Seconds."""
    end: float
    """The second at which its last frame leaves the screen, or its sound ends."""
    first: int | None
    """Its first frame, and `last` its last. Both are None in a file without pictures."""
    last: int | None
    log10_lr: float
    """Its own, with no allowance for the rest of the file."""
    question: str = FACE_QUESTION

    @property
    def person(self) -> int | None:
        """The subject's id, if the subject is a person."""
        return self.subject if self.question == FACE_QUESTION else None


@dataclass(frozen=True)
class Verdict:
    """A verdict at one of three levels: on a subject, on a question, or the headline for the whole file.

    A question's verdict is its most suspect subject's, and the headline is the most suspect question's.
    """

    outcome: Outcome
    log10_lr: float | None = None
    reason: str | None = None
    """Why there is no likelihood ratio, as a lower-case clause."""
    calibrated: bool = True
    """False if the analyst changed the weight of a modality that it rests on."""
    subject: int | None = None
    """The id of the subject whose evidence it rests on."""
    contributions: dict[str, float] = field(default_factory=dict)
    """Each modality's part of the log10 LR. They add up to it."""
    segments: tuple[Segment, ...] = ()
    """Most suspect first."""
    subjects: dict[int, "Verdict"] = field(default_factory=dict)
    """The verdict on each subject of the question, by id."""
    question: str = FACE_QUESTION
    withheld: tuple[str, ...] = ()
    """Why the outcome is inconclusive although the ratio is low enough for "no signs found", as lower-case clauses."""
    questions: dict[str, "Verdict"] = field(default_factory=dict)
    """In the headline, the verdict on each question, by name."""

    @property
    def person(self) -> int | None:
        """The id of the person whose evidence it rests on, if it rests on a person's."""
        return self.subject if self.question == FACE_QUESTION else None

    @property
    def people(self) -> dict[int, "Verdict"]:
        """The verdict on each person, whichever question leads."""
        if self.question == FACE_QUESTION:
            return self.subjects
        return self.questions[FACE_QUESTION].subjects if FACE_QUESTION in self.questions else {}
