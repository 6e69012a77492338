import json
from fractions import Fraction

import numpy as np
import pytest

from framewitness.lab.data.corruptions import LEVELS, Corruption, Stream, damaged, hit_frames
from framewitness.lab.data.extract import boxes_of
from framewitness.lab.data.manifest import Clip
from framewitness.lab.data.splits import sample
from framewitness.lab.data.yuv import from_codec, to_codec
from framewitness.lab.evaluate import robustness
from framewitness.media import Video
from videos import face_frames, ffmpeg, number_of, numbered, portrait, write

STREAM = Stream(Fraction(25), 600_000)


@pytest.fixture(scope="module")
def frames():
    return face_frames(32, who=1, sway=4, noise=6)


@pytest.mark.parametrize("kind", list(LEVELS)[1:])
def test_the_worst_severity_harms_more_than_the_mildest(kind, frames):
    mild, worst = (
        np.abs(np.array(damaged(frames, Corruption(kind, severity), STREAM, np.random.default_rng(1)), int) - frames)
        for severity in (1, 3)
    )
    assert 0 < mild.mean() < worst.mean()


def test_the_way_into_a_codec_and_back_leaves_the_brightness_as_it_was(frames):
    assert np.mean([from_codec(to_codec(frame)) for frame in frames]) == pytest.approx(np.mean(frames), abs=0.25)


@pytest.mark.parametrize(("kind", "counts"), [("black", [8, 16, 24]), ("h264-crf", [16, 16, 16])])
def test_how_many_frames_are_hit_and_where(kind, counts):
    for severity, count in enumerate(counts, 1):
        run, spread = (
            np.flatnonzero(hit_frames(Corruption(kind, severity, pattern), 32, np.random.default_rng(0)))
            for pattern in ("consecutive", "spread")
        )
        assert len(run) == len(spread) == count == np.ptp(run) + 1 <= np.ptp(spread)


@pytest.mark.parametrize("seed", range(4))
def test_frames_that_survive_packet_loss_keep_their_place(seed):
    shown = damaged(list(numbered(32)), Corruption("packet-loss", 1), STREAM, np.random.default_rng(seed))
    assert np.mean([number_of(image) % 4 == number % 4 for number, image in enumerate(shown)]) > 0.6


@pytest.mark.parametrize(("kind", "name"), [("Packet_Loss", "out.mp4"), ("H.265 CRF", "out.MKV")])
def test_the_command_keeps_times_sizes_and_the_other_frames(kind, name, tmp_path, command):
    times = np.cumsum([0, *[0.04, 0.08] * 20])
    source = write(tmp_path / "a.mp4", (image[:99, :131] for image in numbered(41)), times, pixels="yuv444p")
    for out in tmp_path / name, tmp_path / f"again-{name}":
        assert command("corrupt", source, out, "--kind", kind, "--severity", 3)[0] == 0
    before, after, again = ([f.image for f in Video(path).frames()] for path in (source, tmp_path / name, out))
    assert sum(map(np.array_equal, before, after)) == 21 and np.array_equal(after, again)
    assert Video(out).times == pytest.approx(times, abs=1e-3)
    assert "never written to" in command("corrupt", source, source, "--kind", kind)[2]
    assert "they are black" in command("corrupt", source, out, "--kind", "snow")[2]


def test_evaluate_prints_the_table(folders, command, monkeypatch):
    monkeypatch.setattr(robustness, "LEVELS", {"black": LEVELS["black"]})
    monkeypatch.setattr(robustness, "SEVERITIES", (1,))
    words = "evaluate", folders, "--corruptions", "--sample", 2, "--depth", "quick"
    results = json.loads(command(*words, "--json")[1])
    assert results["clips"] == 2 and results["corruptions"]["black"]["auc_lost"] == 0
    assert command(*words)[1].splitlines()[-1].split() == ["black", "1.000", "0.000", "0", "0.0"]


def test_a_sample_is_balanced_and_does_not_depend_on_order(tmp_path):
    clips = [Clip(tmp_path / f"{number}.mp4", number >= 12) for number in range(50)]
    assert sample(clips, 20) == sample(clips[::-1], 20) and sum(clip.fake for clip in sample(clips, 20)) == 10
    assert sum(clip.fake for clip in sample(clips, 40)) == 28


def test_a_clip_that_grows_is_corrupted_at_its_largest_and_tracked_at_one_size(tmp_path, command):
    parts = [write(tmp_path / f"{side}.mp4", [portrait(1, side)] * count) for side, count in [(128, 3), (256, 6)]]
    (clip := tmp_path / "grows.264").write_bytes(
        b"".join(ffmpeg("-i", p, "-c", "copy", "-f", "h264", "-") for p in parts)
    )
    assert command("corrupt", clip, tmp_path / "out.mp4", "--kind", "black")[0] == 0
    assert [frame.size for frame in Video(tmp_path / "out.mp4").frames()] == [(256, 256)] * 9
    assert boxes_of(Clip(clip, False)).frames.tolist() == list(range(3, 9))
