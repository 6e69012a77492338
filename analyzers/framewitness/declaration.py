"""The terms in which an analyzer is declared.

A declaration says all that the command, the window, the tables and the report need to know about an analyzer, and names
its code without importing it. So declarations load no numerical library, and a case opens without any network.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    import numpy as np


@dataclass(frozen=True)
class Question:
    """Something that the product answers with a calibration and a verdict of its own."""

    name: str
    """Its key in the JSON summary."""
    title: str
    asks: str
    kind: str
    """What a reader calls each of its subjects, such as "person" or "shot"."""
    about: str
    """Completes "The measurements of ...", as in "the face"."""
    suspect: str
    """The hypothesis that a positive log10 LR favours, as in "a manipulated face"."""
    innocent: str
    """The hypothesis that a negative one favours."""
    absent: str
    """Why it has no answer when a file holds none of its subjects."""


class Reads(StrEnum):
    """What the pipeline feeds to an analyzer. Each goes with a base class, which `Analyzer.implementation` names."""

    FACES = auto()
    FRAMES = auto()
    SOUND = auto()
    FILE = auto()


@dataclass(frozen=True)
class Lane:
    """What a modality draws on the timeline."""

    series: str = "score"
    """A key of `Evidence.series`."""
    signed: bool = True
    """It is a score, drawn about the level at which it favours neither side. Otherwise it is a plain signal."""


@dataclass(frozen=True)
class Line:
    """One curve of a chart."""

    label: str
    key: str
    """A key of `Evidence.series` in a chart over time, and of `Evidence.plots` in any other."""
    colour: Literal["blue", "orange", "green", "pink", "grey"] = "blue"
    dashed: bool = False
    convert: Callable[["np.ndarray"], "np.ndarray"] = lambda values: values
    """From the stored values to the chart's unit."""


@dataclass(frozen=True)
class ChartSpec:
    """A chart for the window and the report. Lines whose values are absent are left out."""

    title: str
    x_label: str = "Seconds"
    lines: tuple[Line, ...] = ()
    x: str | None = None
    """The key of `Evidence.plots` that holds the x values, or None for a chart over time."""
    per_detector: bool = False
    """It has a line for each detector's lane."""


@dataclass(frozen=True)
class Caveat:
    """A sentence that must be read with the verdict when one of the evidence's features passes a threshold."""

    text: str
    feature: str
    above: float = float("inf")
    below: float = float("-inf")

    def applies(self, features: Mapping[str, float]) -> bool:
        return self.feature in features and not self.below <= features[self.feature] <= self.above


class InsetPicture(NamedTuple):
    image: "np.ndarray"
    """RGB."""
    regions: Mapping[str, tuple[float, float, float, float]] = {}
    """Boxes to outline, as fractions of the image's width and height."""
    curve: "tuple[np.ndarray, np.ndarray] | None" = None
    """The x and y values of this frame's own curve, for the modality's first chart."""


@dataclass(frozen=True)
class Inset:
    """A picture that the window works out from the face on screen, to show what a modality looks at."""

    title: str
    hint: str
    function: str
    """`module:name` of a function like `draw`."""

    def draw(self, image: "np.ndarray", box: "np.ndarray", landmarks: "np.ndarray", roll: float = 0.0) -> InsetPicture:
        """From a frame, and one row of a track."""
        return resolve_name(self.function)(image, box, landmarks, roll)


@dataclass(frozen=True)
class Analyzer:
    """One source of evidence or of findings. An analyzer that answers a question is called a modality."""

    name: str
    """Its key in the JSON summary and in a case, and its name for `--without`."""
    title: str
    measures: str
    """A short sentence that tells a reader what it looks for."""
    reads: Reads
    implementation: str
    """`module:Class`. By `reads`, it extends `FeatureExtractor`, `FrameAnalyzer`, `SoundAnalyzer` or `FileAnalyzer`."""
    question: Question | None = None
    """None if it gives only findings."""
    one_sided: bool = False
    """Its evidence may count towards manipulation, never against."""
    weights: tuple[str, ...] = ()
    """The names of the shipped weight files that it needs."""
    backbones: tuple[str, ...] = ()
    """The names of the downloaded backbones that it needs. If one is missing, it does not run."""
    revision: int = 1
    """Raise it when a change to the code changes the scores, so that old calibrations and results are not used.

    A change to a named numeric constant is noticed without it: see `pipeline.fingerprints`.
    """
    lane: Lane = Lane()
    charts: tuple[ChartSpec, ...] = (ChartSpec("Score (higher is more suspect)", lines=(Line("", "score"),)),)
    inset: Inset | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    """Its CSV columns, each with its key of `Evidence.series`. By default, the lane under the analyzer's name."""
    json_keys: Mapping[str, str] = field(default_factory=dict)
    """Keys that it adds to each subject in the JSON summary, each with its key of `Evidence.features`."""
    caveats: tuple[Caveat, ...] = ()
    figures: Callable[[Mapping[str, float]], str] = lambda features: ""
    """Makes a sentence from `Evidence.features`, to follow the evidence's own remark."""

    def __post_init__(self) -> None:
        if self.question and not self.columns:
            object.__setattr__(self, "columns", {self.name: self.lane.series})

    def load(self) -> Any:
        """Import the class that does the measuring."""
        return resolve_name(self.implementation)
