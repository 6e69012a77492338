"""Bad input gets one sentence, damage is named, and nothing but the named file is touched."""

import json
import os
import shutil
import socket
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest

from framewitness import FramewitnessError, examine
from framewitness.media import Video, index, limits
from videos import face_frames, ffmpeg, numbered, write


def refusal(command, path):
    status, printed, complaint = command("analyze", path)
    assert (status, printed, complaint.count("\n")) == (1, "", 1)
    return complaint


def test_each_cause_is_named(command, face_clip, tmp_path):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "text.mp4").write_text("not a video\n" * 500)
    (tmp_path / "half.mp4").write_bytes(face_clip.read_bytes()[:20_000])
    ffmpeg("-i", face_clip, "-vn", tmp_path / "sound.mp3")
    causes = {
        "gone.mp4": "does not exist",
        "empty.mp4": "is empty",
        "text.mp4": "is not a video",
        "half.mp4": "no readable index",
        "sound.mp3": "only sound",
        ".": "is a folder",
    }
    if hasattr(os, "mkfifo"):
        os.mkfifo(tmp_path / "pipe.mp4")
        causes["pipe.mp4"] = "pipe"
    for name, cause in causes.items():
        assert cause in refusal(command, tmp_path / name)


def test_a_playlist_opens_no_other_file_and_no_address(command, face_clip, tmp_path):
    ffmpeg("-i", face_clip, "-c", "copy", tmp_path / "other.ts")
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        for target in "other.ts", tmp_path / "other.ts", f"http://127.0.0.1:{server.getsockname()[1]}/a.ts":
            playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{target}\n#EXT-X-ENDLIST\n"
            for name, text in (
                ("a.mp4", playlist),
                ("a.m3u8", playlist),
                ("b.mp4", f"ffconcat version 1.0\nfile {target}\n"),
            ):
                (tmp_path / name).write_text(text)
                assert "playlist or script" in refusal(command, tmp_path / name)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize("name", ["a b.MP4", "concat:x|y.mp4", "%03d.png", "-i.avi", "视频 видео فيديو", "\udcff.mp4"])
def test_any_name_in_a_read_only_folder(name, command, faceless_clip, tmp_path, monkeypatch):
    shutil.copy(faceless_clip, tmp_path / name)
    tmp_path.chmod(0o555)
    monkeypatch.chdir(tmp_path)
    status, printed, _ = command("analyze", "--json", "--", name)
    assert status == 0 and json.loads(printed)["source"]["frames"] == 30
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi"])
def test_a_truncated_file_is_analysed_as_far_as_it_goes(name, tmp_path):
    source = write(tmp_path / "source.mp4", numbered(100), g="10")
    ffmpeg("-i", source, "-g", "10", *(["-movflags", "faststart"] * (name == "a.mp4")), tmp_path / name)
    assert examine(tmp_path / name).analysis.damage is None
    data = (tmp_path / name).read_bytes()
    (tmp_path / name).write_bytes(data[: len(data) * 6 // 10])
    summary = examine(tmp_path / name).summary()
    assert 30 < summary["source"]["frames"] < 70
    assert any("cut short" in caveat and "4.0 s" in caveat for caveat in summary["caveats"])


def test_faces_in_damaged_frames_are_left_out(tmp_path):
    path = write(tmp_path / "a.mp4", face_frames(30, who=1), g="10", bf="0")
    data = bytearray(path.read_bytes())
    data[len(data) * 45 // 100 : len(data) * 45 // 100 + 300] = bytes(300)
    path.write_bytes(data)
    analysis = examine(path).analysis
    assert "damaged at" in analysis.damage and 0 < len(analysis.damaged) <= 10
    for person in analysis.people:
        scores = person.evidence["spatial"].series.get("score", np.full(len(person.track.frames), np.nan))
        assert np.isnan(scores[np.isin(person.track.frames, analysis.damaged)]).all()
    assert analysis.frames_scored >= 15


@pytest.mark.skipif(sys.platform != "linux", reason="needs an address-space limit")
def test_a_huge_picture_is_refused_under_a_memory_cap(tmp_path):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 16000, 16000, 16, 6, 0, 0, 0))
    (tmp_path / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(bytes(10**6))))
    capped = (
        "import resource as r; r.setrlimit(r.RLIMIT_DATA, (10**9,) * 2); import framewitness.cli as c; exit(c.main())"
    )
    result = subprocess.run(
        [sys.executable, "-c", capped, "analyze", tmp_path / "a.png"], capture_output=True, text=True
    )
    assert result.returncode == 1 and "million pixels" in result.stderr and result.stderr.count("\n") == 1


def test_length_limits(tmp_path, faceless_clip, monkeypatch):
    slow = write(tmp_path / "slow.mkv", numbered(9), times=np.arange(9) * limits.MAX_SECONDS / 7)
    with pytest.raises(FramewitnessError, match="over 6 hours"):
        Video(slow)
    monkeypatch.setattr(limits, "MAX_FRAMES", 20)
    with pytest.raises(FramewitnessError, match="over 20 frames"):
        Video(faceless_clip)


@pytest.mark.parametrize("name", ["long.mp4", "long.mkv"])
def test_an_overlong_file_is_refused_from_its_index(name, tmp_path, monkeypatch):
    write(tmp_path / name, numbered(250, 64, 48), times=np.arange(250) * 100, g="1")
    monkeypatch.setattr(index, "packets", None)
    with pytest.raises(FramewitnessError, match="over 6 hours"):
        Video(tmp_path / name)


def test_500_damaged_copies_give_a_result_or_a_sentence(tmp_path):
    tone = np.sin(np.arange(8000) / 9)
    plain = write(tmp_path / "plain.mp4", numbered(12, 64, 48), sound=tone, g="4")
    face = write(tmp_path / "face.mp4", (image[40:200:2, 50:210:2] for image in face_frames(6, who=1)), sound=tone)
    kinds = {
        "a.mp4": "-c copy -movflags faststart",
        "a.mkv": "-c copy",
        "a.ts": "-c copy",
        "a.avi": "-c:v mpeg4 -bf 2",
        "a.webm": "-deadline realtime",
        "a.gif": "",
        "a.jpg": "-frames:v 1",
        "a.png": "-frames:v 1",
    }
    for name, options in kinds.items():
        ffmpeg("-i", plain, *options.split(), tmp_path / name)
    originals = [path.read_bytes() for path in (plain, face, *(tmp_path / name for name in kinds))]
    rng, analysed = np.random.default_rng(9), 0
    for number in range(500):
        data = np.frombuffer(originals[number % len(originals)], np.uint8).copy()
        start, kind = rng.integers(len(data)), rng.integers(4)
        if kind == 0:
            data = data[:start]
        elif kind == 1:
            data = np.delete(data, np.s_[start : start + rng.integers(1, 400)])
        elif kind == 2:
            data[start : start + rng.integers(1, 400)] = rng.choice([0, 255])
        else:
            data[rng.integers(len(data), size=12)] = rng.integers(256, size=12)
        (tmp_path / "damaged").write_bytes(data.tobytes())
        try:
            json.dumps(examine(tmp_path / "damaged").summary(), allow_nan=False)
            analysed += 1
        except FramewitnessError:
            continue
    assert 200 < analysed < 500
