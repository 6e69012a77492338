"""Sync evidence: does this person's mouth move with the speech, how closely, and with what offset?

Silence, music, a voice-over and a listener on screen are all ordinary, so none of them gets a score.
"""

import numpy as np

from framewitness.evidence.base import AnalysisContext, FeatureColumns, FeatureExtractor, Subject
from framewitness.evidence.face import lipsync
from framewitness.faces.mouth import describe, mouth_of, opening_speed
from framewitness.faces.sightings import Sighting
from framewitness.models.scorers import table
from framewitness.records import Evidence, FaceQuality
from framewitness.series import moving_mean

SHORTEST = 1.2
"""Seconds of unbroken face."""
LONGEST_RUN = 600
"""Longer runs are matched in parts, which keeps memory flat."""
SILENT_DB = -60
LEAST_SPEECH = 0.2
LEAST_MOVEMENT = 0.08
CONVINCING = 6.0
"""The match that about nine in ten unrelated pairs of mouth and voice stay under."""


class SyncExtractor(FeatureExtractor):
    def __init__(self, bench: AnalysisContext, sheet: FeatureColumns) -> None:
        super().__init__(bench, sheet)
        self._before: np.ndarray | None = None

    def see(self, sighting: Sighting, row: int) -> None:
        if not self.bench.soundtrack.present:
            return
        self.sheet.put("bands", row, self.bench.soundtrack.at(sighting.frame.time), np.float16)
        before, self._before = self._before, mouth_of(sighting.stable)
        if sighting.unfit == FaceQuality.USABLE and self.bench.options.depth == "full":
            self.sheet.put("mouth", row, describe(self._before, self._before if before is None else before), np.float16)


def voice_activity(bands: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Where the speech bands are audible and rise and fall at the pace of syllables."""
    level = 10 * np.log10((10 ** (bands[:, 1:7] / 10)).sum(axis=1))
    swing = np.sqrt(moving_mean((level - moving_mean(level, times, 0.5)) ** 2, times, 1.0))
    return (moving_mean(level, times, 0.3) > SILENT_DB) & (swing > 1.5)


def _for_display(values: np.ndarray, times: np.ndarray) -> np.ndarray:
    centred = values - moving_mean(values, times, 1.0)
    return (centred / (np.nanstd(centred) + 1e-9)).astype(np.float32)


def summarise(subject: Subject, series: dict[str, np.ndarray]) -> Evidence:
    if "bands" not in series:
        return Evidence(reason="the file has no sound")
    times, bands = subject.times, series["bands"].astype(np.float32)
    power = (10 ** (bands / 10)).sum(axis=1, dtype=float)
    speech = voice_activity(bands, times)
    features = {"rms_db": float(10 * np.log10(power.mean())), "speech_share": float(speech.mean())}

    def unassessed(reason: str, plots: dict[str, np.ndarray] | None = None) -> Evidence:
        return Evidence(None, reason, "", features, series, plots or {})

    if features["rms_db"] < SILENT_DB:
        return unassessed("the sound is silent, as in many ordinary clips")
    if subject.options.depth == "quick":
        return unassessed("a quick analysis skips the frames that sync needs")
    runs = subject.runs_lasting(SHORTEST, LONGEST_RUN)
    if not runs:
        return unassessed(f"it needs {SHORTEST} s of unbroken face")
    speed = opening_speed(series["mouth"])
    opening = np.where(np.isfinite(speed), np.nancumsum(speed), np.nan)
    loudness = np.maximum(10 * np.log10(power), features["rms_db"] - 25)
    series = {**series, "opening": _for_display(opening, times), "loudness": _for_display(loudness, times)}
    runs = [rows for rows in runs if speech[rows].mean() >= LEAST_SPEECH]
    if not runs:
        return unassessed("no speech is heard while this person is on screen")
    runs = [rows for rows in runs if speed[rows].std() >= LEAST_MOVEMENT]
    if not runs:
        return unassessed("the mouth hardly moves, so the voice is someone else's")

    curve = lipsync.match((lipsync.signals(series["mouth"][r], bands[r], times[r]) for r in runs), table("sync"))
    peak, plots = int(curve.argmax()), {"offset_ms": lipsync.OFFSETS_MS, "match": curve}
    features["match"] = float(curve[peak])
    if curve[peak] < CONVINCING or peak in (0, len(curve) - 1):
        reason = "the sound does not clearly follow this mouth, as with a voice-over or a short clip"
        return unassessed(reason, plots)
    early, top, late = curve[peak - 1 : peak + 2]
    offset = float(lipsync.OFFSETS_MS[peak] + 500 / lipsync.RATE * (early - late) / (early - 2 * top + late))
    seconds = sum(times[rows[-1]] - times[rows[0]] for rows in runs)
    timing = (
        "in step" if abs(offset) < 60 else f"with the sound {abs(offset):.0f} ms {'late' if offset > 0 else 'early'}"
    )
    remark = f"The mouth follows the speech, {timing}."
    looseness = -float(top / np.sqrt(seconds * lipsync.RATE))
    return Evidence(looseness, None, remark, {**features, "offset_ms": offset}, series, plots)
