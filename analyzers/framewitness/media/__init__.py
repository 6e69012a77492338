"""Read one local file: its pictures and its sound, either of which may be missing, on one clock in seconds."""

from framewitness.media.audio import Sound
from framewitness.media.file import Media
from framewitness.media.video import Frame, Video

__all__ = ["Frame", "Media", "Sound", "Video"]
