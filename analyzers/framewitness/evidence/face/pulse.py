"""Pulse evidence: a heartbeat in the colour of forehead and cheeks, with the background as a control.

Compression wipes the pulse from real faces and good swaps inherit one, so finding a pulse scores zero, and its
absence scores only where the picture is clean enough for one to have shown.
"""

import cv2
import numpy as np

from framewitness.evidence.base import FeatureExtractor, Subject
from framewitness.evidence.face import rppg
from framewitness.faces.align import SIZE
from framewitness.faces.sightings import Sighting
from framewitness.faces.skin import REGIONS
from framewitness.records import Evidence, FaceQuality
from framewitness.series import resample

SHORTEST = 3.5
"""Seconds of unbroken face."""
SLOWEST = 8
"""Frames a second."""
LONGEST_RUN = 5400
"""Longer runs are filtered in parts, which keeps memory flat."""
FAINTEST = 1.5e-4
"""Relative amplitude under which a rhythm is rounding error."""
CLEAR = 6e-4
"""An amplitude that an ordinary pulse reaches and a codec's rhythm does not."""
_SLICES = [
    np.s_[round(t * SIZE) : round(b * SIZE), round(x * SIZE) : round(r * SIZE)] for x, t, r, b in REGIONS.values()
]


class PulseExtractor(FeatureExtractor):
    def see(self, sighting: Sighting, row: int) -> None:
        if sighting.unfit != FaceQuality.USABLE or self.bench.options.depth == "quick":
            return
        if not hasattr(self, "_background"):  # Fixed for the piece: a mask that moved would make its own signal.
            scale = np.divide(sighting.glimpse.shape[1::-1], sighting.frame.image.shape[1::-1])
            centre, reach = (sighting.face.box[:2] + sighting.face.box[2:]) / 2, 0.75 * sighting.face.size
            (left, top), (right, _) = (np.maximum((centre + way * reach) * scale, 0).astype(int) for way in (-1, 1))
            self._background = np.ones(sighting.glimpse.shape[:2], np.uint8)
            self._background[top:, left : right + 1] = 0
        colours = [cv2.mean(sighting.stable[patch])[:3] for patch in _SLICES]
        self.sheet.put("colours", row, [*colours, cv2.mean(sighting.glimpse, self._background)[:3]])
        self.sheet.put("key", row, sighting.frame.key, np.float16)


def needed_db(seconds: float) -> float:
    """The prominence that simulated noise reaches about once in twenty-five tries, in this much signal."""
    return float(np.interp(np.log(seconds), np.log([3.5, 6, 12, 30, 60]), [11.5, 9.8, 9.2, 6.2, 4]))


def summarise(subject: Subject, series: dict[str, np.ndarray]) -> Evidence:
    if subject.options.depth == "quick":
        return Evidence(reason="a quick analysis skips the frames that a pulse needs")
    times = subject.times
    runs = subject.runs_lasting(SHORTEST, LONGEST_RUN)
    if not runs or "colours" not in series:
        return Evidence(reason=f"a pulse needs {SHORTEST} s of unbroken face", series=series)
    runs = [rows for rows in runs if len(rows) >= SLOWEST * (times[rows[-1]] - times[rows[0]])]
    if not runs:
        return Evidence(reason=f"a pulse needs {SLOWEST} frames a second", series=series)
    clocks = [np.arange(times[rows[0]], times[rows[-1]], 1 / rppg.RATE) for rows in runs]
    waves = [rppg.waves(resample(series["colours"][r], times[r], clock)) for r, clock in zip(runs, clocks, strict=True)]
    keys = [resample(series["key"][r], times[r], clock) for r, clock in zip(runs, clocks, strict=True)]
    seconds, longest = sum(map(len, clocks)) / rppg.RATE, max(map(len, clocks)) / rppg.RATE

    # Each patch counts by how quiet it is, so that hair or a moving cheek does not drown the others.
    trust = 1 / (np.average([wave["POS"][:, :-1].var(axis=0) for wave in waves], 0, list(map(len, clocks))) + 1e-12)
    skin = {name: [wave[name][:, :-1] @ (trust / trust.sum()) for wave in waves] for name in waves[0]}
    spectra = {name: rppg.power(signals) for name, signals in skin.items()}
    level = rppg.levelled(spectra["POS"])
    peak = int(level.argmax())
    bpm, amplitude = float(rppg.BPM[peak]), float(np.sqrt(spectra["POS"][peak]))
    snr = rppg.prominence(level, bpm, longest)
    patches, green = (rppg.power([wave[name] for wave in waves]).T for name in ("POS", "Green"))
    rates = rppg.BPM[[rppg.levelled(patch).argmax() for patch in patches[:-1]]]
    agreeing = int((np.abs(rates - bpm) <= max(4, 25 / longest)).sum())

    def shows(control: np.ndarray, like: np.ndarray, share: float) -> bool:
        return rppg.prominence(control, bpm, longest) > 5 and control[peak] > share**2 * like[peak]

    rhythm = rppg.power([key - key.mean() for key in keys])
    doubt = None
    if amplitude < FAINTEST or snr < needed_db(seconds) or agreeing < 3 or peak in (0, len(rppg.BPM) - 1):
        doubt = "no steady rhythm shows in the skin"
    elif shows(patches[-1], spectra["POS"], 0.4) or shows(green[-1], spectra["Green"], 0.4):
        doubt = "the skin's rhythm shows in the background too, so it comes from the light or the codec"
    elif shows(spectra["Green"], spectra["POS"], 8):
        doubt = "the skin's rhythm is one of brightness rather than colour, so it comes from the light or from movement"
    elif amplitude < CLEAR and rppg.prominence(rhythm, bpm, longest) > 3:
        doubt = "the skin's rhythm is that of the codec's key frames"

    wave = np.full(len(times), np.nan, np.float32)
    for rows, clock, signal in zip(runs, clocks, skin["POS"], strict=True):
        wave[rows] = 100 * np.interp(times[rows], clock, rppg.band_pass(signal))
    series = {**series, "wave": wave}
    plots = {"bpm": rppg.BPM, **spectra, "Background": patches[-1]}
    features = {"snr_db": snr, "regions_agreeing": agreeing, "seconds": seconds}
    if doubt is None:
        # Levelling shifts a broad peak a little, so the rate is read from the plain spectrum.
        bpm = float(rppg.BPM[np.where(np.abs(rppg.BPM - bpm) <= 3, spectra["POS"], 0).argmax()])
        remark = f"{bpm:.0f} bpm, {snr:.0f} dB above the noise, in {agreeing} of {len(REGIONS)} patches of skin."
        return Evidence(0.0, None, remark, {**features, "bpm": bpm}, series, plots)
    if np.median(spectra["POS"]) * 10 ** (needed_db(seconds) / 10) > CLEAR**2 or amplitude >= CLEAR:
        return Evidence(None, f"{doubt}; a pulse could be hidden", "", features, series, plots)
    return Evidence(1.0, None, f"No pulse: {doubt}. Compression alone often does this.", features, series, plots)
