"""Sync evidence: does this person's mouth move with the speech, how closely, and with what offset?

Silence, music, a voice-over and a listener on screen are all ordinary, so none of them gets a score.
"""

import numpy as np

from framewitness.evidence.face import lipsync
from framewitness.evidence.face.extractor import FaceContext, FeatureExtractor, Measurements, TrackedFace
from framewitness.faces.mouth import mouth_crop, mouth_features, opening_speed
from framewitness.faces.observations import FaceObservation
from framewitness.models.scorers import load_arrays
from framewitness.records import Evidence, FaceQuality, Series
from framewitness.series import moving_mean

MIN_RUN_SECONDS = 1.2
"""Of unbroken face. At the largest offset that is tried, most of such a run still overlaps its sound."""
MAX_RUN_FRAMES = 600
"""Longer runs are matched in parts, which keeps memory flat."""
SILENT_DB = -60
"""The level, in dB of full scale, under which nothing can be heard at an ordinary volume."""
MIN_SYLLABLE_SWING_DB = 1.5
"""How far speech rises and falls about its own level within a second. A held note or steady noise does less."""
MIN_SPEECH_SHARE = 0.2
"""The share of a run in which speech must be heard. Real speech has long pauses."""
MIN_MOUTH_MOVEMENT = 0.08
"""The standard deviation of `opening_speed`, in aligned pixels a frame, under which the mouth is at rest."""
MIN_MATCH = 6.0
"""The `lipsync.match` that about nine in ten unrelated pairs of mouth and voice stay under."""
IN_STEP_MS = 60
"""An offset under this, a frame and a half, is within the error of the measurement."""


class SyncExtractor(FeatureExtractor):
    """Records the sound's band levels and the mouth's features at each frame."""

    derived_series = (*FeatureExtractor.derived_series, "opening", "loudness")

    def __init__(self, context: FaceContext) -> None:
        super().__init__(context)
        self._last_mouth: np.ndarray | None = None

    def see(self, observation: FaceObservation, row: int) -> None:
        if self.context.soundtrack is None:
            return
        self.columns.put("bands", row, self.context.soundtrack.at(observation.frame.time), np.float16)
        mouth = mouth_crop(observation.aligned)
        if observation.quality == FaceQuality.USABLE and self.context.options.depth == "full":
            before = mouth if self._last_mouth is None else self._last_mouth
            self.columns.put("mouth", row, mouth_features(mouth, before), np.float16)
        self._last_mouth = mouth

    @staticmethod
    def summarise(face: TrackedFace, measurements: Measurements) -> Evidence:
        series = measurements.series
        if "bands" not in series:
            return Evidence(reason="the file has no sound")
        times, bands = face.times, series["bands"].astype(np.float32)
        power = (10 ** (bands / 10)).sum(axis=1, dtype=float)
        speech = voice_activity(bands, times)
        features = {"rms_db": float(10 * np.log10(power.mean())), "speech_share": float(speech.mean())}

        def unassessed(reason: str, plots: Series | None = None) -> Evidence:
            return Evidence(reason=reason, features=features, series=series, plots=plots or {})

        if features["rms_db"] < SILENT_DB:
            return unassessed("the sound is silent, as in many ordinary clips")
        if face.options.depth == "quick":
            return unassessed("a quick analysis skips the frames that sync needs")
        runs = face.runs_lasting(MIN_RUN_SECONDS, MAX_RUN_FRAMES)
        if not runs:
            return unassessed(f"it needs {MIN_RUN_SECONDS} s of unbroken face")
        speed = opening_speed(series["mouth"])
        opening = np.where(np.isfinite(speed), np.nancumsum(speed), np.nan)
        loudness = np.maximum(10 * np.log10(power), features["rms_db"] - 25)  # Pauses would flatten the curve.
        series = {**series, "opening": _standardised(opening, times), "loudness": _standardised(loudness, times)}
        runs = [rows for rows in runs if speech[rows].mean() >= MIN_SPEECH_SHARE]
        if not runs:
            return unassessed("no speech is heard while this person is on screen")
        runs = [rows for rows in runs if speed[rows].std() >= MIN_MOUTH_MOVEMENT]
        if not runs:
            return unassessed("the mouth hardly moves, so the voice is someone else's")

        signals = (lipsync.signals(series["mouth"][rows], bands[rows], times[rows]) for rows in runs)
        curve = lipsync.match(signals, load_arrays("sync"))
        peak, plots = int(curve.argmax()), {"offset_ms": lipsync.OFFSETS_MS, "match": curve}
        features["match"] = float(curve[peak])
        if curve[peak] < MIN_MATCH or peak in (0, len(curve) - 1):
            reason = "the sound does not clearly follow this mouth, as with a voice-over or a short clip"
            return unassessed(reason, plots)
        features["offset_ms"] = offset = _peak_offset_ms(curve, peak)
        timing = f"with the sound {abs(offset):.0f} ms {'late' if offset > 0 else 'early'}"
        remark = f"The mouth follows the speech, {'in step' if abs(offset) < IN_STEP_MS else timing}."
        seconds = sum(times[rows[-1]] - times[rows[0]] for rows in runs)
        looseness = -float(curve[peak] / np.sqrt(seconds * lipsync.SAMPLE_RATE))
        return Evidence(looseness, remark=remark, features=features, series=series, plots=plots)


def voice_activity(bands: np.ndarray, times: np.ndarray) -> np.ndarray:
    """For each row, whether the bands from 300 Hz to 4 kHz are audible and rise and fall at the pace of syllables."""
    level = 10 * np.log10((10 ** (bands[:, 1:7] / 10)).sum(axis=1))
    swing = np.sqrt(moving_mean((level - moving_mean(level, times, 0.5)) ** 2, times, 1.0))
    return (moving_mean(level, times, 0.3) > SILENT_DB) & (swing > MIN_SYLLABLE_SWING_DB)


def _peak_offset_ms(curve: np.ndarray, peak: int) -> float:
    """The top of the parabola through the peak and its two neighbours."""
    early, top, late = curve[peak - 1 : peak + 2]
    return float(lipsync.OFFSETS_MS[peak] + 500 / lipsync.SAMPLE_RATE * (early - late) / (early - 2 * top + late))


def _standardised(values: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Without drift and with a standard deviation of 1, so that mouth and sound fit on one chart."""
    centred = values - moving_mean(values, times, 1.0)
    return (centred / (np.nanstd(centred) + 1e-9)).astype(np.float32)
