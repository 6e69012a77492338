"""Read videos, and the common formats of single pictures, with FFmpeg."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from framewitness.media.audio import JOIN_SECONDS, Sound
from framewitness.media.container import STILL_FORMATS, open_container, packets, picture_stream, sound_stream
from framewitness.media.decode import decode_frames
from framewitness.media.display import Display
from framewitness.media.errors import unreadable
from framewitness.media.index import NO_TIMESTAMP, Clock, index_packets
from framewitness.media.limits import PIXEL_LIMIT_WORDS
from framewitness.media.metadata import declared_duration, declared_rate, describe_video
from framewitness.media.reader import DecodedFrame, Reader

_DEFAULT_RATE = 25
"""Frames a second for a stream that gives neither timestamps nor a rate, as in FFmpeg."""
_MIN_SEQUENCE_FRAMES = 5
"""Pictures of one size that make a picture file a video. Phones append up to three others: gain, depth and original."""
_MULTI_PICTURE_MARKER = b"MPF\x00"
"""Begins the JPEG segment that lists further pictures belonging to the first (CIPA DC-007)."""


class FFmpegReader(Reader):
    def __init__(self, path: Path) -> None:
        self._path, self._open_files = path, ExitStack()
        self._seeking: tuple[InputContainer, av.VideoStream] | None = None
        with open_container(path) as container:
            stream = picture_stream(container, path)
            self.index = index_packets(container, stream, path)
            self.time_base = float(stream.time_base or 0)
            steps = np.diff(self.index.stamps.astype(float)) * self.time_base
            rate = declared_rate(stream) or float(stream.guessed_rate or _DEFAULT_RATE)
            self.usual_step = float(np.median(steps)) if self.index.ordered and len(steps) else 1 / rate
            still_format = container.format.name in STILL_FORMATS
        self._single_picture = still_format and not (len(steps) + 1 >= _MIN_SEQUENCE_FRAMES and _is_sequence(path))
        with open_container(path) as container:
            stream = picture_stream(container, path)
            stream.thread_count = 1
            first, _, aspect = next(decode_frames(container, stream), (None, None, None))
            if first is None or not len(self.index.stamps):
                cause = f"it is damaged, or over the limit of {PIXEL_LIMIT_WORDS}"
                raise unreadable(path, f"holds no frame that can be decoded: {cause}")
            self._display = Display(first, aspect, stream.sample_aspect_ratio)
            self.first_size = self._display.size_of(first, aspect)
            self.metadata = {**describe_video(container, stream, first), "Orientation": self._display.orientation}
            self.declared_duration = None if still_format else declared_duration(stream)
            has_sound = sound_stream(container) is not None
        stamps = self.index.stamps
        if self._single_picture:
            self.index = replace(self.index, stamps=stamps[:1], key_frames=self.index.key_frames[:0])
        elif self.index.ordered and first.pts is not None and first.pts in stamps:
            # A recording that starts between key frames has no pictures for its first packets.
            self.index = replace(self.index, stamps=stamps[stamps >= first.pts])
        if has_sound:
            self.sound = Sound(path, self._origins(first.pts or 0))

    def _origins(self, first_stamp: int) -> tuple[float, ...]:
        """For `Sound`: the file's own time at our time zero, and again after each join of two recordings."""
        stamps = self.index.stamps
        known = stamps != NO_TIMESTAMP
        offsets = (stamps * self.time_base - Clock(self.time_base, self.usual_step).times(stamps))[known]
        after_joins = offsets[1:][np.abs(np.diff(offsets)) > JOIN_SECONDS]
        origin = first_stamp * self.time_base
        return (origin, *(after_joins - offsets[:1] + origin).tolist())

    def decode(self) -> Iterator[DecodedFrame]:
        with open_container(self._path) as container:
            stream = picture_stream(container, self._path)
            stream.thread_count = 1  # Threads conceal damage differently from run to run.
            yield from islice(self._decoded(container, stream), 1 if self._single_picture else None)

    def decode_from(self, key_frame: int, wanted_stamp: int) -> Iterator[DecodedFrame]:
        container, stream = self._seeking = self._seeking or self._open_for_seeking()
        # MP4 and Matroska seek by presentation time, and transport streams by decoding time.
        column = int(container.format.name.startswith("mpeg"))
        try:
            container.seek(int(self.index.key_frames[key_frame, column]), stream=stream)
        except (av.FFmpegError, OSError):
            return
        started = False
        for frame in self._decoded(container, stream, wanted_stamp):
            started = started or frame.key
            yield frame if started else frame._replace(damaged=True)

    def _open_for_seeking(self) -> tuple[InputContainer, av.VideoStream]:
        container = self._open_files.enter_context(open_container(self._path))
        stream = picture_stream(container, self._path)
        # Broadcasts switch their pixel aspect, and a decoder with frame threads cannot say at which frame.
        broadcast = container.format.name.startswith("mpeg") or stream.sample_aspect_ratio not in (None, 1)
        stream.thread_type = "SLICE" if broadcast else "AUTO"
        return container, stream

    def close(self) -> None:
        self._seeking = None
        self._open_files.close()

    def _decoded(
        self, container: InputContainer, stream: av.VideoStream, skip_before: int | None = None
    ) -> Iterator[DecodedFrame]:
        for raw, damaged, aspect in decode_frames(container, stream, skip_before):
            size = self._display.size_of(raw, aspect)
            stamp = NO_TIMESTAMP if raw.pts is None else raw.pts
            yield DecodedFrame(stamp, size, partial(self._display.render, raw, size), raw.key_frame, damaged)


def _is_sequence(path: Path) -> bool:
    """Whether a file that begins as one picture is a video of them, as a camera's Motion JPEG stream is."""
    with open_container(path) as container:
        stream = picture_stream(container, path)
        opening = list(islice(packets(container, stream), _MIN_SEQUENCE_FRAMES))
        try:
            sizes = [(frame.width, frame.height) for packet in opening for frame in stream.codec_context.decode(packet)]
        except av.FFmpegError:
            return False
        return len(set(sizes)) == 1 and _MULTI_PICTURE_MARKER not in bytes(opening[0])
