"""The one decode of a file's sound."""

from collections.abc import Iterator, Sequence

import numpy as np

from framewitness.evidence.base import SOUND_RATE, SoundAnalyzer
from framewitness.media import Sound
from framewitness.media.limits import MAX_SECONDS


def shared_sound(
    sound: Sound, listeners: Sequence[SoundAnalyzer], span_seconds: tuple[float, float] | None
) -> Iterator[np.ndarray]:
    """The whole sound as (samples, 1) chunks. Whoever takes a chunk also makes the listeners hear it.

    The listeners hear only what lies within `span_seconds`, if that is given.
    """
    first, end = (round(seconds * SOUND_RATE) for seconds in span_seconds or (0, MAX_SECONDS))
    position = 0
    for chunk in sound.chunks(0, MAX_SECONDS, SOUND_RATE):
        heard = chunk[max(0, first - position) : max(0, end - position), 0]
        for listener in listeners if len(heard) else ():
            listener.hear(heard, max(position, first) / SOUND_RATE)
        position += len(chunk)
        yield chunk
