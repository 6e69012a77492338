"""Real-fake pairs of face crops, drawn from clips, from folders of crops, or forged on the spot."""

import csv
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from framewitness.errors import ErrorCode, FramewitnessError
from framewitness.faces.detect import refine_faces
from framewitness.lab.data import extract
from framewitness.lab.data.augment import degrade, reframe
from framewitness.lab.data.forge import forge, region_mask
from framewitness.lab.data.manifest import Clip, with_originals
from framewitness.lab.data.redraw import redrawn
from framewitness.lab.train.recipe import Recipe
from framewitness.media.crop import resize
from framewitness.models.record import ModelRecord

CROP_FRAMING = (0.82, 0.07)
"""Scale and drop of DFDC's crops against MTCNN's box: the medians over 80 of them."""
CLIP_FRAMING = (extract.SCALE, 0.0)
"""Scale and drop of the crops that are extracted from clips."""


class Pair(NamedTuple):
    real: np.ndarray
    fake: np.ndarray
    framing: tuple[float, float]
    """Scale and drop of the pictures, as in `ModelRecord`."""
    mask: np.ndarray | None = None
    """Where the fake was altered, if that is known."""


class ClipPairs:
    """Draws a fake clip and its own original, or failing that another real clip, of its data set if possible.

    Both come from one collection, so that the way it was encoded is no cue.
    """

    def __init__(self, clips: Sequence[Clip]) -> None:
        self.reals = [clip for clip in clips if not clip.fake]
        self.fakes = [clip for clip in clips if clip.fake]
        self._reals_by_source: dict[tuple, list[Clip]] = defaultdict(list)
        for clip in self.reals:
            for key in (clip.collection,), (clip.collection, clip.dataset):
                self._reals_by_source[key].append(clip)
        self._originals = {fake: real for real, fake in with_originals(clips)}
        counts = Counter(clip.method for clip in self.fakes)
        odds = np.array([counts[clip.method] ** -0.3 for clip in self.fakes])  # Gives rare generators more turns.
        self._odds = odds / odds.sum()

    def __bool__(self) -> bool:
        return bool(self.reals and self.fakes)

    def draw(self, rng: np.random.Generator) -> tuple[Clip, Clip]:
        fake = self.fakes[rng.choice(len(self.fakes), p=self._odds)]
        if fake in self._originals and rng.random() < 0.8:
            return self._originals[fake], fake
        others = self._reals_by_source[fake.collection, fake.dataset]
        if len(others) < 4 or rng.random() < 0.7:
            others = self._reals_by_source[fake.collection,] or self.reals
        return others[rng.integers(len(others))], fake


class CropFolder:
    """`faces_224/*.jpg` and a `metadata.csv` that names each fake's original."""

    def __init__(self, folder: Path) -> None:
        self._faces = folder / "faces_224"
        self._fakes = defaultdict(list)
        with (folder / "metadata.csv").open(newline="", encoding="utf-8-sig") as file:
            try:
                rows = list(csv.DictReader(file))
                self._sides = {row["videoname"]: int(row["original_width"]) for row in rows}
                for row in rows:
                    if row["original"] in self._sides:
                        self._fakes[row["original"]].append(row["videoname"])
            except (KeyError, ValueError, TypeError) as error:
                raise FramewitnessError(
                    f"The metadata.csv in {folder} is not laid out like DFDC's.", ErrorCode.INVALID_DATA
                ) from error
        self._originals = sorted(self._fakes)

    def _read(self, name: str, side: int) -> np.ndarray:
        encoded = np.fromfile((self._faces / name).with_suffix(".jpg"), np.uint8)
        return resize(np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR_RGB)), side)

    def draw(self, rng: np.random.Generator) -> Pair:
        real = self._originals[rng.integers(len(self._originals))]
        fake = self._fakes[real][rng.integers(len(self._fakes[real]))]
        side = int(np.clip(self._sides[real], 64, 224))
        return Pair(self._read(real, side), self._read(fake, side), CROP_FRAMING)


class FaceBatches:
    """The batch for any step, the same whenever it is asked for, which makes training resumable."""

    def __init__(
        self, record: ModelRecord, benchmarks: tuple[str, ...], faces: dict[Clip, extract.Faces], crops: Path | None
    ) -> None:
        self._record, self._faces = record, faces
        self._reals = [clip for clip in faces if not clip.fake]
        self._crops = CropFolder(crops) if crops else None
        self._sources: dict[str, Callable[[np.random.Generator], Pair]] = {}
        for name, wanted in ("benchmark", True), ("clips", False):
            if pairs := ClipPairs([clip for clip in faces if (clip.dataset in benchmarks) == wanted]):
                self._sources[name] = partial(self._from_clips, pairs)
        if self._reals:
            self._sources |= {"forged": self._forged, "redrawn": self._redrawn}
        if self._crops:
            self._sources["crops"] = self._crops.draw

    def _from_clips(self, pairs: ClipPairs, rng: np.random.Generator) -> Pair:
        moment = rng.random()
        real, fake = (self._faces[clip].images for clip in pairs.draw(rng))
        return Pair(np.array(real[int(moment * len(real))]), np.array(fake[int(moment * len(fake))]), CLIP_FRAMING)

    def _forged(self, rng: np.random.Generator) -> Pair:
        if self._crops and rng.random() < 0.35:
            image, framing = self._crops.draw(rng).real, CROP_FRAMING
            landmarks = refine_faces(image, [np.array([-0.1, -0.2, 1.1, 1.0]) * len(image)])[0].landmarks / len(image)
        else:
            faces = self._faces[self._reals[rng.integers(len(self._reals))]]
            index = rng.integers(len(faces.images))
            image, landmarks, framing = np.array(faces.images[index]), faces.landmarks[index], CLIP_FRAMING
        fake, mask = forge(image, landmarks, rng)
        return Pair(image, fake, framing, mask)

    def _redrawn(self, rng: np.random.Generator) -> Pair:
        """Only one face of every second clip is used, because the autoencoder is slow."""
        faces = self._faces[self._reals[rng.integers(len(self._reals)) // 2 * 2]]
        image, drawn = redrawn(np.array(faces.images[0]))
        whole = np.ones(image.shape[:2], np.float32)
        mask = whole if rng.random() < 0.5 else region_mask(len(image), faces.landmarks[0], rng)
        return Pair(image, cv2.blendLinear(drawn, image, mask, 1 - mask), CLIP_FRAMING, None if mask is whole else mask)

    def __call__(self, stage: Recipe, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Crops, real and fake in turn, and the mask of each: zero for a real face, NaN where it is not known."""
        size = self._record.size
        crops, masks = [], []
        shares = np.array([getattr(stage.mix, name) for name in self._sources])
        if not shares.any():
            raise FramewitnessError(
                "The training data holds no real and fake faces that the recipe's mix can use.", ErrorCode.INVALID_DATA
            )
        for source in rng.choice(list(self._sources), stage.pairs, p=shares / shares.sum()):
            pair, seed = self._sources[source](rng), rng.integers(2**32)
            scale, drop = pair.framing
            zoom, drop = min(0.98, self._record.scale / scale), (self._record.drop - drop) / scale
            common_side = round(zoom * min(len(pair.real), len(pair.fake)))
            for image in pair.real, pair.fake:
                same_rng = np.random.default_rng(seed)
                crops.append(resize(degrade(reframe(image, zoom, drop, same_rng), common_side, same_rng), size))
            masks.append(np.zeros((size, size), np.float32))
            if pair.mask is None:
                masks.append(np.full((size, size), np.nan, np.float32))
            else:
                masks.append(resize(reframe(pair.mask, zoom, drop, np.random.default_rng(seed)), size).clip(0, 1))
        return np.stack(crops), np.stack(masks)
