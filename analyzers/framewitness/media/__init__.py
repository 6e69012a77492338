"""Read one local video file: frames, sound and metadata."""

from framewitness.media.video import Frame, Video

__all__ = ["Frame", "Video"]
