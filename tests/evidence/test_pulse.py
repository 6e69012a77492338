import numpy as np
import pytest

from framewitness.evidence.face.extractor import Measurements, TrackedFace
from framewitness.evidence.face.pulse import PulseExtractor
from framewitness.records import Options
from measures import measure
from records_for_tests import track_of
from videos import animate, portrait, write

FACE = portrait(1)[20:220, 30:230]
UNEVEN = np.cumsum(np.random.default_rng(0).choice([1 / 60, 1 / 30, 1 / 15], 280))


def pulse(tmp_path, times, crf="12", g="250", **options):
    encoding = {"crf": crf, "g": g, "x264-params": "cpu-independent=1"}  # Else the bytes vary from run to run.
    return measure(write(tmp_path / "a.mp4", animate(FACE, times, **options), times, **encoding), "pulse")


@pytest.mark.parametrize(
    ("times", "bpm"),
    [(np.arange(192) / 24, 50), (np.arange(240) / 30, 140), (np.arange(360) / 60, 95), (UNEVEN, 68)],
    ids=["24 fps", "30 fps", "60 fps", "variable"],
)
def test_an_injected_pulse_is_read(times, bpm, tmp_path):
    evidence = pulse(tmp_path, times, bpm=bpm, amplitude=0.005)
    assert evidence.features["bpm"] == pytest.approx(bpm, abs=3) and evidence.score == 0


@pytest.mark.parametrize(
    "options",
    [
        {"sway": 0, "noise": 0},
        {"sway": 0, "g": "20", "crf": "28"},
        {"light": lambda time: 1 + 0.03 * np.sin(2 * np.pi * 1.2 * time)},
        {"light": lambda time: 1 + np.array([0.003, 0.012, 0.006]) * np.sin(2 * np.pi * 1.5 * time)},
    ],
    ids=["photograph", "key frames", "white flicker", "green flicker"],
)
def test_what_is_no_pulse_gives_no_rate(options, tmp_path):
    assert "bpm" not in pulse(tmp_path, np.arange(175) / 25, **options).features


def test_two_seconds_are_too_few(tmp_path):
    evidence = pulse(tmp_path, np.arange(60) / 30, bpm=90, amplitude=0.01)
    assert not evidence.measured and not evidence.features and "3.5 s" in evidence.reason


@pytest.mark.parametrize(("seconds", "most_false"), [(4, 4), (8, 5), (15, 5), (30, 2)])
def test_noise_passes_for_a_pulse_no_more_often_than_the_manual_says(seconds, most_false):
    """These are the first hundred of the runs that docs/evidence.md counts."""
    rng, rows = np.random.default_rng(0), 25 * seconds
    face = TrackedFace(track_of(np.arange(rows)), np.arange(rows) / 25, Options(), np.ones(rows))

    def noise():  # Most of it is common to the patches of skin, which makes them agree.
        common = rng.normal(0, 0.3, (rows, 1, 3)) * np.array([1] * 8 + [0])[:, None]
        return {"colours": 120 + common + rng.normal(0, 0.15, (rows, 9, 3)), "key": np.zeros(rows)}

    assert (
        sum("bpm" in PulseExtractor.summarise(face, Measurements(noise())).features for _ in range(100)) <= most_false
    )
