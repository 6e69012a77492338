"""The eight stream corruptions of DF-TCB (Park et al., 2026), made with real codecs and real transport packets."""

import io
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

import av
import numpy as np
from av.bitstream import BitStreamFilterContext

from framewitness.lab.data.augment import temporal_blur
from framewitness.lab.data.yuv import REPEATABLE_X264, from_codec, to_codec
from framewitness.media.decode import decode_frames

GROUP = 32
"""Frames are corrupted in groups of this many. Half of each group are hit, but for black frames."""
LEVELS: dict[str, tuple[float, float, float]] = {
    "black": (8, 16, 24),
    "motion-blur": (1, 3, 6),
    "packet-loss": (0.01, 0.03, 0.06),
    "bit-errors": (100_000, 30_000, 10_000),
    "h264-crf": (23, 37, 51),
    "h264-abr": (2, 8, 32),
    "h265-crf": (27, 39, 51),
    "h265-abr": (2, 8, 32),
}
"""Each corruption's three severities. In order, they are: black frames in a group; frames averaged on either side;
the share of packets lost; bytes for each wrong one; and the codec's CRF, or the divisor of the source's bit rate."""
PATTERNS = ("consecutive", "spread")
"""The frames that are hit form one run, or are scattered."""
_TRANSPORT_PACKET = 188
"""Bytes in a packet of an MPEG transport stream."""
_REPEATABLE_X265 = {"x265-params": "log-level=none:pools=none:frame-threads=1:info=0"}
"""One thread, and no messages on the terminal or in the stream."""
_FIRST_STAMP = 20
"""The first timestamp, in frames. With an earlier one, a negative decoding time would make the muxer shift them all."""


class Corruption(NamedTuple):
    kind: str
    severity: int
    pattern: str = PATTERNS[0]

    @property
    def level(self) -> float:
        return LEVELS[self.kind][self.severity - 1]


class Stream(NamedTuple):
    """What the codecs need to know of the source."""

    rate: Fraction
    bit_rate: float


def hit_frames(corruption: Corruption, count: int, rng: np.random.Generator) -> np.ndarray:
    """Which of `count` frames are corrupted."""
    number = round(count * (corruption.level / GROUP if corruption.kind == "black" else 0.5))
    if corruption.pattern == "spread":
        return rng.permutation(count) < number
    return np.roll(np.arange(count) < number, rng.integers(count - number + 1))


def damaged(
    images: Sequence[np.ndarray], corruption: Corruption, stream: Stream, rng: np.random.Generator
) -> list[np.ndarray]:
    """Every one of the frames as the corruption leaves it."""
    kind, level = corruption.kind, corruption.level
    if kind == "black":
        return [np.zeros_like(image) for image in images]
    if kind == "motion-blur":
        return list(temporal_blur(np.stack(images), int(level)))
    options = {"crf": str(level if kind.endswith("crf") else 18)}
    if kind.endswith("abr"):
        options = {"b": str(max(1000, round(stream.bit_rate / level)))}
    codec = "libx265" if kind.startswith("h265") else "libx264"
    data = _transport_stream(images, codec, options, stream.rate, int(level) if kind == "bit-errors" else None)
    if kind == "packet-loss":
        packets = np.frombuffer(data, np.uint8).reshape(-1, _TRANSPORT_PACKET)
        data = packets[rng.random(len(packets)) >= level].tobytes()
    return _shown(data, images, stream.rate)


def corrupted(
    images: Sequence[np.ndarray], corruption: Corruption, stream: Stream, rng: np.random.Generator
) -> list[np.ndarray]:
    """One group of frames, with those that are hit replaced."""
    rows = zip(hit_frames(corruption, len(images), rng), damaged(images, corruption, stream, rng), images, strict=True)
    return [bad if chosen else good for chosen, bad, good in rows]


def _transport_stream(
    images: Sequence[np.ndarray], codec: str, options: dict[str, str], rate: Fraction, noise: int | None
) -> bytes:
    buffer, (height, width) = io.BytesIO(), images[0].shape[:2]
    with av.open(buffer, "w", "mpegts", options={"mpegts_copyts": "1"}) as output:
        repeatable = _REPEATABLE_X265 if codec == "libx265" else REPEATABLE_X264
        stream = output.add_stream(codec, rate, {**options, **repeatable, "preset": "superfast"})
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height, stream.pix_fmt = width + width % 2, height + height % 2, "yuv420p"
        stream.thread_count = 1
        frames = [to_codec(image) for image in images]
        for number, frame in enumerate(frames, _FIRST_STAMP):
            frame.pts, frame.time_base = number, 1 / rate
        packets = [packet for frame in (*frames, None) for packet in stream.encode(frame)]
        output.start_encoding()
        if noise:
            errors = BitStreamFilterContext(f"noise=amount={noise}", stream)
            packets = [noisy for packet in packets for noisy in errors.filter(packet)]
        for packet in packets:
            packet.stream = stream
            output.mux(packet)
    return buffer.getvalue()


def _shown(data: bytes, images: Sequence[np.ndarray], rate: Fraction) -> list[np.ndarray]:
    """What a player shows at each frame's time. It holds the last picture for a frame that was lost."""
    (height, width), pictures = images[0].shape[:2], {}
    with suppress(av.FFmpegError, IndexError), av.open(io.BytesIO(data), "r", "mpegts") as container:
        stream = container.streams.video[0]
        stream.thread_count = 1
        for frame, *_ in decode_frames(container, stream):
            if frame.pts is not None and frame.width >= width and frame.height >= height:
                number = round(frame.pts * (stream.time_base or 0) * rate) - _FIRST_STAMP
                pictures[number] = from_codec(frame)[:height, :width]
    shown = [images[0]]
    for number in range(len(images)):
        shown.append(pictures.get(number, shown[-1]))
    return shown[1:]
