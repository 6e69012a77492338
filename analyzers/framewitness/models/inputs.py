"""From a face in many frames to the run of crops that a published model reads."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from framewitness.media.crop import Square, cut_out, resize
from framewitness.models.record import ModelRecord
from framewitness.series import evenly_spaced

SPREAD_SECONDS = 4.0
"""A model that spreads its frames over a clip is given this much of a track at a time."""
FLOW_SIZE = 256
"""The side, in pixels, to which frames are resized for RAFT, as the model's authors do."""
Flow = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""Optical flow from each picture of one stack to its counterpart in another, as (pictures, side, side, 2)."""


class View(NamedTuple):
    """As much of one frame as a model needs."""

    patch: np.ndarray
    """The pixels of the record's `square`, reduced to at most twice the input's side."""
    box: np.ndarray
    whole: np.ndarray | None
    """The frame at `FLOW_SIZE`, if the model interpolates."""
    frame_size: tuple[int, int]


def view_of(record: ModelRecord, image: np.ndarray, box: np.ndarray) -> View:
    patch = cut_out(image, record.square(box))
    patch = resize(patch, 2 * record.size) if len(patch) > 2 * record.size else patch.copy()
    whole = cv2.resize(image, (FLOW_SIZE,) * 2, interpolation=cv2.INTER_AREA) if record.interpolated else None
    return View(patch, box, whole, (image.shape[1], image.shape[0]))


def frame_indices(record: ModelRecord, available: int, frames: int) -> np.ndarray:
    """Which of a run's frames are read, evenly spread. A short run repeats some."""
    return evenly_spaced(available, frames // 2 + 1 if record.interpolated else frames)


def crops_of(record: ModelRecord, views: Sequence[View], flow: Flow) -> np.ndarray:
    """The network's input as (frames, side, side, 3)."""
    crops = [record.frame(view.patch, view.box) for view in views]
    if not record.interpolated:
        return np.stack(crops)
    frames = np.array([view.whole for view in views])
    mid_frames = [
        record.frame(_mid_frame(view, field, record.square(view.box)), view.box)
        for view, field in zip(views, flow(frames[:-1], frames[1:]), strict=False)
    ]
    return np.stack([crop for pair in zip(crops, mid_frames, strict=False) for crop in pair])


def _mid_frame(view: View, field: np.ndarray, square: Square) -> np.ndarray:
    """The patch of a made-up frame: each pixel is read from half of the flow `field` further on.

    This shifts the picture against its motion, where a true mid-frame would read from half the flow further back. The
    published weights were trained on such frames (`_warp_half` in their authors' preprocessing.py), so we match them.
    """
    side, to_flow = len(view.patch), FLOW_SIZE / np.array(view.frame_size)
    grid = np.stack(np.meshgrid(np.arange(side), np.arange(side)), 2)
    positions = (((grid + 0.5) * square.side / side + square[:2]) * to_flow - 0.5).astype(np.float32)
    shifts = cv2.remap(field, positions[..., 0], positions[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    origins = (grid + shifts / to_flow * side / square.side / 2).astype(np.float32)
    return cv2.remap(view.patch, origins[..., 0], origins[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
