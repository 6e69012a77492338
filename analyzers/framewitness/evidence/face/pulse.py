"""Pulse evidence: a heartbeat in the colour of forehead and cheeks, with the background as a control.

Compression wipes the pulse from real faces and good swaps inherit one, so finding a pulse scores zero, and its
absence scores only where the picture is clean enough for one to have shown.
"""

from dataclasses import replace

import cv2
import numpy as np

from framewitness.evidence.face import rppg
from framewitness.evidence.face.extractor import FaceContext, FeatureExtractor, Measurements, TrackedFace
from framewitness.faces.align import ALIGNED_SIZE
from framewitness.faces.observations import FaceObservation
from framewitness.faces.skin import SKIN_REGIONS
from framewitness.records import Evidence, FaceQuality, Series
from framewitness.series import resample

MIN_RUN_SECONDS = 3.5
"""Of unbroken face. It holds between two and three of the slowest beats."""
MIN_FRAME_RATE = 8
"""Frames a second. It gives three samples of each of the fastest beats."""
MAX_RUN_FRAMES = 5400
"""Longer runs are filtered in parts, which keeps memory flat."""
MIN_AMPLITUDE = 1.5e-4
"""The relative change of colour under which a rhythm is rounding error."""
ORDINARY_AMPLITUDE = 6e-4
"""A relative change that an ordinary pulse reaches and a codec's rhythm does not."""
MIN_AGREEING_PATCHES = 3
"""Patches of skin that must each show the rate by themselves, since one or two may move with the jaw."""
NOISE_PROMINENCE = (3.5, 6, 12, 30, 60), (11.5, 9.8, 9.2, 6.2, 4)
"""Seconds of signal, and the prominence in dB that simulated noise reaches in so much about one time in twenty."""
_PATCHES = [
    np.s_[
        round(top * ALIGNED_SIZE) : round(bottom * ALIGNED_SIZE),
        round(left * ALIGNED_SIZE) : round(right * ALIGNED_SIZE),
    ]
    for left, top, right, bottom in SKIN_REGIONS.values()
]


class PulseExtractor(FeatureExtractor):
    """Records the mean colour of each patch of skin, and last that of the background."""

    derived_series = (*FeatureExtractor.derived_series, "wave")

    def __init__(self, context: FaceContext) -> None:
        super().__init__(context)
        self._background: np.ndarray | None = None

    def see(self, observation: FaceObservation, row: int) -> None:
        if observation.quality != FaceQuality.USABLE or self.context.options.depth == "quick":
            return
        if self._background is None:  # Fixed for the tracklet: a mask that moved would make its own signal.
            self._background = _background_mask(observation)
        colours = [cv2.mean(observation.aligned[patch])[:3] for patch in _PATCHES]
        self.columns.put("colours", row, [*colours, cv2.mean(observation.thumbnail, self._background)[:3]])
        self.columns.put("key", row, observation.frame.key, np.float16)

    @staticmethod
    def summarise(face: TrackedFace, measurements: Measurements) -> Evidence:
        if face.options.depth == "quick":
            return Evidence(reason="a quick analysis skips the frames that a pulse needs")
        times, series = face.times, measurements.series
        runs = face.runs_lasting(MIN_RUN_SECONDS, MAX_RUN_FRAMES)
        if not runs or "colours" not in series:
            return Evidence(reason=f"a pulse needs {MIN_RUN_SECONDS} s of unbroken face", series=series)
        runs = [rows for rows in runs if len(rows) >= MIN_FRAME_RATE * (times[rows[-1]] - times[rows[0]])]
        if not runs:
            return Evidence(reason=f"a pulse needs {MIN_FRAME_RATE} frames a second", series=series)
        rhythm = _SkinRhythm(series, times, runs)
        evidence = Evidence(
            features={"snr_db": rhythm.prominence_db, "regions_agreeing": rhythm.agreeing, "seconds": rhythm.seconds},
            series={**series, "wave": rhythm.wave},
            plots={"bpm": rppg.BPM, **rhythm.spectra, "Background": rhythm.background["POS"]},
        )
        doubt = rhythm.doubt()
        if doubt is None:
            bpm = rhythm.stated_bpm()
            remark = (
                f"{bpm:.0f} bpm, {rhythm.prominence_db:.0f} dB above the noise, "
                f"in {rhythm.agreeing} of {len(SKIN_REGIONS)} patches of skin."
            )
            return replace(evidence, score=0.0, remark=remark, features={**evidence.features, "bpm": bpm})
        if rhythm.could_hide_a_pulse():
            return replace(evidence, reason=f"{doubt}; a pulse could be hidden")
        return replace(evidence, score=1.0, remark=f"No pulse: {doubt}. Compression alone often does this.")


def _background_mask(observation: FaceObservation) -> np.ndarray:
    """The part of the frame's thumbnail that is neither the head nor the body below it."""
    face, thumbnail = observation.face, observation.thumbnail
    scale = np.divide(thumbnail.shape[1::-1], observation.frame.image.shape[1::-1])
    centre, reach = (face.box[:2] + face.box[2:]) / 2, 0.75 * face.size
    (left, top), (right, _) = (np.maximum((centre + way * reach) * scale, 0).astype(int) for way in (-1, 1))
    mask = np.ones(thumbnail.shape[:2], np.uint8)
    mask[top:, left : right + 1] = 0
    return mask


class _SkinRhythm:
    """The strongest rhythm in one person's skin colour, and the controls that could explain it away."""

    def __init__(self, series: Series, times: np.ndarray, runs: list[np.ndarray]) -> None:
        clocks = [np.arange(times[rows[0]], times[rows[-1]], 1 / rppg.SAMPLE_RATE) for rows in runs]
        lengths = [len(clock) for clock in clocks]
        self.seconds, self._longest_seconds = sum(lengths) / rppg.SAMPLE_RATE, max(lengths) / rppg.SAMPLE_RATE

        def resampled(key: str) -> list[np.ndarray]:
            return [resample(series[key][rows], times[rows], clock) for rows, clock in zip(runs, clocks, strict=True)]

        waves = [rppg.pulse_waves(colours) for colours in resampled("colours")]
        # Each patch counts by how quiet it is, so that hair or a moving cheek does not drown the others.
        weights = 1 / (np.average([wave["POS"][:, :-1].var(axis=0) for wave in waves], 0, lengths) + 1e-12)
        skin = {name: [wave[name][:, :-1] @ (weights / weights.sum()) for wave in waves] for name in waves[0]}
        self.spectra = {name: rppg.power_spectrum(signals) for name, signals in skin.items()}
        by_patch = {name: rppg.power_spectrum([wave[name] for wave in waves]).T for name in ("POS", "Green")}
        self.background = {name: spectra[-1] for name, spectra in by_patch.items()}
        self._key_frame_spectrum = rppg.power_spectrum([keys - keys.mean() for keys in resampled("key")])

        flattened = rppg.without_slope(self.spectra["POS"])
        self._peak = int(flattened.argmax())
        self._bpm, self._amplitude = float(rppg.BPM[self._peak]), float(np.sqrt(self.spectra["POS"][self._peak]))
        self.prominence_db = self._prominence_in(flattened)
        rates = rppg.BPM[[rppg.without_slope(patch).argmax() for patch in by_patch["POS"][:-1]]]
        tolerance_bpm = max(4, 25 / self._longest_seconds)  # A short run gives a broad peak.
        self.agreeing = int((np.abs(rates - self._bpm) <= tolerance_bpm).sum())

        self.wave = np.full(len(times), np.nan, np.float32)
        """The skin's change of colour in per cent, for each row of the track."""
        for rows, clock, signal in zip(runs, clocks, skin["POS"], strict=True):
            self.wave[rows] = 100 * np.interp(times[rows], clock, rppg.band_pass(signal))

    def _prominence_in(self, spectrum: np.ndarray) -> float:
        return rppg.prominence(spectrum, self._bpm, self._longest_seconds)

    def _needed_db(self) -> float:
        seconds, decibels = NOISE_PROMINENCE
        return float(np.interp(np.log(self.seconds), np.log(seconds), decibels))

    def _shows_in(self, control: np.ndarray, method: str, share: float) -> bool:
        """Whether the rate stands out of a control's spectrum, with over `share` of its amplitude in the skin."""
        return self._prominence_in(control) > 5 and control[self._peak] > share**2 * self.spectra[method][self._peak]

    def doubt(self) -> str | None:
        """Why the rhythm cannot be called a pulse, or None if it can."""
        if (
            self._amplitude < MIN_AMPLITUDE
            or self.prominence_db < self._needed_db()
            or self.agreeing < MIN_AGREEING_PATCHES
            or self._peak in (0, len(rppg.BPM) - 1)
        ):
            return "no steady rhythm shows in the skin"
        if any(self._shows_in(spectrum, method, 0.4) for method, spectrum in self.background.items()):
            return "the skin's rhythm shows in the background too, so it comes from the light or the codec"
        if self._shows_in(self.spectra["Green"], "POS", 8):
            return (
                "the skin's rhythm is one of brightness rather than colour, so it comes from the light or from movement"
            )
        if self._amplitude < ORDINARY_AMPLITUDE and self._prominence_in(self._key_frame_spectrum) > 3:
            return "the skin's rhythm is that of the codec's key frames"
        return None

    def stated_bpm(self) -> float:
        """Taking the slope off shifts a broad peak a little, so the rate is read from the plain spectrum."""
        return float(rppg.BPM[np.where(np.abs(rppg.BPM - self._bpm) <= 3, self.spectra["POS"], 0).argmax()])

    def could_hide_a_pulse(self) -> bool:
        """Whether the noise, or the doubted rhythm, is strong enough to cover an ordinary pulse."""
        noise_floor = np.median(self.spectra["POS"]) * 10 ** (self._needed_db() / 10)
        return bool(noise_floor > ORDINARY_AMPLITUDE**2 or self._amplitude >= ORDINARY_AMPLITUDE)
