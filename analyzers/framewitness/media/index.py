"""When each frame is shown.

A timestamp is a whole number in the stream's own time base. A time is in seconds from the first frame.
"""

from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from framewitness.media.container import packets
from framewitness.media.limits import MAX_SECONDS, check_duration, check_frame_count
from framewitness.media.metadata import declared_duration

NO_TIMESTAMP = np.iinfo(np.int64).min
MAX_PAUSE_SECONDS = 3600.0
"""A longer step between two frames is a broken timestamp. A screen recording may stand still for nearly this long."""


@dataclass(frozen=True)
class PacketIndex:
    """What a stream's packets say, without decoding them. Only a full decode can confirm it."""

    stamps: np.ndarray
    """Each frame's timestamp, in display order."""
    ordered: bool = True
    """Whether timestamps identify frames, so that seeking by them is safe."""
    key_frames: np.ndarray = field(default_factory=lambda: np.zeros((0, 2), np.int64))
    """For each frame at which decoding can begin, its presentation and its decoding timestamp."""


def index_packets(container: InputContainer, stream: av.VideoStream, path: Path) -> PacketIndex:
    """Read every packet's header. A file whose own index shows it to be over the limits is refused first."""
    check_frame_count(min(stream.frames, len(stream.index_entries)), path)
    if (declared_duration(stream) or 0) > MAX_SECONDS:
        check_duration(_indexed_seconds(container, stream), path)
    recordings: list[list[int]] = [[]]
    keys, previous_dts = [], NO_TIMESTAMP
    for count, packet in enumerate(packets(container, stream), 1):
        check_frame_count(count, path)
        stamp = next((value for value in (packet.pts, packet.dts) if value is not None), NO_TIMESTAMP)
        if packet.dts is not None:
            if packet.dts < previous_dts:  # Decoding time runs backwards only where two recordings were joined.
                recordings.append([])
            previous_dts = packet.dts
        if packet.is_keyframe:
            keys.append((stamp, stamp if packet.dts is None else packet.dts))
        if not packet.is_discard:
            recordings[-1].append(stamp)
    stamps = np.array([stamp for recording in recordings for stamp in sorted(recording)], np.int64)
    key_frames, distinct = np.array(keys, np.int64).reshape(-1, 2), np.unique(stamps)
    unique = len(distinct) == len(stamps) and NO_TIMESTAMP not in distinct
    ordered = unique and bool((np.diff(key_frames[:, 0]) > 0).all())
    return PacketIndex(distinct if ordered else stamps, ordered, key_frames)


def _indexed_seconds(container: InputContainer, stream: av.VideoStream) -> float:
    """The length that the file's own index bears out, or 0 if its entries lie too far apart to be believed."""
    if not len(stream.index_entries) or container.format.name.startswith("matroska"):
        with suppress(av.FFmpegError, OSError):
            container.seek(0)  # Matroska's index is read at the first seek.
    entries = stream.index_entries
    seconds = float((entries[-1].timestamp - entries[0].timestamp) * (stream.time_base or 0)) if len(entries) else 0
    return seconds if seconds < MAX_PAUSE_SECONDS * len(entries) / 10 else 0


class Clock:
    """Turns the timestamps of frames in display order into seconds that start at zero and always rise.

    `time_base` is the seconds in one unit of a timestamp. Where timestamps are missing or jump back, time goes on by
    `usual_step` seconds.
    """

    def __init__(self, time_base: float, usual_step: float) -> None:
        self._time_base, self._usual_step = time_base, usual_step
        self._stamp: int | None = None
        self._time = 0.0

    def tick(self, stamp: int) -> float:
        """The time of the next frame."""
        if self._stamp is not None:
            step = (stamp - self._stamp) * self._time_base
            self._time += step if 0 < step < MAX_PAUSE_SECONDS else self._usual_step
        self._stamp = stamp
        return round(self._time, 6)

    def times(self, stamps: np.ndarray) -> np.ndarray:
        """What `tick` gives for each of `stamps`."""
        steps = np.diff(stamps.astype(float)) * self._time_base
        steps = np.where((steps > 0) & (steps < MAX_PAUSE_SECONDS), steps, self._usual_step)
        return np.concatenate([[0.0], np.cumsum(steps)]).round(6)


def frame_step(times: np.ndarray) -> float:
    """The usual time between frames."""
    return float(np.median(np.diff(times))) if len(times) > 1 else 0.0


def frame_rate(times: np.ndarray, of_a_picture: int = 1) -> Fraction:
    """Frames a second as an encoder wants them, such as NTSC's 30000/1001."""
    return Fraction(1 / (frame_step(times) or 1 / of_a_picture)).limit_denominator(1001)


def duration_of(times: np.ndarray) -> float:
    """When the last frame leaves the screen."""
    return round(float(times[-1]) + frame_step(times), 6)


def frame_at(times: np.ndarray, seconds: float) -> int:
    """The frame that is on screen at a moment."""
    return max(0, int(np.searchsorted(times, seconds + 1e-6, "right")) - 1)
