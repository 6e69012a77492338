"""Sound for playback."""

from collections.abc import Generator
from typing import TYPE_CHECKING

import numpy as np

from framewitness.media import Video

if TYPE_CHECKING:
    from PySide6.QtMultimedia import QAudioSink

SAMPLE_RATE = 48_000
"""In hertz: the rate that sound cards run at."""
AUDIBLE_SPEEDS = (0.25, 2.0)
"""Playback is silent outside these multiples of real time, where speech can no longer be understood."""
_BYTES_PER_SAMPLE = 4
"""Two channels of 16 bits. A write must not split a sample."""


class Speaker:
    """Slower or faster playback changes the pitch, as on a tape."""

    def __init__(self) -> None:
        self._sink: QAudioSink | None = None
        self._chunks: Generator[np.ndarray, None, None] | None = None
        self._unwritten = b""

    def start(self, video: Video, seconds: float, speed: float) -> bool:
        """False if this computer cannot play sound."""
        self.stop()
        if video.sound is None or not AUDIBLE_SPEEDS[0] <= speed <= AUDIBLE_SPEEDS[1]:
            return True
        try:
            from PySide6.QtMultimedia import QAudioFormat, QAudioSink, QMediaDevices
        except ImportError:  # Linux without libpulse.
            return False
        if QMediaDevices.defaultAudioOutput().isNull():
            return False
        layout = QAudioFormat()
        layout.setSampleRate(SAMPLE_RATE)
        layout.setChannelCount(2)
        layout.setSampleFormat(QAudioFormat.SampleFormat.Int16)
        self._sink = QAudioSink(layout)
        self._device = self._sink.start()
        if self._device is None:
            self._sink = None
            return False
        self._chunks = video.sound.chunks(seconds, video.duration, round(SAMPLE_RATE / speed), channels=2)
        self.feed()
        return True

    def feed(self) -> None:
        """Top up the sound card's buffer. The player calls this on every tick."""
        while self._sink and self._chunks and (room := self._sink.bytesFree()) >= _BYTES_PER_SAMPLE:
            if not self._unwritten:
                if (chunk := next(self._chunks, None)) is None:
                    return
                self._unwritten = (chunk.clip(-1, 1) * np.iinfo(np.int16).max).astype(np.int16).tobytes()
            written = self._device.write(self._unwritten[: room - room % _BYTES_PER_SAMPLE])
            if written <= 0:
                return
            self._unwritten = self._unwritten[written:]

    def stop(self) -> None:
        if self._sink:
            self._sink.reset()
        if self._chunks:
            self._chunks.close()
        self._sink, self._chunks, self._unwritten = None, None, b""
