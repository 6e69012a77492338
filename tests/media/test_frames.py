"""Frame N is one picture, however it is reached, and it is FFmpeg's Nth."""

import numpy as np
import pytest

from framewitness.errors import FramewitnessError
from framewitness.media import Video, pictures
from videos import CORPUS, ffmpeg, needs_corpus, number_of, numbered, write

COUNT = 60
VIDEO_SAMPLES = sorted(path for path in (CORPUS / "formats").glob("*") if path.suffix != ".heic")
X264 = "-c:v libx264 -pix_fmt yuv420p -g 12"
KINDS = {
    "b-frames.mp4": f"{X264} -x264-params bframes=3:b-adapt=0:b-pyramid=normal",
    "open-gop.mp4": f"{X264} -x264-params open-gop=1:bframes=3:b-adapt=0:scenecut=0",
    "open-gop.mkv": f"{X264} -x264-params open-gop=1:bframes=3:b-adapt=0:scenecut=0",
    "open-gop.ts": f"{X264} -x264-params open-gop=1:bframes=3:b-adapt=0:scenecut=0",
    "dropped.mkv": f"{X264} -vf select=mod(n\\,7)*mod(n\\,11) -fps_mode passthrough",
    "late-start.mp4": f"{X264} -output_ts_offset 7.3",
    "late-start.ts": f"{X264} -output_ts_offset 5000",
    "fragmented.mp4": f"{X264} -movflags frag_keyframe+empty_moov",
    "intra-refresh.mkv": f"{X264} -x264-params intra-refresh=1:bframes=0",
    "h264.avi": X264,
    "h264.flv": X264,
    "bare.h264": X264,
    "hevc.mp4": "-c:v libx265 -pix_fmt yuv420p -preset ultrafast -x265-params keyint=12:log-level=none",
    "vp9.webm": "-c:v libvpx-vp9 -pix_fmt yuv420p -g 12 -deadline realtime",
    "browser.webm": "-c:v libvpx -pix_fmt yuv420p -g 25 -deadline realtime -live 1",
    "av1.mp4": "-c:v libaom-av1 -pix_fmt yuv420p -g 12 -usage realtime -cpu-used 8",
    "mpeg4.avi": "-c:v mpeg4 -q:v 3 -bf 2 -g 12",
    "mpeg2.mpg": "-c:v mpeg2video -q:v 3 -bf 2 -g 12",
    "mjpeg.avi": "-c:v mjpeg -q:v 3",
    "prores.mov": "-c:v prores_ks",
    "h263.3gp": "-c:v h263 -q:v 3",
    "animation.gif": "",
}


@pytest.fixture(scope="module")
def master(tmp_path_factory):
    return write(tmp_path_factory.mktemp("master") / "master.mp4", numbered(COUNT), crf="4")


def by_ffmpeg(path, size):
    raw = ffmpeg(
        "-i", path, "-fps_mode", "passthrough", "-s", f"{size[1]}x{size[0]}", "-f", "rawvideo", "-pix_fmt", "rgb24", "-"
    )
    return np.frombuffer(raw, np.uint8).reshape(-1, *size, 3)


def assert_one_numbering(path, reference=True):
    with Video(path) as video:
        frames = list(video.frames())
        assert len(video) == len(frames)
        assert [frame.time for frame in frames] == pytest.approx(video.times, abs=2e-6)
        assert video.times[0] == 0 and (np.diff(video.times) > 0).all()
        order = np.random.default_rng(0).permutation(len(frames))[:30]
        for index in (*order, *range(len(frames))[::-1][:15], *range(len(frames))[:15]):
            assert np.array_equal(video.read(index).image, frames[index].image), index
    if reference:
        expected = by_ffmpeg(path, frames[0].image.shape[:2])
        assert [number_of(frame.image) for frame in frames] == [number_of(image) for image in expected]
        assert np.abs(frames[-1].image - expected[-1].astype(int)).mean() < 3
    return frames


@pytest.mark.parametrize("name", KINDS)
def test_every_container_and_codec(name, master, tmp_path):
    ffmpeg("-i", master, *KINDS[name].split(), tmp_path / name)
    before_decoding = len(Video(tmp_path / name))
    assert len(assert_one_numbering(tmp_path / name)) == before_decoding


def test_an_edit_list_hides_the_frames_before_its_start(master, tmp_path):
    ffmpeg("-ss", "0.6", "-i", master, "-c", "copy", tmp_path / "cut.mp4")
    assert number_of(Video(tmp_path / "cut.mp4").read(0).image) == 15
    assert len(assert_one_numbering(tmp_path / "cut.mp4")) == COUNT - 15


def test_variable_frame_rate_keeps_its_times(tmp_path):
    times = np.cumsum([0, *np.random.default_rng(1).choice([0.02, 0.04, 0.25], COUNT - 1)])
    frames = assert_one_numbering(write(tmp_path / "vfr.mp4", numbered(COUNT), times, g="10"))
    assert [frame.time for frame in frames] == pytest.approx(times, abs=1e-3)


@pytest.mark.parametrize("rate", [15, 30000 / 1001])
@pytest.mark.parametrize(
    "options",
    ["-f h264", "-f hevc -preset ultrafast -x265-params log-level=none", "-f mpeg2video", "-f m4v"],
    ids=lambda options: options.split()[1],
)
def test_a_bare_stream_runs_at_its_own_rate(options, rate, master, tmp_path):
    ffmpeg("-r", rate, "-i", master, "-frames", 12, *options.split(), tmp_path / "bare")
    video = Video(tmp_path / "bare")
    assert video.duration == pytest.approx(12 / rate, abs=1e-3)
    assert [frame.time for frame in video.frames()] == pytest.approx(np.arange(12) / rate, abs=1e-3)
    assert video.metadata["Declared frame rate"] == f"{rate:.5g} fps"


def test_a_recording_that_starts_between_key_frames(master, tmp_path):
    ffmpeg("-i", master, *X264.split(), tmp_path / "whole.ts")
    data = (tmp_path / "whole.ts").read_bytes()
    (tmp_path / "late.ts").write_bytes(data[len(data) // 3 // 188 * 188 :])
    first = Video(tmp_path / "late.ts").read(3).image
    assert np.array_equal(first, assert_one_numbering(tmp_path / "late.ts")[3].image)


def test_timestamps_that_start_again(master, tmp_path):
    ffmpeg("-i", master, *X264.split(), tmp_path / "part.ts")
    (tmp_path / "joined.ts").write_bytes((tmp_path / "part.ts").read_bytes() * 2)
    frames = assert_one_numbering(tmp_path / "joined.ts")
    assert frames[-1].time == pytest.approx((2 * COUNT - 1) / 25)


def test_a_header_with_the_wrong_frame_count(master, tmp_path):
    ffmpeg("-i", master, "-c:v", "mjpeg", tmp_path / "a.avi")
    data = bytearray((tmp_path / "a.avi").read_bytes())
    for position in data.index(b"avih") + 24, data.index(b"strh") + 40:
        data[position : position + 4] = (7).to_bytes(4, "little")
    (tmp_path / "a.avi").write_bytes(data)
    assert len(assert_one_numbering(tmp_path / "a.avi")) == COUNT


def test_a_damaged_stream_is_numbered_as_it_decodes(master, tmp_path):
    ffmpeg("-i", master, *X264.split(), tmp_path / "a.ts")
    packets = np.frombuffer((tmp_path / "a.ts").read_bytes(), np.uint8).reshape(-1, 188)
    kept = (np.arange(len(packets)) < len(packets) // 3) | (np.arange(len(packets)) % 23 > 0)
    (tmp_path / "a.ts").write_bytes(packets[kept].tobytes())
    assert any(frame.damaged for frame in assert_one_numbering(tmp_path / "a.ts", reference=False))


def test_the_frame_command(master, tmp_path, command):
    assert command("frame", master, 41, tmp_path / "out.png")[0] == 0
    assert np.array_equal(pictures.decode((tmp_path / "out.png").read_bytes()), Video(master).read(41).image)
    for number in -1, COUNT:
        status, _, complaint = command("frame", master, number, tmp_path / "none.png")
        assert status == 1 and "its frames are 0 to 59" in complaint and not (tmp_path / "none.png").exists()


@needs_corpus
@pytest.mark.parametrize("path", VIDEO_SAMPLES, ids=lambda path: path.name)
def test_format_samples(path):
    if "audio_only" in path.name:
        with pytest.raises(FramewitnessError, match="only sound"):
            Video(path)
        return
    video = Video(path)
    count = sum(1 for _ in video.frames())
    listing = ffmpeg("-i", path, "-an", "-fps_mode", "passthrough", "-vf", "scale=16:16", "-f", "framecrc", "-")
    assert count == sum(not line.startswith(b"#") for line in listing.splitlines())
    assert video.duration < 60
    assert np.array_equal(video.read(count // 2).image, video.count_to(count // 2).image)
