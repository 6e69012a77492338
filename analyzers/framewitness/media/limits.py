"""How large a file may be. The limits bound the memory that one frame, and one analysis' per-frame results, take."""

from pathlib import Path

from framewitness.media.errors import over_limit

MAX_PIXELS = 8192 * 4608
"""In one frame. It admits 8K video."""
MAX_SECONDS = 6 * 3600
MAX_FRAMES = 1_500_000
"""It admits `MAX_SECONDS` at 60 frames a second."""
PIXEL_LIMIT_WORDS = f"{MAX_PIXELS / 1e6:.1f} million pixels"


def check_size(width: int, height: int, path: Path) -> None:
    if width * height > MAX_PIXELS:
        raise over_limit(path, f"is {width} x {height} pixels; the limit is {PIXEL_LIMIT_WORDS}")


def check_duration(seconds: float, path: Path) -> None:
    if seconds > MAX_SECONDS:
        raise over_limit(path, f"runs for over {MAX_SECONDS // 3600} hours, the limit; cut it into parts")


def check_frame_count(frames: int, path: Path) -> None:
    if frames > MAX_FRAMES:
        raise over_limit(path, f"has over {MAX_FRAMES:,} frames, which is the limit; cut it into parts")
