"""What the timeline's lanes hold."""

from typing import NamedTuple

import numpy as np

from framewitness.case.state import State
from framewitness.fusion.verdict import frame_lrs
from framewitness.modalities import MODALITIES
from framewitness.present.charts import GREEN, PINK, by_frame
from framewitness.records import Person

_SERIES = {"pulse": "wave", "sync": "opening"}


class Lane(NamedTuple):
    name: str
    values: np.ndarray | None
    """By frame, NaN where not assessed."""
    reach: float
    """The value at the lane's top edge; zero is in the middle."""
    signed: bool = True
    """Above zero points to manipulation."""
    dim: bool = False
    reason: str = ""
    """Written over the lane."""
    height: float = 1
    colour: str = GREEN
    """Of a lane that is not signed."""


def lanes_of(state: State, person: Person) -> list[Lane]:
    analysis, calibration = state.analysis, state.analysis.calibration
    fused = by_frame(analysis, person, frame_lrs(analysis, person, state.settings))
    lanes = [Lane(person.label, fused, max(1.5, calibration.cap), height=2.2)]
    for name, modality in MODALITIES.items():
        evidence, off = person.evidence[name], name in state.settings.off
        # Scores are drawn about the level at which they stop favouring either side.
        centre = calibration.fits[name].centres[name] if name in calibration.fits and name not in _SERIES else 0
        values = evidence.series.get(_SERIES.get(name, "score"))
        if values is None:
            lanes.append(Lane(modality.title, None, 1, dim=True, reason=f"not assessed: {evidence.reason}"))
        elif name in _SERIES:
            reach = 3 * float(np.nanstd(values)) + 1e-9
            lanes.append(
                Lane(
                    modality.title,
                    by_frame(analysis, person, values),
                    reach,
                    signed=False,
                    dim=off or not evidence.measured,
                )
            )
        else:
            dim = off or name not in calibration.fits
            lanes.append(Lane(modality.title, by_frame(analysis, person, values - centre), 3, dim=dim))
        for key, values in evidence.series.items():
            if (model := key.removeprefix("lane.")) != key:
                counts = model not in analysis.options.uncalibrated
                values = by_frame(analysis, person, values - centre * counts)
                remarks = ["not counted"] * (not counts) + ["not for forensic use"] * (
                    model in analysis.options.not_forensic
                )
                lanes.append(Lane(f"   {model}", values, 3, dim=off or not counts, reason="; ".join(remarks)))
    if (integrity := person.evidence["spatial"].series.get("integrity")) is not None:
        lanes.append(Lane("Integrity", by_frame(analysis, person, integrity - 1), 1, signed=False, colour=PINK))
    return lanes
