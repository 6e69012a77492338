"""The face question and the five modalities that answer it."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from framewitness.declaration import Analyzer, Caveat, ChartSpec, Inset, Lane, Line, Question, Reads

if TYPE_CHECKING:
    import numpy as np

FACE = Question(
    "face",
    "Face",
    asks="Was a face swapped, re-enacted or lip-synced?",
    kind="person",
    about="the face",
    suspect="a manipulated face",
    innocent="an unaltered face",
    absent="no face was found",
)

SPATIAL = Analyzer(
    "spatial",
    "Spatial",
    "Traces of editing in single frames.",
    Reads.FACES,
    "framewitness.evidence.face.spatial:SpatialExtractor",
    FACE,
    charts=(ChartSpec("Detector score (higher is more suspect)", per_detector=True),),
    # Both features run from 0 to 1: softness up to the worst blur that is still judged, integrity up to intact frames.
    caveats=(
        Caveat(
            "The face is soft or heavily compressed, which makes the detectors less reliable.", "softness", above=0.4
        ),
        Caveat("The picture is grainy, which hides traces, so the evidence counts for less.", "graininess", 0.7),
        Caveat("Many frames are black, frozen or smeared, and were given less weight.", "integrity", below=0.7),
    ),
)

TEMPORAL = Analyzer(
    "temporal",
    "Temporal",
    "Unnatural change from frame to frame.",
    Reads.FACES,
    "framewitness.evidence.face.temporal:TemporalExtractor",
    FACE,
    weights=("temporal",),
    charts=(ChartSpec("Window score (higher is more suspect)", lines=(Line("", "score"),)),),
)


def _spectrum_figures(features: Mapping[str, float]) -> str:
    if "peak_db" not in features:
        return ""
    return f"Strongest repeating pattern: {features['peak_db']:.0f} dB, where {features['usual_peak_db']:.0f} is usual."


SPECTRUM = Analyzer(
    "spectrum",
    "Spectrum",
    "Fine detail, against similar real faces.",
    Reads.FACES,
    "framewitness.evidence.face.spectrum:SpectrumExtractor",
    FACE,
    weights=("spectrum",),
    charts=(
        ChartSpec(
            "Radial profile (log10 power)",
            "Cycles a pixel",
            (
                Line("Real faces", "low", "grey", dashed=True),
                Line("", "high", "grey", dashed=True),
                Line("This person", "profile"),
            ),
            x="frequency",
        ),
    ),
    inset=Inset(
        "2D spectrum of the face",
        "Coarse shapes lie in the middle and fine detail at the edges.",
        "framewitness.evidence.face.insets:spectrum",
    ),
    figures=_spectrum_figures,
)


def _pulse_figures(features: Mapping[str, float]) -> str:
    if "snr_db" not in features or "bpm" in features:
        return ""
    return f"The best peak is {features['snr_db']:.0f} dB above the noise."


def _amplitude_percent(power: "np.ndarray") -> "np.ndarray":
    return 100 * power**0.5


PULSE = Analyzer(
    "pulse",
    "Pulse",
    "A heartbeat in the skin; it clears nobody.",
    Reads.FACES,
    "framewitness.evidence.face.pulse:PulseExtractor",
    FACE,
    one_sided=True,
    lane=Lane("wave", signed=False),
    charts=(
        ChartSpec("Skin colour (%)", lines=(Line("", "wave"),)),
        ChartSpec(
            "Amplitude (%)",
            "Beats a minute",
            (
                Line("Background", "Background", "grey", convert=_amplitude_percent),
                Line("Green", "Green", "green", convert=_amplitude_percent),
                Line("CHROM", "CHROM", "pink", convert=_amplitude_percent),
                Line("POS", "POS", convert=_amplitude_percent),
            ),
            x="bpm",
        ),
    ),
    inset=Inset(
        "Patches of skin that are measured",
        "The pulse is read from the mean colour of each patch.",
        "framewitness.evidence.face.insets:skin_patches",
    ),
    columns={"pulse_wave": "wave"},
    json_keys={"pulse_bpm": "bpm"},
    figures=_pulse_figures,
)


def _sync_figures(features: Mapping[str, float]) -> str:
    limit = "Cloned voices are not detected."
    if "rms_db" not in features:
        return limit
    return f"Level {features['rms_db']:.0f} dBFS; speech {features['speech_share']:.0%} of the time. {limit}"


SYNC = Analyzer(
    "sync",
    "Sync",
    "Mouth against speech; blind to cloned voices.",
    Reads.FACES,
    "framewitness.evidence.face.sync:SyncExtractor",
    FACE,
    weights=("sync",),
    lane=Lane("opening", signed=False),
    charts=(
        ChartSpec("Mouth and speech", lines=(Line("Speech", "loudness", "grey"), Line("Mouth opening", "opening"))),
        ChartSpec("Match", "Sound later by (ms)", (Line("", "match"),), x="offset_ms"),
    ),
    columns={"mouth_opening": "opening", "speech_loudness": "loudness"},
    json_keys={"sync_offset_ms": "offset_ms"},
    figures=_sync_figures,
)
