"""How a case stores its verdicts, each with the release and the rules that made it."""

from typing import Any

from pydantic import Field

from framewitness.case.format.arrays import require
from framewitness.case.format.base import Items, Stored, Table
from framewitness.case.state import VerdictOrigin
from framewitness.records import Analysis, Outcome, Segment, Verdict

_MAX_LOG10_LR = 100
"""Far beyond any calibration's cap, and small enough for the ratio itself to be a finite number."""


class StoredSegment(Stored):
    subject: int
    question: str
    start: float
    end: float
    first: int | None = None
    last: int | None = None
    log10_lr: float

    def record(self, analysis: Analysis) -> Segment:
        frames = [frame for frame in (self.first, self.last) if frame is not None]
        require(all(0 <= frame < analysis.source.frames for frame in frames), "a flagged stretch is out of range")
        require(analysis.subject(self.question, self.subject), "a flagged stretch has no subject")
        return Segment(**dict(self))


class StoredVerdict(Stored):
    outcome: Outcome
    log10_lr: float | None = Field(None, ge=-_MAX_LOG10_LR, le=_MAX_LOG10_LR)
    reason: str | None = None
    calibrated: bool = True
    question: str
    subject: int | None = None
    contributions: Table[str, float] = Field(default_factory=dict)
    withheld: Items[str] = ()
    segments: Items[StoredSegment] = ()
    subjects: Table[int, "StoredVerdict"] = Field(default_factory=dict)
    questions: Table[str, "StoredVerdict"] = Field(default_factory=dict)

    def record(self, analysis: Analysis) -> Verdict:
        converted: dict[str, Any] = {
            "segments": tuple(segment.record(analysis) for segment in self.segments),
            "subjects": {key: verdict.record(analysis) for key, verdict in self.subjects.items()},
            "questions": {name: verdict.record(analysis) for name, verdict in self.questions.items()},
        }
        return Verdict(**dict(self) | converted)


class StoredOrigin(Stored):
    release: str
    rules: str
    thresholds: tuple[float, float]

    def record(self) -> VerdictOrigin:
        return VerdictOrigin(self.release, self.rules, self.thresholds)
