"""Sound for playback."""

from collections.abc import Generator
from typing import TYPE_CHECKING

import numpy as np

from framewitness.media import Video
from framewitness.media.audio import sound

if TYPE_CHECKING:
    from PySide6.QtMultimedia import QAudioSink

RATE = 48_000
AUDIBLE_SPEEDS = (0.25, 2.0)


class Speaker:
    """Slower or faster playback changes the pitch, as on a tape."""

    def __init__(self) -> None:
        self._sink: QAudioSink | None = None
        self._chunks: Generator[np.ndarray, None, None] | None = None
        self._held = b""

    def start(self, video: Video, seconds: float, speed: float) -> bool:
        """False if this computer cannot play sound."""
        self.stop()
        if not video.has_audio or not AUDIBLE_SPEEDS[0] <= speed <= AUDIBLE_SPEEDS[1]:
            return True
        try:
            from PySide6.QtMultimedia import QAudioFormat, QAudioSink, QMediaDevices
        except ImportError:  # Linux without libpulse.
            return False
        if QMediaDevices.defaultAudioOutput().isNull():
            return False
        layout = QAudioFormat()
        layout.setSampleRate(RATE)
        layout.setChannelCount(2)
        layout.setSampleFormat(QAudioFormat.SampleFormat.Int16)
        self._sink = QAudioSink(layout)
        self._device = self._sink.start()
        if self._device is None:
            self._sink = None
            return False
        self._chunks = sound(video.path, video.origin, seconds, video.duration, round(RATE / speed), channels=2)
        self.feed()
        return True

    def feed(self) -> None:
        while self._sink and self._chunks and (room := self._sink.bytesFree()) >= 4:
            if not self._held:
                if (chunk := next(self._chunks, None)) is None:
                    return
                self._held = (chunk.clip(-1, 1) * 32767).astype(np.int16).tobytes()
            written = self._device.write(self._held[: room // 4 * 4])
            if written <= 0:
                return
            self._held = self._held[written:]

    def stop(self) -> None:
        if self._sink:
            self._sink.reset()
        if self._chunks:
            self._chunks.close()
        self._sink, self._chunks, self._held = None, None, b""
