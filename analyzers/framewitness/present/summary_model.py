"""The shape of the JSON summary that programs rely on. Keys may be added; none may be renamed or removed."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from framewitness.present.figures import DATA_DECIMALS, rounded_lr
from framewitness.records import Outcome, Provenance


def _rounded(value: float) -> float | None:
    """JSON has no NaN or infinity, so those become null."""
    return round(value, DATA_DECIMALS) + 0.0 if abs(value) < float("inf") else None


Figure = Annotated[float, AfterValidator(_rounded)]
Log10LR = Annotated[float, AfterValidator(lambda value: rounded_lr(value))]


class SourceSummary(BaseModel):
    path: str
    sha256: str
    frames: int
    duration: float
    width: int
    height: int
    damage: str | None


class VerdictSummary(BaseModel):
    outcome: Outcome
    log10_lr: Log10LR | None
    reason: str | None
    calibrated: bool
    person: int | None
    explanation: str


class HeadlineSummary(VerdictSummary):
    question: str
    """The most suspect question, whose verdict it is."""


class OriginSummary(BaseModel):
    release: str
    rules: str


class MadeBy(BaseModel):
    verdict: OriginSummary
    default_verdict: OriginSummary
    models: dict[str, str]
    """The SHA-256 of each weight file that counts."""


class SegmentSummary(BaseModel):
    start: Figure
    end: Figure
    log10_lr: Log10LR


class QuestionSummary(VerdictSummary):
    subject: int | None
    withheld: list[str]
    segments: list[SegmentSummary]


class FindingSummary(BaseModel):
    kind: str
    start: Figure
    end: Figure
    text: str
    innocent_causes: list[str]


class ModalitySummary(BaseModel):
    status: str
    log10_lr: Log10LR | None
    reason: str | None
    enabled: bool
    contribution: Log10LR | None
    features: dict[str, Figure | None]


class SubjectSummary(BaseModel):
    """It also has the figures that its question's analyzers declare in `json_keys`."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Figure | None]

    id: int
    verdict: VerdictSummary
    segments: list[SegmentSummary]
    modalities: dict[str, ModalitySummary]


class PersonSummary(SubjectSummary):
    first_frame: int
    last_frame: int
    frames: int
    box: list[int]


class StretchSummary(SubjectSummary):
    question: str
    kind: str
    start: Figure
    end: Figure


class Summary(BaseModel):
    version: Literal[1] = Field(default=1, alias="schema")
    source: SourceSummary
    depth: str
    frames_scored: int
    verdict: HeadlineSummary
    default_verdict: HeadlineSummary
    questions: dict[str, QuestionSummary]
    findings: list[FindingSummary]
    caveats: list[str]
    modalities: dict[str, ModalitySummary]
    people: list[PersonSummary]
    stretches: list[StretchSummary]
    provenance: Provenance
    made_by: MadeBy
