"""The kinds of evidence, and what to tell a reader about each."""

from typing import NamedTuple

from framewitness.errors import FramewitnessError


class Modality(NamedTuple):
    title: str
    measures: str
    one_sided: bool = False
    """It may count towards manipulation, never against."""


MODALITIES = {
    "spatial": Modality("Spatial", "Traces of editing or synthesis in single frames of the face."),
    "temporal": Modality("Temporal", "Flicker and unnatural change in the face over 16 frames."),
    "spectrum": Modality("Spectrum", "Fine detail, against real faces of like size and compression."),
    "pulse": Modality("Pulse", "A heartbeat in the skin's colour. Finding one clears nobody.", one_sided=True),
    "sync": Modality("Sync", "Mouth movement against speech. Cloned voices are not detected."),
}


def check_modality(name: str) -> str:
    if name.lower() not in MODALITIES:
        raise FramewitnessError(f"There is no modality called {name!r}; they are {', '.join(MODALITIES)}.")
    return name.lower()
