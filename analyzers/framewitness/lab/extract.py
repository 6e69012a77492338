"""Cached faces of labelled clips, for training."""

import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from framewitness.faces.detect import CONFIDENCE, Detection, refine, search
from framewitness.faces.sightings import scenes
from framewitness.lab.manifest import Clip
from framewitness.media import Video
from framewitness.media.crop import crop, square_around
from framewitness.records import Options
from framewitness.storage import cache_folder, replacing, sha256_of

log = logging.getLogger(__name__)

SCALE = 1.3
"""Wider than any network's crop, which leaves room to shift and turn."""
LARGEST = 288
FACES_PER_CLIP = 12
LONGEST_REEL = 450


class Faces(NamedTuple):
    images: np.ndarray
    """Square RGB crops, at the clip's own resolution unless that is over `LARGEST`."""
    landmarks: np.ndarray
    """Five points for each crop, as fractions of its side."""


class Reel(NamedTuple):
    images: np.ndarray
    """The stabilised face in consecutive frames."""
    times: np.ndarray


Kind = TypeVar("Kind", Faces, Reel)


def faces_of(path: Path) -> Faces:
    """The largest face in evenly spread frames of a clip. The arrays are empty if it shows none."""
    return _cached(Faces, _sample, path)


def reel_of(path: Path) -> Reel:
    """The most prominent unbroken track near the start of a clip. The arrays are empty if it shows no face."""
    return _cached(Reel, _follow, path)


def gather(extract: Callable[[Path], Kind], clips: Sequence[Clip], least: int = 1) -> dict[Clip, Kind]:
    """Extract from every clip, and keep those that give at least `least` faces."""
    log.info("finding faces in %d clips", len(clips))
    return {clip: found for clip in clips if len((found := extract(clip.path)).images) >= least}


def _cached(kind: type[Kind], make: Callable[[Video], Kind], path: Path) -> Kind:
    folder, digest = cache_folder(kind.__name__.lower()), sha256_of(path)
    images, other = (folder / f"{digest}.{field}.npy" for field in kind._fields)
    if not (images.exists() and other.exists()):
        with Video(path) as video:
            for file, array in zip((images, other), make(video), strict=True):
                with replacing(file) as draft, draft.open("wb") as out:
                    np.save(out, array)
    return kind(np.load(images, mmap_mode="r"), np.load(other))


def _sample(video: Video) -> Faces:
    images: list[np.ndarray] = []
    landmarks = []
    faces: list[Detection] = []
    wanted = set(np.linspace(0, len(video) - 1, FACES_PER_CLIP).round().astype(int))
    for frame in video.frames():
        if frame.index not in wanted:
            continue
        image = frame.image
        faces = [face for face in refine(image, [face.box for face in faces]) if face.confidence >= 0.99]
        faces = faces or search(image, max(40, min(image.shape[:2]) / 6))
        faces = [face for face in refine(image, [face.box for face in faces[:1]]) if face.confidence >= CONFIDENCE]
        for face in faces:
            left, top, side = square_around(face.box, SCALE)
            images.append(crop(image, face.box, SCALE, len(images[0]) if images else min(side, LARGEST)))
            landmarks.append((face.landmarks - (left, top)) / side)
    return Faces(np.array(images, np.uint8), np.array(landmarks, np.float32))


def _follow(video: Video) -> Reel:
    pieces: dict[int, list[tuple[np.ndarray, float, float]]] = defaultdict(list)
    for scene in scenes(video.frames(), Options()):
        for sighting in scene.sightings:
            pieces[sighting.piece].append((sighting.stable, scene.frame.time, sighting.face.size))
        if scene.frame.index >= LONGEST_REEL:
            break
    best = max(pieces.values(), key=lambda piece: sum(size for *_, size in piece), default=[])
    return Reel(np.array([image for image, *_ in best], np.uint8), np.array([time for _, time, _ in best]))
