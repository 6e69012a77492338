"""Pictures as phones and browsers save them."""

import io

import numpy as np
import pytest
from PIL import Image, ImageOps

from framewitness.errors import FramewitnessError
from framewitness.media import Video, limits
from videos import CORPUS, PICTURE, distance, ffmpeg, first_frame, needs_corpus, number_of, numbered, write


def saved(image, kind, **options):
    file = io.BytesIO()
    Image.fromarray(image).save(file, kind, **options)
    return file.getvalue()


@pytest.mark.parametrize("orientation", [1, 6])
@pytest.mark.parametrize(("kind", "options"), [("HEIF", {"tile_size": 64, "thumbnails": [64]}), ("AVIF", {})])
def test_heic_and_avif_give_the_whole_main_picture_upright(kind, options, orientation, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = orientation
    data = saved(PICTURE, kind, quality=90, exif=exif.tobytes(), **options)
    assert kind == "AVIF" or b"grid" in data
    (tmp_path / "a").write_bytes(data)
    assert distance(first_frame(tmp_path / "a"), np.rot90(PICTURE, -(orientation == 6))) < 4
    assert len(Video(tmp_path / "a")) == 1


def test_an_hdr_avif_is_tone_mapped_as_a_video_is(tmp_path):
    source = write(tmp_path / "source.mp4", [PICTURE // 2])
    options = "-c:v libaom-av1 -cpu-used 8 -crf 4 -pix_fmt yuv420p10le -colorspace bt2020nc -color_primaries bt2020"
    for name in "a.avif", "a.mp4":
        ffmpeg("-i", source, *options.split(), "-color_trc", "smpte2084", tmp_path / name)
    assert distance(first_frame(tmp_path / "a.avif"), first_frame(tmp_path / "a.mp4")) < 3


@needs_corpus
def test_a_phone_s_tiled_heic():
    path = CORPUS / "formats" / "tiled.heic"
    image = first_frame(path)
    assert image.shape == (4032, 3024, 3) and np.array_equal(image, ImageOps.exif_transpose(Image.open(path)))


@pytest.mark.parametrize("extra", ["gain map", "five views", "appended original", "appended video"])
def test_a_jpeg_with_more_inside_is_one_picture(extra, tmp_path):
    plain = saved(PICTURE, "JPEG")
    if extra == "appended original":
        data = plain + saved(PICTURE[::-1], "JPEG")
    elif extra == "appended video":
        data = plain + write(tmp_path / "a.mp4", numbered(9), codec="mjpeg", pixels="yuvj420p").read_bytes()
    else:
        others = [PICTURE[::4, ::4, 0]] if extra == "gain map" else [PICTURE[::-1]] * 4
        data = saved(PICTURE, "MPO", save_all=True, append_images=[Image.fromarray(each) for each in others])
    (tmp_path / "plain.jpg").write_bytes(plain)
    (tmp_path / "a.jpg").write_bytes(data)
    video = Video(tmp_path / "a.jpg")
    assert len(video) == 1
    (frame,) = video.frames()
    assert np.array_equal(frame.image, first_frame(tmp_path / "plain.jpg"))


def test_a_stream_of_jpegs_is_a_video(tmp_path):
    (tmp_path / "camera").write_bytes(b"".join(saved(image, "JPEG") for image in numbered(9)))
    assert [number_of(frame.image) for frame in Video(tmp_path / "camera").frames()] == [*range(9)]


def animation(kind, durations):
    first, *rest = numbered(len(durations))
    return saved(first, kind, save_all=True, append_images=[*map(Image.fromarray, rest)], duration=durations)


@pytest.mark.parametrize("kind", ["WEBP", "AVIF"])
def test_an_animation_has_its_frames_and_their_times(kind, tmp_path):
    (tmp_path / "a").write_bytes(animation(kind, [40, 40, 200, 40, 80, 40]))
    with Video(tmp_path / "a") as video:
        assert video.times == pytest.approx([0, 0.04, 0.08, 0.28, 0.32, 0.4])
        assert [number_of(video.read(index).image) for index in (4, 5, 1, 3, 0)] == [4, 5, 1, 3, 0]
        assert [number_of(frame.image) for frame in video.frames()] == [*range(6)]


@pytest.mark.parametrize("kind", ["HEIF", "AVIF", "WEBP"])
def test_limits_and_damage_get_a_sentence(kind, tmp_path, monkeypatch):
    data = animation(kind, [40] * 3) if kind == "WEBP" else saved(PICTURE, kind)
    random, refused = np.random.default_rng(0), 0
    for number in range(30):
        broken = np.frombuffer(data, np.uint8).copy()
        broken[random.integers(12, 500, size=3)] = random.integers(256, size=3)
        (tmp_path / "broken").write_bytes(data[: number * len(data) // 30] if number % 2 else broken.tobytes())
        try:
            assert all(frame.image.shape == (*frame.size[::-1], 3) for frame in Video(tmp_path / "broken").frames())
        except FramewitnessError:
            refused += 1
    assert refused >= 15
    (tmp_path / "a").write_bytes(data)
    monkeypatch.setattr(limits, "MAX_PIXELS", 10_000)
    with pytest.raises(FramewitnessError, match="pixels; the limit is"):
        Video(tmp_path / "a")
