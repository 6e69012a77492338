"""The base classes of analyzers that read the file, its frames or its sound.

Those that read faces extend `face.extractor.FeatureExtractor`.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from framewitness.evidence.deferred import DeferredWork
from framewitness.media import Frame
from framewitness.records import Evidence, Finding, Options, Provenance, Series, Source

SOUND_RATE = 16000
"""Samples a second of the one channel that analyzers hear. Speech networks are trained at this rate."""


@dataclass(frozen=True)
class AnalysisContext:
    """What the analyzers of one analysis share."""

    path: Path
    source: Source
    options: Options
    deferred: DeferredWork
    trust_list: Path | None = None
    """The certificates of trusted signers, if the user named a list other than the one that is kept."""


@dataclass(frozen=True)
class StretchEvidence:
    """One modality's evidence on one stretch. Modalities of a question that give the same times share a subject."""

    times: np.ndarray
    """The second at which each row starts, rising."""
    end: float
    """The second at which the last row ends."""
    evidence: Evidence
    conditions: Series = field(default_factory=dict)


@dataclass(frozen=True)
class Results:
    """What one analyzer has found. Only an analyzer that is declared with a question may give stretches."""

    stretches: tuple[StretchEvidence, ...] = ()
    findings: tuple[Finding, ...] = ()
    provenance: Provenance | None = None


class FileAnalyzer(ABC):
    """Reads `context.path` by itself. Its results are never cached, since they may depend on more than the bytes."""

    def __init__(self, context: AnalysisContext) -> None:
        self.context = context

    @abstractmethod
    def results(self) -> Results:
        """Called once, before anything is decoded."""


class StreamAnalyzer(ABC):
    """Is fed the decoded file from start to end."""

    def __init__(self, context: AnalysisContext) -> None:
        self.context = context

    def end(self) -> None:  # noqa: B027
        """Nothing more will come: measure what has been held back."""

    @abstractmethod
    def results(self) -> Results:
        """What is known so far. The window asks while the analysis runs, and the last call comes after `end`."""


class FrameAnalyzer(StreamAnalyzer):
    @abstractmethod
    def see(self, frame: Frame, cut: bool) -> None:
        """`cut` says that a new shot begins. A quick analysis skips frames, which shows in `frame.index`."""


class SoundAnalyzer(StreamAnalyzer):
    @abstractmethod
    def hear(self, samples: np.ndarray, start: float) -> None:
        """The next samples, at `SOUND_RATE` and without gaps. `start` is the second at which they begin."""
