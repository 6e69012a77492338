import cv2
import numpy as np
import pytest

from framewitness.faces.spectra import spectrum_of
from measures import main_piece, measure
from videos import CORPUS, face_frames, ffmpeg, needs_corpus, write

MOMENTS = np.arange(32000) / 16000
SYLLABLES = np.sin(2 * np.pi * 2.1 * MOMENTS) ** 2 * np.random.default_rng(0).normal(0, 0.1, 32000)


@pytest.mark.parametrize(
    ("sound", "reason"),
    [
        (None, "no sound"),
        (0 * MOMENTS, "silent"),
        (0.2 * np.sin(3000 * MOMENTS), "no speech"),
        (SYLLABLES, "hardly moves"),
    ],
    ids=["muted", "silent", "a held note", "listener"],
)
def test_ordinary_sound_gets_no_score(sound, reason, tmp_path):
    evidence = measure(write(tmp_path / "a.mp4", face_frames(50, who=1), sound=sound), "sync")
    assert evidence.score is None and reason in evidence.reason


@needs_corpus
def test_shifted_sound_is_measured(tmp_path):
    path = CORPUS / "originals" / "real-with-sound.mp4"
    piece = main_piece(path)
    own = measure(path, "sync", piece).features["offset_ms"]
    for shift in -0.4, 0.2:
        ffmpeg(
            "-i", path, "-itsoffset", shift, "-i", path, "-map", "0:v", "-map", "1:a", "-c", "copy", tmp_path / "a.mkv"
        )
        assert measure(tmp_path / "a.mkv", "sync", piece).features["offset_ms"] - own == pytest.approx(
            1000 * shift, abs=80
        )


def test_the_spectrum_sees_blur_and_patterns_but_not_the_block_grid():
    noise = np.random.default_rng(0).normal(128, 12, (200, 200, 1)).repeat(3, axis=2)
    y, x = np.indices((200, 200, 1))[:2]

    def of(image):
        return spectrum_of(image.astype(np.uint8), np.array([20, 20, 180, 180]))

    assert of(cv2.GaussianBlur(noise, (0, 0), 1.5)).ratio < of(noise).ratio - 1
    assert of(noise + 15 * np.sin(2 * np.pi * (0.29 * x + 0.16 * y))).peak > of(noise).peak + 1.5
    assert of(noise + 15 * np.sin(2 * np.pi * (x / 4 + y / 8))).peak < of(noise).peak + 1
