"""Frames look as they do in a player."""

import subprocess
import sys

import av
import cv2
import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps

from framewitness.media import Video
from framewitness.media.damage import describe_damage
from videos import PICTURE, distance, ffmpeg, first_frame, number_of, numbered, portrait, write


@pytest.fixture
def plain(tmp_path):
    return write(tmp_path / "plain.mp4", [PICTURE] * 3, crf="4")


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_rotation_and_mirror_metadata(degrees, mirrored, tmp_path):
    with av.open(tmp_path / "turned.mp4", "w") as output:
        stream = output.add_stream("libx264", 25, {"crf": "4"}, width=240, height=160)
        stream.set_display_rotation(degrees, hflip=mirrored)
        output.mux([*stream.encode(av.VideoFrame.from_ndarray(PICTURE.copy(), "rgb24")), *stream.encode(None)])
    expected = np.rot90(PICTURE, degrees // 90)
    assert distance(first_frame(tmp_path / "turned.mp4"), expected[:, ::-1] if mirrored else expected) < 3


@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation(orientation, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(PICTURE).save(tmp_path / "a.jpg", quality=98, exif=exif)
    assert (
        distance(first_frame(tmp_path / "a.jpg"), np.array(ImageOps.exif_transpose(Image.open(tmp_path / "a.jpg")))) < 3
    )


@pytest.mark.parametrize("name", ["a.png", "a.webp", "a.bmp", "a.tiff"])
def test_stills(name, tmp_path):
    Image.fromarray(PICTURE[:151, :233]).save(tmp_path / name, lossless=True)
    assert np.array_equal(first_frame(tmp_path / name), PICTURE[:151, :233]) and len(Video(tmp_path / name)) == 1


def test_pixels_that_are_not_square(plain, tmp_path):
    ffmpeg("-i", plain, "-vf", "scale=160:160,setsar=3/2", "-crf", "4", tmp_path / "narrow.mp4")
    assert distance(first_frame(tmp_path / "narrow.mp4"), PICTURE) < 4


def test_odd_sizes(plain, tmp_path):
    ffmpeg(
        "-i", plain, "-vf", "format=yuv444p,crop=233:151:0:0,format=yuv420p", "-lossless", "1", tmp_path / "odd.webm"
    )
    assert distance(first_frame(tmp_path / "odd.webm"), PICTURE[:151, :233]) < 4


def test_interlacing_leaves_no_comb(tmp_path):
    combed = PICTURE.copy()
    combed[1::2] = np.roll(PICTURE, 12, axis=1)[1::2]
    source = write(tmp_path / "a.mp4", [combed] * 2, pixels="yuv444p", crf="0")
    ffmpeg("-i", source, "-vf", "setfield=tff", "-flags", "+ildct+ilme", "-crf", "4", tmp_path / "fields.mp4")
    assert distance(first_frame(tmp_path / "fields.mp4"), PICTURE) < distance(combed, PICTURE) / 3


@pytest.mark.parametrize("restart", [False, True], ids=["one clock", "joined"])
def test_each_frame_keeps_its_own_size_and_pixel_aspect(restart, plain, tmp_path):
    parts = {
        "scale=88:58,setsar=1": cv2.resize(PICTURE, (88, 58), interpolation=cv2.INTER_AREA),
        "null": PICTURE,
        "scale=160:160,setsar=3/2": PICTURE,
        "crop=90:160:0:0": PICTURE[:, :90],
    }
    options = "-c:v libx264 -crf 4 -f mpegts -output_ts_offset"
    data = [
        ffmpeg("-i", plain, "-vf", change, *options.split(), 1 + (not restart) * number * 0.12, "-")
        for number, change in enumerate(parts)
    ]
    (tmp_path / "call.ts").write_bytes(b"".join(data))
    with Video(tmp_path / "call.ts") as video:
        frames = list(video.frames())
        assert video.frame_sizes == ((0, 88, 58), (3, 240, 160), (9, 90, 160))
        assert (video.width, video.height, len(frames)) == (240, 160, 12)
        for frame in frames[::-1]:
            assert distance(frame.image, list(parts.values())[frame.index // 3]) < 5
            assert frame.size == frame.image.shape[1::-1]
            assert np.array_equal(video.read(frame.index).image, frame.image)


@pytest.mark.parametrize("name", ["motion.mp4", "motion.mkv"])
def test_a_motion_photo_shows_its_video_and_not_its_larger_still(name, tmp_path):
    moving, still = write(tmp_path / "a.mp4", numbered(58)), write(tmp_path / "b.mp4", [portrait(0, 512)])
    ffmpeg(
        "-i", still, "-i", moving, *["-map", "0", "-map", "1", "-c", "copy", "-disposition", "default"], tmp_path / name
    )
    video = Video(tmp_path / name)
    assert [number_of(frame.image) for frame in video.frames()] == [*range(58)]
    assert describe_damage(video.times, np.zeros(0, int), 58, video.declared_duration) is None


def test_cover_art_and_lesser_streams_are_passed_over(plain, tmp_path):
    Image.fromarray(portrait(0, 512)).save(tmp_path / "cover.jpg")
    small = write(tmp_path / "small.mp4", numbered(3, 64, 48))
    inputs = "-i", tmp_path / "cover.jpg", "-i", small, "-i", plain
    layout = "-map 0 -map 1 -map 2 -c copy -disposition:0 attached_pic -disposition:1 0 -disposition:2 default"
    ffmpeg(*inputs, *layout.split(), tmp_path / "many.mp4")
    assert distance(first_frame(tmp_path / "many.mp4"), PICTURE) < 3


def test_a_picture_with_a_colour_profile_does_not_crash(tmp_path):
    """As in a Mac's screenshots. In a process of its own, because the failure was a double free."""
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    Image.new("RGB", (64, 48), "red").save(tmp_path / "a.png", icc_profile=profile)
    script = "import gc, framewitness.media as m; [(m.Video('a.png').read(0), gc.collect()) for _ in range(9)]"
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 0
