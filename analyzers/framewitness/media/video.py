"""Frame-exact reading. Frame N is the Nth picture that is decoded from the start of the file."""

from array import array
from collections.abc import Generator, Iterator
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from framewitness.errors import FramewitnessError
from framewitness.media.container import read_head
from framewitness.media.errors import unreadable
from framewitness.media.ffmpeg_reader import FFmpegReader
from framewitness.media.index import Clock, duration_of
from framewitness.media.limits import check_duration
from framewitness.media.pillow_reader import PillowReader, needs_pillow
from framewitness.media.reader import DecodedFrame

_MAX_STEPPED_FRAMES = 3
"""A frame so near ahead is reached sooner by decoding on than by seeking, even past a key frame."""
_KEY_FRAMES_BACK = (0, 1, 4)
"""Where a seek starts, in turn. With open groups of pictures or intra refresh, the nearest key frame may not do."""


class Frame:
    """One picture of a video, with its number and its time in seconds."""

    def __init__(self, index: int, time: float, decoded: DecodedFrame) -> None:
        self.index, self.time = index, time
        self.stamp, self.key, self.damaged = decoded.stamp, decoded.key, decoded.damaged
        self.size = decoded.size
        """Width and height in pixels. They may change in the course of a video."""
        self._render = decoded.render

    @cached_property
    def image(self) -> np.ndarray:
        """RGB, as displayed."""
        return self._render()


class Video:
    """The pictures of a file: a video, or a still as one frame.

    `frames` may run in any thread; `read` belongs to one at a time. The length and times first come from the packets,
    which can overstate what a damaged stream holds. Going through `frames` to the end puts them right, and so does
    `adopt` with the timestamps that an analysis recorded.
    """

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        head = read_head(self.path)
        self._reader = reader = PillowReader(self.path, head) if needs_pillow(head) else FFmpegReader(self.path)
        self.sound, self.metadata, self.declared_duration = reader.sound, reader.metadata, reader.declared_duration
        self.width, self.height = reader.first_size
        """Of the largest frame that `frames` has come to so far."""
        self._sizes = {0: reader.first_size}
        self._cursor: Iterator[Frame] | None = None
        self._last: Frame | None = None
        self._counting = False
        """The cursor began at the first frame, and not at a seek."""
        self.adopt(reader.index.stamps)
        check_duration(self.times[-1], self.path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __len__(self) -> int:
        return len(self.stamps)

    def close(self) -> None:
        """Let go of the file. Reading opens it again."""
        self._cursor = self._last = None
        self._reader.close()

    @property
    def duration(self) -> float:
        return duration_of(self.times)

    @property
    def ordered(self) -> bool:
        """Whether the file's timestamps identify its frames."""
        return self._reader.index.ordered

    @property
    def frame_sizes(self) -> tuple[tuple[int, int, int], ...]:
        """First frame, width and height of each run of one size that `frames` has come to. Empty if there is one."""
        sizes = self._sizes.copy()
        return tuple((first, *size) for first, size in sizes.items()) if len(sizes) > 1 else ()

    def _new_clock(self) -> Clock:
        return Clock(self._reader.time_base, self._reader.usual_step)

    def times_of(self, stamps: np.ndarray) -> np.ndarray:
        """Seconds from the first frame, for the timestamps of frames in display order."""
        return self._new_clock().times(stamps)

    def adopt(self, stamps: np.ndarray, damaged: np.ndarray | None = None) -> None:
        """Take the frames' timestamps, and which frames are damaged, from a decode of the whole file."""
        self.stamps, self.times = stamps, self.times_of(stamps)
        self._damaged = set() if damaged is None else set(damaged.tolist())
        self._seekable = self.ordered and bool((np.diff(stamps) > 0).all())
        self.close()

    def frames(self) -> Generator[Frame, None, None]:
        """Every frame, from the first."""
        clock, stamps, damaged, size = self._new_clock(), array("q"), [], self._sizes[0]
        for index, decoded in enumerate(self._reader.decode()):
            stamps.append(decoded.stamp)
            if decoded.damaged:
                damaged.append(index)
            if decoded.size != size:
                size = self._sizes[index] = decoded.size
                if size[0] * size[1] > self.width * self.height:
                    self.width, self.height = size
            yield Frame(index, clock.tick(decoded.stamp), decoded)
        if not stamps:
            raise unreadable(self.path, "changed while it was being read")
        self.adopt(np.array(stamps, np.int64), np.array(damaged, np.int64))

    def count_to(self, index: int) -> Frame:
        """Frame `index` by decoding all before it: slower than `read`, but right for a stream not yet checked."""
        for frame in self.frames():
            if frame.index == index:
                return frame
        raise self._no_such_frame(index)

    def read(self, index: int) -> Frame:
        """Frame `index`, by stepping on or by seeking, whichever is shorter."""
        if not 0 <= index < len(self):
            raise self._no_such_frame(index)
        last = self._last
        if last and last.index == index:
            return last
        earlier = last if last and last.index < index else None
        if self._seekable and index not in self._damaged:
            key_stamps = self._reader.index.key_frames[:, 0]
            key = int(np.searchsorted(key_stamps, self.stamps[index], "right")) - 1
            near = earlier and (
                key < 0 or earlier.stamp >= key_stamps[key] or index - earlier.index <= _MAX_STEPPED_FRAMES
            )
            if near and (frame := self._step_to(index)):
                return frame
            for start in (key - back for back in _KEY_FRAMES_BACK if key >= back):
                self._cursor, self._counting = self._frames_from(start, index), False
                if frame := self._step_to(index):
                    return frame
        elif earlier and self._counting and (frame := self._step_to(index)):
            return frame
        self._cursor, self._counting = self.frames(), True
        if frame := self._step_to(index):
            return frame
        raise self._no_such_frame(index)

    def _step_to(self, index: int) -> Frame | None:
        """Step on to a frame. After a seek, damage is a failure: its look depends on where decoding began."""
        for frame in self._cursor or ():
            self._last = frame
            if frame.index >= index:
                return frame if frame.index == index and (self._counting or not frame.damaged) else None
        self._last = None
        return None

    def _frames_from(self, key_frame: int, wanted: int) -> Iterator[Frame]:
        """The frames after a seek, numbered by their timestamps."""
        for decoded in self._reader.decode_from(key_frame, int(self.stamps[wanted])):
            index = int(np.searchsorted(self.stamps, decoded.stamp))
            if index < len(self) and self.stamps[index] == decoded.stamp:
                yield Frame(index, float(self.times[index]), decoded)

    def _no_such_frame(self, index: int) -> FramewitnessError:
        return FramewitnessError(f"{self.path} has no frame {index}; its frames are 0 to {len(self) - 1}.")
