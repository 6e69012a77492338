"""Playback by the clock: frames keep their own times, and are dropped rather than delayed."""

import time

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from framewitness.media.index import frame_at, frame_step
from framewitness_desktop.playback.speaker import Speaker
from framewitness_desktop.session import Session

SPEEDS = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0)
"""Multiples of real time. At the slowest, each frame of a 25 fps video stays for 0.4 s."""
_TICK_MILLISECONDS = 8
"""Half a frame of 60 fps video, so that none is missed."""


class Player(QObject):
    """Moves the playhead. `direction` is 1 forwards, -1 backwards and 0 while paused."""

    changed = Signal()
    sound_unavailable = Signal()
    """Sound was wanted but cannot be played here."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.speed, self.direction, self.looping, self.muted = 1.0, 0, False, False
        self._session, self._speaker = session, Speaker()
        self._timer = QTimer(self, interval=_TICK_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._started_at = self._start_seconds = self._frame_seconds = 0.0
        self._frame = 0
        session.opened.connect(self.pause)

    def play(self, direction: int = 1) -> None:
        first, last = self._limits()
        if self._session.video is None or first == last:
            return
        frame = self._session.frame
        if not first <= frame <= last or frame == (last if direction > 0 else first):
            self._session.seek(first if direction > 0 else last)
        self.direction, self._frame_seconds = direction, frame_step(self._session.times)
        self._restart()
        self._timer.start()
        self.changed.emit()

    def pause(self) -> None:
        self.direction = 0
        self._timer.stop()
        self._speaker.stop()
        self.changed.emit()

    def toggle(self) -> None:
        self.pause() if self.direction else self.play()

    def shuttle(self, direction: int) -> None:
        """As J and L do in a video editor: play that way, and faster with each further press."""
        faster = SPEEDS[min(SPEEDS.index(self.speed) + 1, len(SPEEDS) - 1)]
        self.speed = faster if self.direction == direction else min(self.speed, 1.0)
        self.play(direction)

    def step(self, frames: int) -> None:
        self.go_to(self._session.frame + frames)

    def go_to(self, frame: int) -> None:
        if self.direction:
            self.pause()
        self._session.seek(frame)

    def set(self, speed: float | None = None, looping: bool | None = None, muted: bool | None = None) -> None:
        self.speed = speed or self.speed
        self.looping = self.looping if looping is None else looping
        self.muted = self.muted if muted is None else muted
        self.play(self.direction) if self.direction else self.changed.emit()

    def _limits(self) -> tuple[int, int]:
        return (self.looping and self._session.marked_range) or (0, self._session.last_frame)

    def _restart(self) -> None:
        """Set the clock and the sound to the playhead."""
        session = self._session
        self._frame, self._start_seconds = session.frame, float(session.times[session.frame])
        self._speaker.stop()
        audible = session.video and self.direction > 0 and not self.muted
        if audible and session.video and not self._speaker.start(session.video, self._start_seconds, self.speed):
            self.sound_unavailable.emit()
        self._started_at = time.monotonic()

    def _tick(self) -> None:
        session, (first, last) = self._session, self._limits()
        if session.frame != self._frame:  # The analyst sought while it played.
            self._restart()
        self._speaker.feed()
        now = self._start_seconds + self.direction * self.speed * (time.monotonic() - self._started_at)
        if session.times[first] <= now < session.times[last] + self._frame_seconds:
            if (frame := frame_at(session.times, now)) != session.frame:
                self._frame = frame
                session.seek(frame)
        elif self.looping:
            session.seek(first if self.direction > 0 else last)
            self._restart()
        else:
            self.go_to(last if self.direction > 0 else first)
