"""Where a face is from frame to frame, and whether it can be judged there."""

from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np


class FaceQuality(IntEnum):
    """Whether a face can be judged in one frame, and if not, why."""

    USABLE = 0
    SMALL = 1
    DARK = 2
    BLURRED = 3
    TURNED = 4
    COVERED = 5
    CUT_OFF = 6
    DAMAGED = 7


QUALITY_WORDS = {
    FaceQuality.SMALL: "too small",
    FaceQuality.DARK: "too dark",
    FaceQuality.BLURRED: "too blurred",
    FaceQuality.TURNED: "turned away",
    FaceQuality.COVERED: "covered or not clearly a face",
    FaceQuality.CUT_OFF: "partly outside the picture",
    FaceQuality.DAMAGED: "in a damaged part of the stream",
}
"""Each completes "the face is ..."."""


@dataclass(frozen=True, eq=False)
class Track:
    """One face through the video. Every array has a row for each entry of `frames`."""

    frames: np.ndarray
    """The numbers of the frames that show the face, rising."""
    boxes: np.ndarray
    """(rows, 4): left, top, right and bottom, in pixels."""
    landmarks: np.ndarray
    """(rows, 5, 2): x and y of the eyes, the nose and the mouth's corners, in pixels."""
    quality: np.ndarray
    """A `FaceQuality` value."""
    tracklets: np.ndarray
    """The tracklet's number. A tracklet is an unbroken part of the track, which a cut or a lost face ends."""
    rolls: np.ndarray = field(default_factory=lambda: np.zeros(0, np.float32))
    """Degrees clockwise by which the face lies turned. If they are left out, it is upright throughout."""

    def __post_init__(self) -> None:
        if not self.rolls.size:
            object.__setattr__(self, "rolls", np.zeros(self.frames.shape, np.float32))

    @property
    def usable(self) -> np.ndarray:
        """For each row, whether the face can be judged."""
        return self.quality == FaceQuality.USABLE

    @property
    def sizes(self) -> np.ndarray:
        """The longer side of each box, in pixels."""
        return (self.boxes[:, 2:] - self.boxes[:, :2]).max(axis=1)

    def row(self, frame: int) -> int | None:
        """The row for a frame, or None if the face is not in it."""
        row = int(np.searchsorted(self.frames, frame))
        return row if row < len(self.frames) and self.frames[row] == frame else None

    def runs(self, wanted: np.ndarray | None = None) -> list[np.ndarray]:
        """The rows where `wanted` holds, or all of them, split into runs of consecutive frames of one tracklet."""
        rows = np.arange(len(self.frames)) if wanted is None else np.flatnonzero(wanted)
        breaks = (np.diff(self.frames[rows]) > 1) | (np.diff(self.tracklets[rows]) != 0)
        return np.split(rows, np.flatnonzero(breaks) + 1) if len(rows) else []
