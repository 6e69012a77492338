"""Runs of frames from labelled clips, cropped as a published model's record asks."""

from collections.abc import Sequence
from itertools import islice
from typing import Literal

import cv2
import numpy as np

from framewitness.lab.data.augment import degrade, jpeg
from framewitness.lab.data.extract import Boxes
from framewitness.lab.data.manifest import Clip
from framewitness.media import Video
from framewitness.models.inputs import SPREAD_SECONDS, crops_of, frame_indices, view_of
from framewitness.models.installed import flow
from framewitness.models.record import ModelRecord


def read_run(clip: Clip, track: Boxes, rows: np.ndarray) -> list[np.ndarray]:
    """The whole frames at these rows of the track."""
    numbers = track.frames[rows].tolist()
    with Video(clip.path) as video:
        frames = {
            frame.index: frame.image for frame in islice(video.frames(), max(numbers) + 1) if frame.index in numbers
        }
    return [frames[number] for number in numbers]


def rows_of(record: ModelRecord, track: Boxes, frames: int, moment: float) -> np.ndarray:
    """The rows of the track that make one training sample. `moment`, from 0 to 1, says where in it they lie."""
    spread = int(np.searchsorted(track.times, track.times[0] + SPREAD_SECONDS * min(1, frames / record.frames)))
    length = min(len(track.frames), frames if record.consecutive or frames == 1 else spread)
    return frame_indices(record, length, frames) + int(moment * (len(track.frames) - length))


def crops_in(record: ModelRecord, images: Sequence[np.ndarray], boxes: np.ndarray) -> np.ndarray:
    return crops_of(record, [view_of(record, image, box) for image, box in zip(images, boxes, strict=True)], flow)


def augmented(crops: np.ndarray, kind: Literal["full", "noise_blur_jpeg", "flip_brightness"], seed: int) -> np.ndarray:
    """All the frames of a run are changed alike."""

    def one(crop: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        size = crop.shape[:2]
        crop = cv2.flip(crop, 1) if rng.random() < 0.5 else crop
        if kind == "flip_brightness":
            return cv2.convertScaleAbs(crop, alpha=rng.uniform(0.8, 1.2))
        if kind == "full":
            return cv2.resize(degrade(crop, len(crop), rng), size)
        blur, noise, quality = rng.uniform((0.3, 1, 40), (1.5, 8, 95))
        crop = cv2.GaussianBlur(crop, (0, 0), blur) if rng.random() < 0.3 else crop
        if rng.random() < 0.3:
            crop = np.clip(crop + rng.normal(0, noise, crop.shape), 0, 255).astype(np.uint8)
        return jpeg(crop, round(quality)) if rng.random() < 0.5 else crop

    return np.stack([one(crop, np.random.default_rng(seed)) for crop in crops])
