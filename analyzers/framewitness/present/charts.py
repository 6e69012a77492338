"""What to plot for each kind of evidence. The window and the report draw the same charts."""

from dataclasses import dataclass, field
from itertools import cycle

import numpy as np

from framewitness.records import Analysis, Outcome, Person

BLUE, ORANGE, GREEN, PINK, GREY = "#3d9be0", "#e07b1f", "#1fa784", "#cc79a7", "#8c939b"
"""After Okabe and Ito: distinct to colour-blind readers, and visible on white and on black."""
OUTCOME_COLOURS = {
    Outcome.SIGNS: ORANGE,
    Outcome.NO_SIGNS: BLUE,
    Outcome.INCONCLUSIVE: GREY,
    Outcome.NOT_ASSESSED: GREY,
}


@dataclass(frozen=True)
class Curve:
    name: str
    x: np.ndarray
    y: np.ndarray
    """NaN breaks the line."""
    colour: str
    dashed: bool = False


@dataclass(frozen=True)
class Chart:
    title: str
    x_label: str
    curves: list[Curve] = field(default_factory=list)

    @property
    def over_time(self) -> bool:
        return self.x_label == "Seconds"


def by_frame(analysis: Analysis, person: Person, values: np.ndarray) -> np.ndarray:
    """A person's series spread over all frames, NaN where they are absent."""
    spread = np.full(len(analysis.times), np.nan, np.float32)
    spread[person.track.frames] = values
    return spread


def model_label(analysis: Analysis, model: str) -> str:
    return f"{model} (not for forensic use)" if model in analysis.options.not_forensic else model


def charts(analysis: Analysis, person: Person, modality: str) -> list[Chart]:
    series, plots = person.evidence[modality].series, person.evidence[modality].plots

    def timed(name: str, key: str, colour: str) -> Curve:
        return Curve(name, analysis.times, by_frame(analysis, person, series[key]), colour)

    if modality == "spatial" and "score" in series:
        keys = [key for key in series if key.startswith("lane.")]
        inks = cycle((BLUE, GREEN, PINK, ORANGE, GREY))
        curves = [timed(model_label(analysis, key.removeprefix("lane.")), key, next(inks)) for key in keys]
        return [Chart("Detector score (higher is more suspect)", "Seconds", curves)]
    if modality == "temporal" and "score" in series:
        return [Chart("Window score (higher is more suspect)", "Seconds", [timed("", "score", BLUE)])]
    if modality == "spectrum" and plots:
        curves = [
            Curve("Real faces", plots["frequency"], plots["low"], GREY, dashed=True),
            Curve("", plots["frequency"], plots["high"], GREY, dashed=True),
            Curve("This person", plots["frequency"], plots["profile"], BLUE),
        ]
        return [Chart("Radial profile (log10 power)", "Cycles a pixel", curves)]
    if modality == "pulse" and plots:
        colours = {"Background": GREY, "Green": GREEN, "CHROM": PINK, "POS": BLUE}
        curves = [Curve(name, plots["bpm"], 100 * np.sqrt(plots[name]), colour) for name, colour in colours.items()]
        return [
            Chart("Skin colour (%)", "Seconds", [timed("", "wave", BLUE)]),
            Chart("Amplitude (%)", "Beats a minute", curves),
        ]
    if modality == "sync" and "opening" in series:
        lines = [("Speech", "loudness", GREY), ("Mouth opening", "opening", BLUE)]
        found = [Chart("Mouth and speech", "Seconds", [timed(*line) for line in lines if line[1] in series])]
        if plots:
            found.append(Chart("Match", "Sound later by (ms)", [Curve("", plots["offset_ms"], plots["match"], BLUE)]))
        return found
    return []
