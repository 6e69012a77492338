"""The kinds of evidence, and what to tell a reader about each."""

from typing import NamedTuple

from framewitness.errors import FramewitnessError


class Modality(NamedTuple):
    title: str
    measures: str
    one_sided: bool = False
    """It may count towards manipulation, never against."""


MODALITIES = {
    "spatial": Modality("Spatial", "Traces of editing in single frames."),
    "temporal": Modality("Temporal", "Unnatural change from frame to frame."),
    "spectrum": Modality("Spectrum", "Fine detail, against similar real faces."),
    "pulse": Modality("Pulse", "A heartbeat in the skin; it clears nobody.", one_sided=True),
    "sync": Modality("Sync", "Mouth against speech; blind to cloned voices."),
}


def check_modality(name: str) -> str:
    if name.lower() not in MODALITIES:
        raise FramewitnessError(f"There is no modality called {name!r}; they are {', '.join(MODALITIES)}.")
    return name.lower()
