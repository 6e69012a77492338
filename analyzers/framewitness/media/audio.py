"""A file's sound, on the same clock as its pictures."""

from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from framewitness.media.container import open_container, packets, sound_stream
from framewitness.media.downmix import Downmixer
from framewitness.media.errors import unreadable
from framewitness.media.index import MAX_PAUSE_SECONDS
from framewitness.media.limits import MAX_SECONDS, check_duration

_DRIFT_SECONDS = 0.03
"""Timestamps may wander so far before silence is put in or samples are dropped. Nobody sees such a lip-sync error."""
JOIN_SECONDS = 0.25
"""A larger jump back in the timestamps is a join of two recordings, and not an overlap of packets."""
_PREROLL_SECONDS = 0.5
"""A seek lands so much early, because a codec's first packets after it do not decode cleanly."""
_MAX_AMPLITUDE = 4
"""Full scale is 1. A damaged packet can decode to any number."""
_LAYOUTS = {1: "mono", 2: "stereo"}


@dataclass(frozen=True)
class Sound:
    """The default sound stream of a file. It holds no open file, so any thread may read it."""

    path: Path
    origins: tuple[float, ...]
    """What the file's timestamps read at time zero, in seconds: one value for each recording that was joined in it."""

    def chunks(self, start: float, end: float, rate: int, channels: int = 1) -> Generator[np.ndarray, None, None]:
        """Unbroken float samples as (samples, channels) arrays, from `start` until `end` or until the sound stops.

        Times are in seconds, `end` may be infinite, and `channels` is 1 or 2. Sound that starts late or has holes is
        filled with silence.
        """
        position, last, first = round(start * rate), round(min(end, 2 * MAX_SECONDS) * rate), True
        for time, samples in self._timed(start, rate, channels):
            gap = round(time * rate) - position
            if first or abs(gap) > _DRIFT_SECONDS * rate:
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

    def _timed(self, start: float, rate: int, channels: int) -> Iterator[tuple[float, np.ndarray]]:
        """Each decoded chunk with its time, beginning at or before `start`."""
        with open_container(self.path) as container:
            if (stream := sound_stream(container)) is None:
                return
            if start > _PREROLL_SECONDS and len(self.origins) == 1:
                with suppress(av.FFmpegError, OSError):  # Without an index, everything before is decoded and dropped.
                    container.seek(int((self.origins[0] + start - _PREROLL_SECONDS) * av.time_base))
            clock = _SoundClock(self.origins)
            for file_time, samples in _decoded(container, stream, rate, channels):
                yield clock.place(file_time, len(samples) / rate), samples


class _SoundClock:
    """Turns the file's times of consecutive chunks into ours, across joins of recordings."""

    def __init__(self, origins: tuple[float, ...]) -> None:
        self.origins = list(origins)
        """Those given, and one more for each join that only the sound shows."""
        self._origin = origins[0]
        self.end: float | None = None
        """The time at which the last chunk ended."""

    def place(self, file_time: float | None, seconds: float) -> float:
        """The time of the next chunk, which lasts for `seconds`."""
        if file_time is not None and self.end is not None:
            seamless = file_time - self.end
            jump = seamless - self._origin
            if abs(jump) > JOIN_SECONDS:
                # Sound follows the pictures' origin where there is one, so that each recording keeps its lip sync.
                possible = [each for each in self.origins if jump > 0 or each < self._origin]
                self._origin = min(possible, key=lambda each: abs(seamless - each), default=np.inf)
                if abs(seamless - self._origin) >= MAX_PAUSE_SECONDS:
                    self._origin = seamless
                    self.origins.append(seamless)
        time = self.end or 0.0 if file_time is None else file_time - self._origin
        self.end = time + seconds
        return time


def sound_alone(container: InputContainer, path: Path) -> tuple[Sound, float]:
    """The sound of a file without pictures, and its length in seconds, from its packets. Its clock starts with it."""
    if (stream := sound_stream(container)) is None:
        raise unreadable(path, "uses a sound codec that cannot be decoded")
    time_base = float(stream.time_base or 0)
    clock = _SoundClock(((stream.start_time or 0) * time_base,))
    for packet in packets(container, stream):
        file_time = None if packet.pts is None else packet.pts * time_base
        check_duration(clock.place(file_time, (packet.duration or 0) * time_base), path)
    if clock.end is None:
        raise unreadable(path, "holds no sound that can be read")
    return Sound(path, tuple(clock.origins)), round(max(clock.end, 0), 6)


def _decoded(
    container: InputContainer, stream: av.AudioStream, rate: int, channels: int
) -> Iterator[tuple[float | None, np.ndarray]]:
    """Each chunk at the wanted rate, with its time on the file's clock if it has one. Damaged packets are left out."""
    converters: dict[tuple[str, str, int], _Converter] = {}
    for packet in chain(packets(container, stream), [None]):
        with suppress(av.FFmpegError, ValueError):
            for frame in stream.codec_context.decode(packet):
                kind = frame.format.name, frame.layout.name, frame.sample_rate
                if kind not in converters:
                    converters[kind] = _Converter(frame, rate, channels)
                file_time = None if frame.pts is None else float(frame.pts * (stream.time_base or 0))
                for samples in converters[kind](frame):
                    yield file_time, samples
                    file_time = None


class _Converter:
    """Brings frames of one format, layout and rate to float samples at the wanted rate and number of channels."""

    def __init__(self, like: av.AudioFrame, rate: int, channels: int) -> None:
        self._stored_channels, self._channels = like.layout.nb_channels, channels
        self._to_float = av.AudioResampler("flt", threads=1)
        self._downmixer = Downmixer(self._stored_channels, like.sample_rate)
        self._resampler = av.AudioResampler("flt", _LAYOUTS[channels], rate, threads=1)

    def __call__(self, frame: av.AudioFrame) -> Iterator[np.ndarray]:
        frame.pts = None
        for stored in self._to_float.resample(frame):
            samples = np.nan_to_num(stored.to_ndarray()).clip(-_MAX_AMPLITUDE, _MAX_AMPLITUDE)
            samples = samples.reshape(-1, self._stored_channels)
            if self._stored_channels > 2:
                samples = self._downmixer.mono(samples)
            elif self._stored_channels > self._channels:
                samples = self._downmixer.in_phase(samples)
            mixed = av.AudioFrame.from_ndarray(samples.reshape(1, -1), "flt", _LAYOUTS[samples.shape[1]])
            mixed.sample_rate = frame.sample_rate
            for converted in self._resampler.resample(mixed):
                yield converted.to_ndarray().reshape(-1, self._channels).copy()
