"""Write a corrupted copy of a video."""

import math
from collections.abc import Callable
from fractions import Fraction
from itertools import islice
from pathlib import Path

import av
import numpy as np

from framewitness.errors import ErrorCode, FramewitnessError
from framewitness.lab.data.corruptions import GROUP, Corruption, Stream, corrupted
from framewitness.media import Video
from framewitness.media.container import open_container, packets, picture_stream
from framewitness.media.index import frame_rate, frame_step
from framewitness.media.pictures import letterbox
from framewitness.storage import check_outputs, replacing

_CLOCK = Fraction(1, 90_000)
"""Seconds in a tick of the copy's timestamps. It is MPEG's clock, in which the usual frame rates are exact."""
_CONTAINERS = {".mp4": "mp4", ".mkv": "matroska"}


def stream_of(video: Video) -> Stream:
    with open_container(video.path) as container:
        size = sum(packet.size for packet in packets(container, picture_stream(container, video.path)))
    step = frame_step(video.times) or 1 / 25
    return Stream(frame_rate(video.times, 25), 8 * size / (len(video) * step))


def write_corrupted(
    source: Path, out: Path, corruption: Corruption, seed: int = 0, progress: Callable[[int, int], None] | None = None
) -> None:
    """The copy is lossless and silent, and each frame keeps its time, so it differs only by the corruption.

    If the frames change size, all are fitted to the largest.
    """
    if out.suffix.lower() not in _CONTAINERS:
        raise FramewitnessError(f"{out} must end in {' or '.join(_CONTAINERS)}.", ErrorCode.INVALID_ARGUMENT)
    check_outputs([out], [source])
    with Video(source) as video, replacing(out) as draft, draft.open("wb") as file:
        size = max((frame.size for frame in video.frames()), key=math.prod)
        frames, rng, source_stream, stamp = video.frames(), np.random.default_rng(seed), stream_of(video), -1
        with av.open(file, "w", _CONTAINERS[out.suffix.lower()]) as output:
            stream = output.add_stream("libx264rgb", source_stream.rate, {"qp": "0", "preset": "ultrafast"})
            assert isinstance(stream, av.VideoStream)
            stream.width, stream.height, stream.pix_fmt = *size, "rgb24"
            stream.time_base = stream.codec_context.time_base = _CLOCK
            while group := list(islice(frames, GROUP)):
                images = corrupted([letterbox(frame.image, *size) for frame in group], corruption, source_stream, rng)
                for frame, image in zip(group, images, strict=True):
                    picture = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "rgb24")
                    picture.pts = stamp = max(stamp + 1, round(frame.time / _CLOCK))
                    picture.time_base = _CLOCK
                    output.mux(stream.encode(picture))
                if progress:
                    progress(group[-1].index + 1, len(video))
            output.mux(stream.encode(None))
