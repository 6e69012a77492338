"""Facts that stand beside the verdict. None of them has a likelihood ratio or is fused into one."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Finding:
    """Something that was seen at a known time, such as a jump cut or a generator's tag in the file."""

    kind: str
    """A name for programs, such as `origin`."""
    start: float
    """Seconds, like `end`. A finding about the whole file spans all of it."""
    end: float
    text: str
    """What was seen, in whole sentences."""
    innocent_causes: tuple[str, ...] = ()
    """Ordinary ways in which it comes about, as lower-case phrases."""
    analyzer: str = ""
    """The name of the analyzer that saw it."""


@dataclass(frozen=True)
class Omission:
    """Something that should have been examined and was not. It keeps its question from giving a clearance."""

    reason: str
    """A lower-case clause that says what was left out and what to do about it."""
    question: str
    """Empty if the analyzer that was left out answers no question and gives only findings."""
    analyzer: str = ""
    """The name of the analyzer that could not run, if that is the cause."""


@dataclass(frozen=True)
class Provenance:
    """What the file's C2PA Content Credentials say."""

    status: Literal["valid", "altered", "absent", "remote", "unreadable"]
    summary: str
    declares_ai: bool = False
    details: dict[str, str] = field(default_factory=dict)
