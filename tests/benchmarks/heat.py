"""Which heat map is right about where a face was changed? Run as `python tests/benchmarks/heat.py`.

Frames of the val split's fakes are laid over their originals, and their smoothed difference is taken for the truth.
Most fakes change the mouth, so a map that always points there does well. The second table takes that guess away: it
keeps only the left or the right half of each fake face, and restores the original in the other.
"""

from collections import defaultdict
from itertools import count

import cv2
import numpy as np

from common import WORK, corpus
from framewitness import examine
from framewitness.case.heat import stored_heat
from framewitness.lab.data.extract import boxes_of
from framewitness.media import Video
from framewitness.media.crop import cut_out, resize

FRAMES = 12, 20
"""A third of a second apart, like keen's samples, so that each one's map can be tried in place of the other's."""
SIDE = 35
"""Cells across the grid on which maps and differences are compared."""
MAX_MISFIT = 4
"""Grey levels by which the typical pixel of a pair that lines up may differ."""
MIN_CHANGE = 2.0
"""How many times the typical edge pixel's difference the most changed part must show. Less is only re-encoding."""
_X, _Y = np.meshgrid(*[(np.arange(SIDE) + 0.5) / SIDE] * 2)
FIXED = {name: np.exp(-((_X - 0.5) ** 2 + (_Y - y) ** 2) / 0.08) for name, y in (("centre", 0.5), ("mouth", 0.72))}
"""Blobs that ignore the picture, which a useful map must beat."""


def pairs():
    """Each fake with its original. FaceForensics++ makes the fake A_B from the real clip A."""
    clips = corpus("val")
    reals = {(clip.dataset, clip.source_id, clip.compression): clip for clip in clips if not clip.fake}
    for fake in (clip for clip in clips if clip.fake):
        sources = fake.source_id, fake.source_id.partition("_")[0]
        if real := next(filter(None, (reals.get((fake.dataset, each, fake.compression)) for each in sources)), None):
            yield fake, real


def laid_over(fake, real):
    """The original, moved onto the fake's frame, or None if the two show different moments or poses."""
    sift = cv2.SIFT_create(300)
    (points, marks), (real_points, real_marks) = (sift.detectAndCompute(image, None) for image in (fake, real))
    matches = cv2.BFMatcher(crossCheck=True).match(marks, real_marks)
    if len(matches) < 20:
        return None
    source = np.float32([real_points[match.trainIdx].pt for match in matches])
    target = np.float32([points[match.queryIdx].pt for match in matches])
    matrix, inliers = cv2.estimateAffinePartial2D(source, target, ransacReprojThreshold=1.5)
    if inliers.sum() < 20:
        return None
    moved = cv2.warpAffine(real, matrix, fake.shape[1::-1], flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    return moved if np.median(cv2.absdiff(fake, moved)) <= MAX_MISFIT else None


def halved(fake, real, box, side):
    """The fake on one side of the face (-1 is the left, 1 the right), fading into the original on the other."""
    across = side * (np.arange(fake.shape[1]) - box[::2].mean()) / (box[2] - box[0])
    share = np.clip(0.5 + across / 0.15, 0, 1)[None, :, None]
    return (share * fake + (1 - share) * real).round().astype(np.uint8)


def maps_and_truth(image, original):
    """The maps that the program gives for a picture, whether it would show any colour, and the true change."""
    path = WORK / "heat.png"
    cv2.imwrite(str(path), image[..., ::-1])
    people = examine(path).analysis.people
    heats = {name: stored_heat(people[0], 0, name) for name in ("swift", "keen")} if people else {}
    if not heats or not all(heats.values()):
        return None
    default = heats["combined"] = stored_heat(people[0], 0)
    difference = cut_out(cv2.absdiff(image, original), default.square).mean(axis=2, dtype=np.float32)
    truth = cv2.GaussianBlur(resize(difference, SIDE), (0, 0), SIDE / 14)
    if truth.max() < MIN_CHANGE * np.median([truth[0], truth[:, 0], truth[:, -1]]):
        return None
    maps = {name: resize(heat.logits, SIDE) for name, heat in heats.items()}
    return maps, default.rgba(SIDE)[..., 3].any(), truth


def agreement(heat, truth):
    """The correlation, and whether the hottest cell lies in the most changed quarter of the face."""
    return np.corrcoef(heat.ravel(), truth.ravel())[0, 1], truth.flat[heat.argmax()] >= np.percentile(truth, 75)


def trials():
    """For each usable pair and table: the fake, and the result of `maps_and_truth` for both frames."""
    turns = count()
    for fake, real in pairs():
        with Video(fake.path) as fake_video, Video(real.path) as real_video:
            images = [fake_video.read(frame).image for frame in FRAMES]
            originals = [laid_over(image, real_video.read(n).image) for image, n in zip(images, FRAMES, strict=True)]
        if any(original is None for original in originals):
            continue
        box, side = boxes_of(fake).boxes[FRAMES[0]], (-1) ** next(turns)
        halves = [halved(*pair, box, side) for pair in zip(images, originals, strict=True)]
        for table, shown in ("whole fakes", images), ("half a face", halves):
            results = list(map(maps_and_truth, shown, originals))
            if all(results):
                yield table, fake, results


def report(all_trials):
    tables = defaultdict(lambda: defaultdict(list))
    for table, fake, results in all_trials:
        for (maps, coloured, truth), (other_maps, _, _) in zip(results, results[::-1], strict=True):
            rivals = {**maps, "keen, other frame": other_maps["keen"], **{f"fixed {k}": v for k, v in FIXED.items()}}
            for title in [table, f"{table}, where colour shows"][: 1 + coloured]:
                for name, heat in rivals.items():
                    tables[title][name].append((fake.identity, *agreement(heat, truth)))
    for title, table in sorted(tables.items()):
        people, person = np.unique([row[0] for row in table["swift"]], return_inverse=True)
        draws = np.random.default_rng(0).multinomial(len(people), [1 / len(people)] * len(people), 1000)[:, person]
        print(f"\n{title}: {len(person)} frames of {len(people)} people; 95% intervals by person")
        for name, rows in table.items():
            values = np.array([row[1:] for row in rows], float)
            low, high = np.percentile(draws @ values / draws.sum(axis=1, keepdims=True), [2.5, 97.5], axis=0)
            correlation, hits = values.mean(axis=0)
            print(
                f"  {name:18} correlation {correlation:.2f} ({low[0]:.2f} to {high[0]:.2f})"
                f"   peak in the change {hits:.0%} ({low[1]:.0%} to {high[1]:.0%})"
            )


if __name__ == "__main__":
    report(trials())
