import cv2
import numpy as np
import pytest

from framewitness.faces.detect import detect_faces
from measures import main_tracklet, measure
from videos import CORPUS, animate, face_frames, ffmpeg, needs_corpus, portrait, write

MOMENTS = np.arange(32000) / 16000
SYLLABLES = np.sin(2 * np.pi * 2.1 * MOMENTS) ** 2 * np.random.default_rng(0).normal(0, 0.1, 32000)
SECONDS = 6


def syllables(seed, times):
    """How far open a talking mouth is, from 0 to 1: syllables of random length and stress, about four a second."""
    rng = np.random.default_rng(seed)
    edges, stress = np.cumsum(rng.uniform(0.16, 0.36, 60)) - 1, rng.uniform(0.3, 1, 60)
    position = np.interp(times, edges, np.arange(60))
    return stress[position.astype(int)] * np.sin(np.pi * position) ** 2


def voice(seed, delay=0.0):
    """A buzz at the pitch of a voice that is as loud as the mouth is open."""
    times = np.arange(16000 * SECONDS) / 16000
    buzz = sum(np.sin(2 * np.pi * 140 * harmonic * times) / harmonic for harmonic in range(1, 40))
    return 0.2 * buzz * (0.02 + syllables(seed, times - delay))


def talking(seed):
    """A portrait whose lower lip and chin drop, and whose mouth shows dark, with each syllable."""
    image, times = portrait(0), np.arange(25 * SECONDS) / 25
    left, right = detect_faces(image, 40)[0].landmarks[3:]
    (x, y), width = (left + right) / 2, np.linalg.norm(right - left)
    rows, columns = np.indices(image.shape[:2], np.float32)
    jaw = np.exp(-(((columns - x) / width) ** 2) - ((rows - y) / (1.5 * width)) ** 2) * (rows > y)
    for time, opening in zip(times, syllables(seed, times), strict=True):
        drop = 0.22 * width * opening
        moved = cv2.remap(image, columns, np.float32(rows - jaw * drop), cv2.INTER_CUBIC)
        gap = np.exp(-(((columns - x) / (0.42 * width)) ** 4) - ((rows - y - drop / 2) / (drop / 2 + 0.1)) ** 4)
        yield from animate((moved * (1 - 0.8 * gap[..., None])).astype(np.uint8), [time], seed=round(25 * time))


@pytest.fixture(scope="module")
def sync_with(tmp_path_factory):
    """The sync evidence for one talking face with any sound."""
    path, frames = tmp_path_factory.mktemp("talking") / "a.mp4", list(talking(seed=0))
    tracklet = main_tracklet(write(path, frames))
    return lambda sound: measure(write(path, (frame[:16, :16] for frame in frames), sound=sound), "sync", tracklet)


def test_a_mouth_that_speaks_its_sound_is_matched_and_a_delay_is_measured(sync_with):
    own = sync_with(voice(0))
    assert own.measured and abs(own.features["offset_ms"]) < 80
    for delay, words in (-0.28, "ms early"), (0.2, "ms late"):
        shifted = sync_with(voice(0, delay))
        assert shifted.features["offset_ms"] - own.features["offset_ms"] == pytest.approx(1000 * delay, abs=20)
        assert words in shifted.remark


def test_another_voice_matches_far_less_and_a_weak_match_gets_no_score(sync_with):
    own, others = sync_with(voice(0)), [sync_with(voice(seed)) for seed in range(1, 6)]
    assert max(other.features["match"] for other in others) < own.features["match"] / 2
    weakest = min(others, key=lambda other: other.features["match"])
    assert weakest.score is None and "does not clearly follow" in weakest.reason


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
def test_the_shifted_sound_of_a_filmed_speaker_is_measured(tmp_path):
    path = CORPUS / "originals" / "real-with-sound.mp4"
    tracklet = main_tracklet(path)
    own = measure(path, "sync", tracklet).features["offset_ms"]
    for shift in -0.4, 0.2:
        ffmpeg(
            "-i", path, "-itsoffset", shift, "-i", path, "-map", "0:v", "-map", "1:a", "-c", "copy", tmp_path / "a.mkv"
        )
        offset = measure(tmp_path / "a.mkv", "sync", tracklet).features["offset_ms"]
        assert offset - own == pytest.approx(1000 * shift, abs=80)
