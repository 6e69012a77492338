"""What a case holds at one moment."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from framewitness.fusion.verdict import judge
from framewitness.records import Analysis, Box, Person, Settings, Verdict


@dataclass(frozen=True)
class Annotation:
    id: int
    first: int
    last: int
    text: str
    shape: Literal["note", "box", "arrow", "text"] = "note"
    points: Box | None = None
    """A box's opposite corners, or an arrow's tail and head. Text stands at the first point."""

    @property
    def frames(self) -> str:
        return f"frame {self.first}" if self.first == self.last else f"frames {self.first}-{self.last}"


@dataclass(frozen=True)
class Details:
    number: str = ""
    examiner: str = ""
    conclusion: str = ""


@dataclass(frozen=True, eq=False)
class State:
    analysis: Analysis
    settings: Settings = field(default_factory=Settings)
    annotations: tuple[Annotation, ...] = ()
    details: Details = field(default_factory=Details)

    @cached_property
    def default_verdict(self) -> Verdict:
        return judge(self.analysis)

    @cached_property
    def verdict(self) -> Verdict:
        return self.default_verdict if self.settings == Settings() else judge(self.analysis, self.settings)

    @property
    def ranked_people(self) -> list[Person]:
        """Most suspect first by the default verdict, then those who could not be assessed."""
        verdicts = self.default_verdict.people
        return sorted(self.analysis.people, key=lambda p: math.inf if (lr := verdicts[p.id].log10_lr) is None else -lr)

    @property
    def has_analysts_work(self) -> bool:
        options = self.analysis.options
        corrected = options.span or options.region or options.seeds or self.analysis.regroupings
        return bool(self.annotations or self.details != Details() or corrected or self.settings.excluded)
