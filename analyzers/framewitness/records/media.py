"""The file under examination."""

from bisect import bisect_right
from dataclasses import dataclass

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, in pixels of the frame as displayed."""


@dataclass(frozen=True)
class Source:
    """The evidence file, which has pictures, sound or both. Its folder is never recorded."""

    name: str
    sha256: str
    size: int
    """Bytes."""
    frames: int
    """0 for a file without pictures, as are `width` and `height`."""
    duration: float
    """Seconds."""
    width: int
    """Pixels of the largest frame as displayed, like `height`."""
    height: int
    has_audio: bool
    metadata: dict[str, str]
    frame_sizes: tuple[tuple[int, int, int], ...] = ()
    """First frame, width and height of each run of frames of one size. Empty if the size never changes."""

    @property
    def has_pictures(self) -> bool:
        return self.frames > 0

    def size_at(self, frame: int) -> tuple[int, int]:
        """The width and height of one frame, in pixels."""
        run = bisect_right(self.frame_sizes, frame, key=lambda each: each[0])
        return self.frame_sizes[run - 1][1:] if run else (self.width, self.height)
