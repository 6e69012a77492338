"""A file as evidence: optional pictures and optional sound."""

from pathlib import Path

from framewitness.media.audio import Sound, sound_alone
from framewitness.media.container import open_container
from framewitness.media.errors import NoPicturesError, only_sound
from framewitness.media.metadata import describe_container
from framewitness.media.video import Video


class Media:
    """A video, a picture or a sound. Opening raises `FramewitnessError` for anything else.

    Pictures and sound share one clock, in seconds from the first frame, or from the first sample if there is no frame.
    """

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self.video: Video | None = None
        self.sound: Sound | None
        try:
            self.video = Video(self.path)
            self.sound, self.metadata = self.video.sound, self.video.metadata
        except NoPicturesError:
            with open_container(self.path) as container:
                self.metadata = describe_container(container)
                self.sound, self._sound_duration = sound_alone(container, self.path)

    @property
    def duration(self) -> float:
        """Seconds until the last frame leaves the screen, or without pictures until the sound ends."""
        return self._sound_duration if self.video is None else self.video.duration

    def require_video(self) -> Video:
        if self.video is None:
            raise only_sound(self.path)
        return self.video
