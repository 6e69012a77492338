"""Cached faces of labelled clips, for training."""

import hashlib
import logging
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import groupby, islice
from typing import BinaryIO, NamedTuple, TypeVar

import numpy as np

from framewitness.cache import cached_file
from framewitness.faces import FACE_PIPELINE_VERSION
from framewitness.faces.align import aligned_mouth
from framewitness.faces.detect import MIN_CONFIDENCE, Detection, detect_faces, refine_faces
from framewitness.faces.observations import track_faces
from framewitness.lab.data.manifest import Clip
from framewitness.media import Frame, Video
from framewitness.media.crop import crop, square_around
from framewitness.series import evenly_spaced, resample
from framewitness.storage import sha256_of

log = logging.getLogger(__name__)

SCALE = 1.3
"""Side of a stored crop, as a multiple of the face box's. It leaves room to shift and turn a network's crop."""
MAX_SIDE = 288
"""The most pixels along a stored crop's side, which leaves the face about as large as `keen` reads it."""
FACES_PER_CLIP = 12
"""Neighbouring frames are nearly alike, so more would add size and little variety."""
MAX_FRAMES = 200
"""Frames read from the start of each clip, which bounds the cache."""
MAPPED_BYTES = 100_000
"""Larger arrays stay on disk until they are read. Smaller ones are loaded, because a mapped one holds a file open."""


class Faces(NamedTuple):
    images: np.ndarray
    """Square RGB crops, at the clip's own resolution unless that is over `MAX_SIDE`."""
    landmarks: np.ndarray
    """Five points for each crop, as fractions of its side."""


class AlignedSequence(NamedTuple):
    images: np.ndarray
    """The aligned face in consecutive frames."""
    mouths: np.ndarray
    times: np.ndarray
    sizes: np.ndarray
    """Of the face in the clip, in pixels."""


class Boxes(NamedTuple):
    frames: np.ndarray
    times: np.ndarray
    boxes: np.ndarray


Kind = TypeVar("Kind", bound=NamedTuple)


def faces_of(clip: Clip) -> Faces:
    """The largest face in evenly spread frames of a clip. The arrays are empty if it shows none."""
    return cached("faces", Faces, _sample, clip)


def box_in(image: np.ndarray) -> np.ndarray:
    """The face's box within one of the crops that `faces_of` gives."""
    return len(image) * (1 + np.array([-1, -1, 1, 1]) / SCALE) / 2


def aligned_sequence_of(clip: Clip) -> AlignedSequence:
    """The most prominent unbroken track near the start of a clip. The arrays are empty if it shows no face."""
    return cached("sequences", AlignedSequence, _follow, clip)


def boxes_of(clip: Clip) -> Boxes:
    """Where the largest face is in every frame, interpolated between a few searches."""
    return cached("boxes", Boxes, _locate, clip)


def gather(extract: Callable[[Clip], Kind], clips: Sequence[Clip], least: int = 1) -> dict[Clip, Kind]:
    """Extract from every clip, and keep those that give at least `least` faces."""
    log.info("finding faces in %d clips", len(clips))
    return {clip: found for clip in clips if len((found := extract(clip))[0]) >= least}


def cached(
    folder: str, kind: type[Kind], make: Callable[[Video, Clip], Kind], clip: Clip, settings: tuple = ()
) -> Kind:
    """The arrays that `make` extracts from a clip, kept in `folder` of the cache.

    They are made again if they are damaged, or if the clip, the tracker, the crops or the caller's `settings` change.
    """
    extraction = FACE_PIPELINE_VERSION, SCALE, MAX_SIDE, FACES_PER_CLIP, MAX_FRAMES
    key = hashlib.sha256(repr((sha256_of(clip.path), clip.region, extraction, settings)).encode()).hexdigest()[:32]

    @cache
    def extracted() -> Kind:
        with Video(clip.path) as video:
            return make(video, clip)

    def write(field: str, file: BinaryIO) -> None:
        np.save(file, getattr(extracted(), field))

    files = [cached_file(folder, f"{key}.{field}.npy", partial(write, field)) for field in kind._fields]
    return kind(*(np.load(file, mmap_mode="r" if file.stat().st_size > MAPPED_BYTES else None) for file in files))


def _largest_faces(video: Video, clip: Clip) -> Iterator[tuple[Frame, np.ndarray, Detection]]:
    """For a few frames: the frame, its picture within the clip's region, and the largest face in that picture."""
    faces: list[Detection] = []
    wanted = set(evenly_spaced(min(len(video), MAX_FRAMES), FACES_PER_CLIP))
    for frame in islice(video.frames(), MAX_FRAMES):
        if frame.index in wanted:
            x0, y0, x1, y1 = map(int, clip.region or (0, 0, *frame.size))
            image = np.ascontiguousarray(frame.image[y0:y1, x0:x1])
            faces = [face for face in refine_faces(image, [face.box for face in faces]) if face.confidence >= 0.99]
            faces = faces or detect_faces(image, max(40, min(image.shape[:2]) / 6))
            faces = [
                face
                for face in refine_faces(image, [face.box for face in faces[:1]])
                if face.confidence >= MIN_CONFIDENCE
            ]
            yield from ((frame, image, face) for face in faces)


def _sample(video: Video, clip: Clip) -> Faces:
    images: list[np.ndarray] = []
    landmarks = []
    for _, image, face in _largest_faces(video, clip):
        left, top, side = square_around(face.box, SCALE)
        images.append(crop(image, face.box, SCALE, len(images[0]) if images else min(side, MAX_SIDE)))
        landmarks.append((face.landmarks - (left, top)) / side)
    return Faces(np.array(images, np.uint8), np.array(landmarks, np.float32))


def _locate(video: Video, clip: Clip) -> Boxes:
    """Boxes cannot be interpolated across a change of the frames' size, so the longest run of one size is kept."""
    runs = groupby(_largest_faces(video, clip), key=lambda each: each[0].size)
    found = max(({frame.index: face.box for frame, _, face in run} for _, run in runs), key=len, default={})
    if not found:
        return Boxes(*[np.zeros(0)] * 3)
    frames = np.arange(min(found), max(found) + 1)
    boxes = resample(np.array(list(found.values())), np.array(list(found)), frames)
    return Boxes(frames, video.times[frames], boxes + (clip.region or (0, 0))[:2] * 2)


def _follow(video: Video, clip: Clip) -> AlignedSequence:
    tracklets: dict[int, list[tuple[np.ndarray, np.ndarray, float, float]]] = defaultdict(list)
    for tracked in track_faces(islice(video.frames(), MAX_FRAMES), clip.region):
        for each in tracked.faces:
            mouth = aligned_mouth(tracked.frame.image, each.face.landmarks)
            tracklets[each.tracklet].append((each.aligned, mouth, tracked.frame.time, each.face.size))
    best = max(tracklets.values(), key=lambda tracklet: sum(size for *_, size in tracklet), default=[])
    return AlignedSequence(*(np.array([row[column] for row in best]) for column in range(len(AlignedSequence._fields))))
