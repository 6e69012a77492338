"""The heat maps that an analysis keeps for every scored frame."""

import cv2
import numpy as np

from framewitness.media.crop import square_around
from framewitness.media.heat import Heat
from framewitness.records import Person


def ceiling(person: Person, row: int) -> float:
    """The frame's spatial score, or infinity while it has none."""
    scores = person.evidence["spatial"].series.get("score")
    return float(scores[row]) if scores is not None and np.isfinite(scores[row]) else np.inf


def stored_heat(person: Person, frame: int, model: str | None = None) -> Heat | None:
    """One detector's map, or the mean of those that saw this frame."""
    row, spatial = person.track.row(frame), person.evidence["spatial"]
    if row is None or not spatial.measured:
        return None
    maps = [
        cv2.resize(values[row].astype(np.float32), (35, 35), interpolation=cv2.INTER_CUBIC)
        for name, values in spatial.series.items()
        if name.startswith("heat.") and model in (None, name.removeprefix("heat.")) and np.isfinite(values[row]).all()
    ]
    square = square_around(person.track.boxes[row], spatial.features["heat_scale"], spatial.features["heat_drop"])
    return Heat(np.mean(maps, axis=0), square, ceiling(person, row)) if maps else None
