"""Jumps along the timeline."""

import re

import numpy as np

from framewitness.errors import FramewitnessError
from framewitness.media.index import frame_at

_HALF_MILLISECOND = 0.0005
"""In seconds. Times are shown to the millisecond, and one that was rounded down must still mean its own frame."""


def parse_position(text: str, times: np.ndarray) -> int:
    """The frame that the analyst means by a number (`120`) or a time (`4.5`, `4,5 s`, `1:02.5`, `1:02:03`)."""
    text = text.strip().lower()
    if re.fullmatch(r"\d{1,3}([, ]\d{3})+", text) and "," in text:
        raise FramewitnessError(f"“{text}” could be a frame or a time; type {text.replace(',', '')} or add “s”.")
    if text.isdecimal():
        frame = int(text)
    elif match := re.fullmatch(r"((?:\d+:){0,2}\d+(?:[.,]\d*)?)\s*s?", text):
        parts = match[1].replace(",", ".").split(":")
        seconds = sum(float(part) * 60**place for place, part in enumerate(reversed(parts)))
        frame = frame_at(times, seconds + _HALF_MILLISECOND) if seconds <= times[-1] + 1 else len(times)
    else:
        raise FramewitnessError("Type a frame number such as 120, or a time such as 4.5 or 1:02.5.")
    if frame >= len(times):
        raise FramewitnessError(f"That is past the end: the last frame is {len(times) - 1}.")
    return frame


def neighbour(frames: list[int], current: int, direction: int) -> int | None:
    """The next of `frames` in a direction, going round at the end."""
    ordered = sorted(frames)[::direction]
    return next((frame for frame in ordered if (frame - current) * direction > 0), ordered[0] if ordered else None)
