"""The charts that the window and the report both draw, filled in from the analyzers' declarations."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import cycle
from typing import NamedTuple

import numpy as np

from framewitness.declaration import ChartSpec
from framewitness.fusion.verdict import SIGNS_AT, frame_lrs
from framewitness.modalities import modalities
from framewitness.present.colours import BLUE, GREY, LINE_COLOURS, ORANGE
from framewitness.present.wording import model_label
from framewitness.records import Analysis, Person, Subject, Verdict
from framewitness.series import stretches

SECONDS = "Seconds"


@dataclass(frozen=True)
class Curve:
    name: str
    x: np.ndarray
    y: np.ndarray
    """NaN breaks the line."""
    colour: str
    dashed: bool = False


class Band(NamedTuple):
    """A shaded range of x."""

    start: float
    end: float
    colour: str


@dataclass(frozen=True)
class Chart:
    title: str
    x_label: str
    curves: list[Curve] = field(default_factory=list)
    bands: Sequence[Band] = ()
    y_reaches: Sequence[float] = ()
    """Values that the y axis must show, so that small wiggles do not look large."""

    @property
    def over_time(self) -> bool:
        return self.x_label == SECONDS


def values_at(subject: Subject, values: np.ndarray, times: np.ndarray) -> np.ndarray:
    """A subject's series at rising `times`, NaN where it is absent. For a person they must be the frames' times."""
    spread = np.full(len(times), np.nan)
    if isinstance(subject, Person):
        spread[subject.track.frames] = values
    else:
        first, end = np.searchsorted(times, [subject.times[0], subject.end])
        spread[first:end] = values[np.searchsorted(subject.times, times[first:end], side="right") - 1]
    return spread


def by_frame(analysis: Analysis, subject: Subject, values: np.ndarray) -> np.ndarray:
    """A subject's series spread over all frames, NaN where it is absent."""
    return values_at(subject, values, analysis.times).astype(np.float32)


def _over_time(analysis: Analysis, subject: Subject, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if isinstance(subject, Person):
        return analysis.times, by_frame(analysis, subject, values)
    return subject.times, values


def charts(analysis: Analysis, subject: Subject, modality: str) -> list[Chart]:
    """The modality's declared charts, without those for which nothing was measured."""
    filled = (
        Chart(spec.title, spec.x_label, _curves(analysis, subject, modality, spec))
        for spec in modalities(analysis)[modality].charts
    )
    return [chart for chart in filled if chart.curves]


def _curves(analysis: Analysis, subject: Subject, modality: str, spec: ChartSpec) -> list[Curve]:
    evidence = subject.evidence_of(modality)
    if spec.x is not None:
        plots = evidence.plots
        return [
            Curve(line.label, plots[spec.x], line.convert(plots[line.key]), LINE_COLOURS[line.colour], line.dashed)
            for line in spec.lines
            if line.key in plots and spec.x in plots
        ]
    series = [
        (line.label, line.convert(evidence.series[line.key]), LINE_COLOURS[line.colour], line.dashed)
        for line in spec.lines
        if line.key in evidence.series
    ]
    if spec.per_detector:
        series += [
            (model_label(analysis, model), result.lane, colour, False)
            for (model, result), colour in zip(evidence.detectors.items(), cycle(LINE_COLOURS.values()))
            if result.lane is not None
        ]
    return [Curve(label, *_over_time(analysis, subject, y), colour, dashed) for label, y, colour, dashed in series]


def ratio_chart(analysis: Analysis, subject: Subject, verdict: Verdict) -> Chart:
    """A subject's log10 LR over time, with flagged stretches in orange, and cuts and damage in grey."""
    interrupted = np.zeros(len(analysis.times), bool)
    interrupted[analysis.cuts] = interrupted[analysis.damaged] = True
    bands = [Band(segment.start, segment.end, ORANGE) for segment in verdict.segments]
    bands += [Band(analysis.times[first], analysis.times[last], GREY) for first, last in stretches(interrupted)]
    curve = Curve("", *_over_time(analysis, subject, frame_lrs(analysis, subject)), BLUE)
    return Chart(f"{subject.label}: log10 LR over time", SECONDS, [curve], bands, (-SIGNS_AT, SIGNS_AT))
