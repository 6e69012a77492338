"""What `Video` needs from a library that decodes pictures."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from framewitness.media.audio import Sound
from framewitness.media.index import PacketIndex


class DecodedFrame(NamedTuple):
    """A frame that has no number or time yet."""

    stamp: int
    size: tuple[int, int]
    """Width and height, as displayed."""
    render: Callable[[], np.ndarray]
    """Gives its RGB pixels. That takes as long as decoding, and many frames are decoded only to be counted."""
    key: bool = True
    damaged: bool = False


class Reader(ABC):
    """Decodes the pictures of one file. Making one checks that the first can be decoded."""

    index: PacketIndex
    time_base: float
    """Seconds in one unit of a timestamp."""
    usual_step: float
    """Seconds from one frame to the next where the timestamps do not say."""
    first_size: tuple[int, int]
    metadata: dict[str, str]
    declared_duration: float | None = None
    sound: Sound | None = None

    @abstractmethod
    def decode(self) -> Iterator[DecodedFrame]:
        """Every frame from the first, the same on every run. Several of these may be under way at once."""

    def decode_from(self, key_frame: int, wanted_stamp: int) -> Iterator[DecodedFrame]:
        """Frames from a row of `index.key_frames`, or none if seeking fails. It ends the previous such iterator.

        Frames before `wanted_stamp` may be left out.
        """
        return iter(())

    def close(self) -> None:  # noqa: B027
        """Let go of the file that `decode_from` keeps open."""
