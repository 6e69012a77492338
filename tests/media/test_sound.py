"""Sound is heard on whatever channel it lies, and stays on the clock of the pictures."""

import wave

import numpy as np
import pytest

from framewitness.errors import FramewitnessError
from framewitness.media import Media, Video
from videos import ffmpeg, numbered, write

RATE = 8000
TONE = 0.25 * np.sin(2 * np.pi * 500 * np.arange(RATE) / RATE)


def heard(path, start=0):
    return np.concatenate(list(Media(path).sound.chunks(start, np.inf, RATE)))[:, 0]


def onsets(samples):
    """The seconds at which a tone begins after a silence."""
    loud = np.flatnonzero(np.abs(samples) > 0.03)
    return loud[np.diff(loud, prepend=-RATE) > RATE / 10] / RATE


def wav(path, gains):
    with wave.open(str(path), "wb") as file:
        file.setparams((len(gains), 2, RATE, 0, "NONE", ""))
        file.writeframes((TONE[:, None] * gains * 32767).astype("<i2").tobytes())
    return path


@pytest.mark.parametrize(("name", "channels"), [("a.mkv", 1), ("a.mp4", 6), ("a.ts", 2)])
@pytest.mark.parametrize("start", [0, 0.3, 0.55])
def test_sound_that_starts_late_stays_on_the_picture_clock(name, channels, start, tmp_path):
    source = write(tmp_path / "v.mp4", numbered(40))
    tone = "-itsoffset", "0.6", "-f", "lavfi", "-i", "sine=500:d=1"
    ffmpeg("-i", source, *tone, "-c:v", "copy", "-c:a", "aac", "-ac", channels, tmp_path / name)
    assert start + onsets(heard(tmp_path / name, start)) == pytest.approx([0.6], abs=0.03)


@pytest.mark.parametrize("channels", [1, 2])
@pytest.mark.parametrize(
    "gains",
    [[1, 1], [1, -1], [0, 1], [1, -1, 1, -1], np.eye(6)[3], np.eye(8)[3], np.eye(9)[8], np.ones(9), np.eye(16)[11]],
    ids=str,
)
def test_sound_on_any_channel_in_any_phase_is_heard(gains, channels, tmp_path):
    source = write(tmp_path / "v.mp4", numbered(25))
    codec = "pcm_s16be_planar" if len(gains) == 16 else "copy"
    ffmpeg("-i", source, "-i", wav(tmp_path / "a.wav", gains), "-c:v", "copy", "-c:a", codec, tmp_path / "a.nut")
    for name in "a.nut", "a.wav":
        media = Media(tmp_path / name)
        samples = np.concatenate(list(media.sound.chunks(0, 1, RATE, channels)))
        loudest = samples[:, samples.std(axis=0).argmax()]
        assert len(loudest) == RATE and abs(np.corrcoef(loudest, TONE)[0, 1]) > 0.99
        assert 0.7 < loudest.std() / TONE.std() < 1.42


@pytest.mark.parametrize("offsets", [(0, 0, 0), (500, 20, 0), (0, 9000, 0)], ids=str)
def test_each_of_joined_recordings_keeps_its_sound_in_step(offsets, tmp_path):
    source = write(tmp_path / "v.mp4", numbered(25), sound=np.repeat(TONE * (np.arange(RATE) // 2000 == 2), 2))
    parts = [ffmpeg("-i", source, "-c", "copy", "-output_ts_offset", each, "-f", "mpegts", "-") for each in offsets]
    (tmp_path / "a.ts").write_bytes(b"".join(parts))
    assert Video(tmp_path / "a.ts").duration == pytest.approx(3)
    assert onsets(heard(tmp_path / "a.ts")) == pytest.approx([0.5, 1.5, 2.5], abs=0.035)
    assert 1.9 + onsets(heard(tmp_path / "a.ts", 1.9)) == pytest.approx([2.5], abs=0.035)


@pytest.mark.parametrize("name", ["a.mp3", "a.m4a", "a.opus", "a.flac", "a.aac", "a.ts"])
def test_a_file_of_sound_alone_opens(name, tmp_path):
    ffmpeg("-i", wav(tmp_path / "a.wav", [1]), "-af", "adelay=700", "-ar", "48000", tmp_path / name)
    media = Media(tmp_path / name)
    assert media.video is None and media.duration == pytest.approx(1.7, abs=0.06) and "Hz" in media.metadata["Sound"]
    assert 0.6 + onsets(heard(tmp_path / name, 0.6)) == pytest.approx([0.7], abs=0.03)
    with pytest.raises(FramewitnessError, match="only sound"):
        media.require_video()


def test_joined_recordings_of_sound_alone_follow_one_another(tmp_path):
    part = ffmpeg("-i", wav(tmp_path / "a.wav", [1]), "-af", "adelay=500", "-ar", "48000", "-f", "mpegts", "-")
    (tmp_path / "a.ts").write_bytes(part * 2)
    assert onsets(heard(tmp_path / "a.ts")) == pytest.approx([0.5, 2], abs=0.04)


def test_a_silent_film_has_pictures_and_no_sound(faceless_clip):
    media = Media(faceless_clip)
    assert (media.sound, len(media.require_video()), media.duration) == (None, 30, 1.2)
