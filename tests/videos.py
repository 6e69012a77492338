"""Videos made for the tests. `python tests/videos.py OUT.mp4` makes the sample that ships with the program."""

import subprocess
import sys
from fractions import Fraction
from functools import cache
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from matplotlib.cbook import get_sample_data

from framewitness.faces.detect import detect_faces
from framewitness.media import Video

CORPUS = Path(__file__).parents[2] / "shared" / "corpus"
needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason="the corpus is not beside the project")
PULSE_COLOUR = np.array([0.33, 0.77, 0.53], np.float32) / 0.77
"""How blood changes red, green and blue (de Haan and van Leest, 2014)."""


def write(path, images, times=None, fps=25, codec="libx264", pixels="yuv420p", sound=None, **options):
    """`times` gives each frame's own timestamp; `sound` is mono at 16 kHz."""
    if codec == "libx264":  # Its processor-specific code gives other bytes from run to run.
        options = {"crf": "16", "preset": "veryfast", "x264-params": "cpu-independent=1", **options}
    with open(path, "wb") as file, av.open(file, "w", {".mkv": "matroska"}.get(path.suffix, "mp4")) as output:  # noqa: PTH123
        stream = output.add_stream(codec, fps, options)
        stream.pix_fmt, stream.thread_count = pixels, 1
        stream.time_base = stream.codec_context.time_base = clock = Fraction(1, 6000)
        audio = output.add_stream("aac", 16000, layout="mono") if sound is not None else None
        for index, image in enumerate(images):
            if index == 0:
                stream.height, stream.width = image.shape[:2]
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "rgb24")
            frame.pts, frame.time_base = round((index / fps if times is None else times[index]) / clock), clock
            output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
        if audio:
            frame = av.AudioFrame.from_ndarray(np.asarray(sound, np.float32)[None], "flt", "mono")
            frame.sample_rate, frame.pts, frame.time_base = 16000, 0, Fraction(1, 16000)
            output.mux([*audio.encode(frame), *audio.encode(None)])
    return path


def ffmpeg(*arguments):
    command = ["ffmpeg", "-v", "error", "-y", "-nostdin", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def numbered(count, width=176, height=144):
    """Moving texture under eight blocks that spell the frame's number."""
    texture = cv2.resize(np.random.default_rng(0).integers(40, 215, (12, 14, 3), np.uint8), (width, height))
    for index in range(count):
        image = np.roll(texture, 2 * index, axis=1)
        image[: height // 4] = np.repeat([255 * (index >> bit & 1) for bit in range(8)], -(-width // 8))[:width, None]
        yield image


def number_of(image):
    height, width = image.shape[:2]
    return sum(int(image[height // 8, (2 * bit + 1) * width // 16].mean() > 128) << bit for bit in range(8))


@cache
def portrait(who=0, side=256):
    """Public-domain portraits: Grace Hopper (US Navy; in Matplotlib) and Eileen Collins (NASA; in scikit-image)."""
    if who == 0:
        image = cv2.imread(str(get_sample_data("grace_hopper.jpg", asfileobj=False)), cv2.IMREAD_COLOR_RGB)[
            :460, 30:490
        ]
    else:
        from skimage.data import astronaut

        image = astronaut()[:256, 96:352]
    return cv2.resize(image, (side, side), interpolation=cv2.INTER_AREA)


PICTURE = portrait(1)[:160, :240]


def first_frame(path):
    with Video(path) as video:
        image = video.read(0).image
        assert image.shape == (video.height, video.width, 3)
        return image


def distance(a, b):
    """The mean difference between two pictures of one size, in grey levels."""
    assert a.shape == b.shape
    return np.abs(a.astype(int) - b).mean()


def turned(image, degrees, zoom=1.0):
    """The picture turned clockwise about its middle, at the same size."""
    height, width = image.shape[:2]
    matrix = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), -float(degrees), zoom)
    return cv2.warpAffine(image, matrix, (width, height), flags=cv2.INTER_CUBIC, borderValue=(90, 90, 90))


def face_mask(image, reach=0.55, drop=0.0):
    face, mask = detect_faces(image, 40)[0], np.zeros(image.shape[:2], np.float32)
    centre, size = (face.box[:2] + face.box[2:]) / 2, face.box[2:] - face.box[:2]
    centre[1] += drop * face.size
    cv2.ellipse(mask, tuple(centre.astype(int).tolist()), tuple((reach * size).astype(int).tolist()), 0, 0, 360, 1, -1)
    return cv2.GaussianBlur(mask, (0, 0), face.size / 60)[..., None]


def altered(image, reach=0.36, drop=0.08):
    """The middle of the face drawn again with too few pixels and slightly off colour, as a crude swap would be."""
    coarse = cv2.resize(cv2.resize(image, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA), image.shape[1::-1])
    mask = face_mask(image, reach, drop)
    return (image + mask * (np.roll(coarse, 2, 0) * [0.9, 0.96, 1.05] - image)).clip(0, 255).astype(np.uint8)


def animate(image, times, bpm=None, amplitude=0.003, sway=1.0, light=None, noise=1.0, seed=0):
    """A portrait that sways, with sensor noise. `amplitude` is the pulse's relative change of green."""
    rng, mask = np.random.default_rng(seed), face_mask(image) if bpm else 0
    height, width = image.shape[:2]
    grain = rng.standard_normal((height + 64, width + 64, 3), np.float32) * noise
    for time in times:
        beat = np.float32(amplitude * np.sin(2 * np.pi * (bpm or 0) / 60 * time))
        lit = image * ((1 + beat * PULSE_COLOUR * mask) * np.float32(light(time) if light else 1))
        matrix = cv2.getRotationMatrix2D((width / 2, height), sway * np.sin(1.3 * time), 1 + 0.04 * sway)
        matrix[:, 2] += sway * 3 * np.sin([0.9 * time, 1.7 * time])
        y, x = rng.integers(64, size=2)
        moved = cv2.warpAffine(lit, matrix, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
        yield (moved + grain[y : y + height, x : x + width] + 0.5).clip(0, 255).astype(np.uint8)


def face_frames(count, who=0, fake=False, **options):
    return list(animate(altered(portrait(who)) if fake else portrait(who), np.arange(count) / 25, **options))


def chewing(frames, rate=25):
    """The lower face moves by itself, which a photograph's does not."""
    rows, columns = np.indices(frames[0].shape[:2], np.float32)
    jaw = cv2.GaussianBlur(face_mask(frames[0], 0.2, 0.25).reshape(rows.shape).astype(np.float32), (0, 0), 4)
    return [
        cv2.remap(frame, columns, rows - jaw * np.float32(4 * np.sin(9 * number / rate)), cv2.INTER_CUBIC)
        for number, frame in enumerate(frames)
    ]


if __name__ == "__main__":
    picture, moments = portrait(0, 460), np.arange(250) / 25
    pairs = zip(*(animate(each, moments, bpm=72, amplitude=0.005) for each in (picture, altered(picture))), strict=True)
    write(Path(sys.argv[1]), (pair[150 <= index < 225] for index, pair in enumerate(pairs)), crf="19", preset="slow")
