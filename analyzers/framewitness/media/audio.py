"""A file's sound, on the clock of its first frame."""

from collections.abc import Generator, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition

from framewitness.media.container import open_container, packets

TOLERANCE = 0.03
"""Seconds by which timestamps may wander before silence is put in or samples are dropped."""


def sound(
    path: Path, origin: float, start: float, end: float, rate: int, channels: int = 1
) -> Generator[np.ndarray, None, None]:
    """Unbroken float samples as (samples, channels) chunks, from `start` until `end` or until the sound stops.

    `origin` is `Video.origin`. Sound that starts late or has holes is filled with silence.
    """
    position, last = round(start * rate), round(end * rate)
    with open_container(path) as container:
        first = True
        for moment, samples in _decoded(container, origin + start if start else None, rate, channels):
            gap = 0 if moment is None else round((moment - origin) * rate) - position
            if first or abs(gap) > TOLERANCE * rate:
                while gap > 0 and position < last:
                    silence = min(gap, rate, last - position)
                    yield np.zeros((silence, channels), np.float32)
                    position, gap = position + silence, gap - silence
                samples = samples[max(0, -gap) :]
            if position >= last:
                return
            if len(samples):
                yield samples[: last - position]
                position, first = position + len(samples), False


def _decoded(
    container: InputContainer, seek: float | None, rate: int, channels: int
) -> Iterator[tuple[float | None, np.ndarray]]:
    streams = [stream for stream in container.streams.audio if stream.codec_context is not None]
    if not streams:
        return
    stream = max(streams, key=lambda stream: bool(stream.disposition & Disposition.default))
    if seek is not None:
        with suppress(av.FFmpegError, OSError):  # Without an index, everything before is decoded and dropped.
            container.seek(int((seek - 0.5) * av.time_base))
    resamplers: dict[tuple[str, str, int], av.AudioResampler] = {}
    for packet in chain(packets(container, stream), [None]):
        try:
            for frame in stream.codec_context.decode(packet):
                kind = frame.format.name, frame.layout.name, frame.sample_rate
                if kind not in resamplers:
                    resamplers[kind] = av.AudioResampler("flt", "mono" if channels == 1 else "stereo", rate)
                moment = None if frame.pts is None else float(frame.pts * (stream.time_base or 0))
                frame.pts = None
                for converted in resamplers[kind].resample(frame):
                    yield moment, np.nan_to_num(converted.to_ndarray().reshape(-1, channels)).clip(-4, 4)
                    moment = None
        except (av.FFmpegError, ValueError):
            continue
