"""What a case holds at one moment."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from framewitness.fusion import subject as subject_rules
from framewitness.fusion import verdict as fusion
from framewitness.records import Analysis, Box, Person, Settings, Verdict
from framewitness.version import __version__

MAX_WEIGHT = 2.0
"""The most by which an analyst may multiply one modality's part of the log10 likelihood ratio."""
MAX_TEXT = 20_000
"""Characters in one note or detail: several pages, and little enough for the report to typeset quickly."""

Shape = Literal["note", "box", "arrow", "text"]


@dataclass(frozen=True)
class Annotation:
    """The analyst's note or drawing on the frames from `first` to `last`, both included."""

    id: int
    first: int
    last: int
    text: str
    shape: Shape = "note"
    points: Box | None = None
    """A box's opposite corners, or an arrow's tail and head. Text stands at the first point."""

    @property
    def frames(self) -> str:
        return f"frame {self.first}" if self.first == self.last else f"frames {self.first}-{self.last}"


@dataclass(frozen=True)
class Details:
    """What the analyst writes about the case as a whole."""

    number: str = ""
    examiner: str = ""
    conclusion: str = ""


@dataclass(frozen=True)
class VerdictOrigin:
    """The release and the fusion rules that turned the evidence into a verdict."""

    release: str
    rules: str
    thresholds: tuple[float, float]
    """The log10 likelihood ratios at which "no signs found" and "signs of manipulation" began."""

    @classmethod
    def today(cls) -> "VerdictOrigin":
        return cls(__version__, fusion.RULES, (subject_rules.NO_SIGNS_AT, subject_rules.SIGNS_AT))


@dataclass(frozen=True, eq=False)
class Recorded:
    """What a case file held. Its verdicts stand for as long as the analysis and settings are the ones they judged."""

    analysis: Analysis
    settings: Settings
    default_verdict: Verdict
    default_origin: VerdictOrigin
    verdict: Verdict
    origin: VerdictOrigin
    document: dict[str, Any]
    """The file's own content in today's format, so that a save keeps what a later release added to it."""


@dataclass(frozen=True, eq=False)
class State:
    analysis: Analysis
    settings: Settings = field(default_factory=Settings)
    annotations: tuple[Annotation, ...] = ()
    details: Details = field(default_factory=Details)
    recorded: Recorded | None = None
    """None until the case has been saved and opened again."""

    @property
    def unchanged_record(self) -> Recorded | None:
        """`recorded`, unless the video was analysed again or its people were regrouped since."""
        return self.recorded if self.recorded and self.recorded.analysis is self.analysis else None

    @cached_property
    def default_verdict(self) -> Verdict:
        """With every modality on and nobody excluded."""
        return record.default_verdict if (record := self.unchanged_record) else fusion.judge(self.analysis)

    @cached_property
    def verdict(self) -> Verdict:
        """With the analyst's settings."""
        if self.settings == Settings():
            return self.default_verdict
        if (record := self.unchanged_record) and self.settings == record.settings:
            return record.verdict
        return fusion.judge(self.analysis, self.settings)

    @property
    def default_origin(self) -> VerdictOrigin:
        return record.default_origin if (record := self.unchanged_record) else VerdictOrigin.today()

    @property
    def origin(self) -> VerdictOrigin:
        if self.settings == Settings():
            return self.default_origin
        record = self.unchanged_record
        return record.origin if record and self.settings == record.settings else VerdictOrigin.today()

    @property
    def history_notes(self) -> list[str]:
        """Sentences for the reader of a case that another release worked on. Empty for one that is all today's."""
        today, default, analyst = VerdictOrigin.today(), self.default_origin, self.origin
        origins = {"The verdict": default}
        if analyst != default:
            origins = {"The default verdict": default, "The verdict with the analyst's settings": analyst}
        notes = []
        for name, origin in origins.items():
            if origin != today:
                notes.append(
                    f"{name} is shown as Framewitness {origin.release} recorded it (rules version {origin.rules})."
                )
            elif default != today or self.analysis.program != today.release:
                notes.append(
                    f"{name} was worked out by today's rules (version {today.rules}), from the evidence and "
                    f"calibration that Framewitness {self.analysis.program} stored."
                )
        return notes

    @property
    def ranked_people(self) -> list[Person]:
        """Most suspect first by the default verdict, then those who could not be assessed."""
        lrs = {person: verdict.log10_lr for person, verdict in self.default_verdict.people.items()}
        return sorted(self.analysis.people, key=lambda person: math.inf if (lr := lrs.get(person.id)) is None else -lr)

    @property
    def analysts_work(self) -> set[object]:
        """Everything here that a person did by hand and that analysing the video again would not bring back.

        Switches are left out, because `analyze --without` sets them.
        """
        options, settings = self.analysis.options, self.settings
        named = {**vars(self.details), "span": options.span, "region": options.region}
        return {
            *self.annotations,
            *((name, value) for name, value in named.items() if value),
            *(("excluded", person) for person in settings.excluded),
            *settings.weights.items(),
            *options.seeds,
            *self.analysis.regroupings,
        }
