"""When each frame is shown."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from framewitness.errors import FramewitnessError
from framewitness.media.container import MAX_FRAMES, MAX_SECONDS, packets
from framewitness.media.metadata import declared_duration

NO_STAMP = np.iinfo(np.int64).min
LONGEST_PAUSE = 3600.0
"""A longer step between two frames is a broken timestamp."""


@dataclass(frozen=True)
class PacketScan:
    """What the packets say, without decoding them. Only a full decode can confirm it."""

    stamps: np.ndarray
    """In display order."""
    keys: np.ndarray
    """For each key frame, its presentation and decoding timestamps."""
    ordered: bool
    """Whether timestamps identify frames, so that seeking by them is safe."""


def scan(container: InputContainer, stream: av.VideoStream, path: Path) -> PacketScan:
    if stream.frames > MAX_FRAMES and len(stream.index_entries) > MAX_FRAMES:
        raise _too_many(path)
    if (declared_duration(stream) or 0) > MAX_SECONDS and _index_reaches_limit(container, stream):
        raise _too_long(path)
    stamps, keys = [], []
    for count, packet in enumerate(packets(container, stream), 1):
        if count > MAX_FRAMES:
            raise _too_many(path)
        stamp = next((value for value in (packet.pts, packet.dts) if value is not None), NO_STAMP)
        if packet.is_keyframe:
            keys.append((stamp, stamp if packet.dts is None else packet.dts))
        if not packet.is_discard:
            stamps.append(stamp)
    found, key_array = np.array(stamps, np.int64), np.array(keys, np.int64).reshape(-1, 2)
    distinct = np.unique(found)
    ordered = len(distinct) == len(found) and NO_STAMP not in distinct and bool((np.diff(key_array[:, 0]) > 0).all())
    return PacketScan(distinct if ordered else found, key_array, ordered)


def _index_reaches_limit(container: InputContainer, stream: av.VideoStream) -> bool:
    """Whether the file's own index bears out its header, which spares reading hours of packets to refuse it."""
    if not len(stream.index_entries) or container.format.name.startswith("matroska"):
        with suppress(av.FFmpegError, OSError):
            container.seek(0)  # Matroska's index is read at the first seek.
    entries = stream.index_entries
    seconds = (entries[-1].timestamp - entries[0].timestamp) * (stream.time_base or 0) if len(entries) else 0
    return MAX_SECONDS < seconds < LONGEST_PAUSE * len(entries) / 10


def _too_long(path: Path) -> FramewitnessError:
    return FramewitnessError(f"{path} runs for over {MAX_SECONDS // 3600} hours, the limit; cut it into parts.")


def _too_many(path: Path) -> FramewitnessError:
    return FramewitnessError(f"{path} has over {MAX_FRAMES:,} frames, which is the limit; cut it into parts.")


def refuse_if_too_long(times: np.ndarray, path: Path) -> None:
    if times[-1] > MAX_SECONDS:
        raise _too_long(path)


class Clock:
    """Turns the timestamps of frames in display order into seconds that start at zero and always rise."""

    def __init__(self, unit: float, step: float) -> None:
        self.unit, self.step = unit, step
        self._stamp: int | None = None
        self._time = 0.0

    def tick(self, stamp: int) -> float:
        if self._stamp is not None:
            step = (stamp - self._stamp) * self.unit
            self._time += step if 0 < step < LONGEST_PAUSE else self.step
        self._stamp = stamp
        return round(self._time, 6)

    def times(self, stamps: np.ndarray) -> np.ndarray:
        """What `tick` gives for each of `stamps`."""
        steps = np.diff(stamps.astype(float)) * self.unit
        steps = np.where((steps > 0) & (steps < LONGEST_PAUSE), steps, self.step)
        return np.concatenate([[0.0], np.cumsum(steps)]).round(6)


def frame_step(times: np.ndarray) -> float:
    """The usual time between frames."""
    return float(np.median(np.diff(times))) if len(times) > 1 else 0.0


def duration_of(times: np.ndarray) -> float:
    """When the last frame leaves the screen."""
    return round(float(times[-1]) + frame_step(times), 6)


def frame_at(times: np.ndarray, seconds: float) -> int:
    """The frame that is on screen at a moment."""
    return max(0, int(np.searchsorted(times, seconds + 1e-6, "right")) - 1)
