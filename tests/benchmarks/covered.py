"""How often is a covered face left out, and an uncovered one kept? Run as `python tests/benchmarks/covered.py`.

The opening of each val clip gets one cover, and then one harmless look-alike, and is encoded and tracked afresh. Every
second cover stays where the face was in the first frame; the others follow the face.
"""

from collections import defaultdict
from itertools import cycle, islice, product

import numpy as np

from common import WORK, corpus
from covers import COVERS, LOOKALIKES, covered, uncovered
from framewitness.evidence.face.covered import mark_covered
from framewitness.faces.observations import track_faces
from framewitness.media import Video
from framewitness.records import FaceQuality
from videos import write

FRAMES = 15


def largest_faces(tracked_frames):
    return [max(tracked.faces, key=lambda each: each.face.size) for tracked in tracked_frames if tracked.faces]


def tracked(path):
    with Video(path) as video:
        return list(track_faces(islice(video.frames(), FRAMES)))


def judged(frames):
    """How many frames would be judged without the check for covers, and with it."""
    return [
        sum(face.quality == FaceQuality.USABLE for face in largest_faces(each))
        for each in (frames, mark_covered(frames))
    ]


def judged_after_encoding(images):
    return judged(tracked(write(WORK / "covered.mp4", images, crf="23")))


def main():
    counts = defaultdict(list)
    covers, lookalikes = cycle(product((False, True), ("mouth", "eyes"), COVERS)), cycle(LOOKALIKES)
    for clip in corpus("val"):
        frames = tracked(clip.path)
        counts["untouched"].append(judged(frames))
        faces = [(each.frame.image, each.face.landmarks) for each in largest_faces(frames)]
        if len(faces) == FRAMES:
            (fixed, part, cover), lookalike = next(covers), next(lookalikes)
            hidden = (covered(image, faces[0][1] if fixed else marks, cover, part) for image, marks in faces)
            counts[f"{part}: {cover}"].append(judged_after_encoding(hidden))
            counts[lookalike].append(judged_after_encoding(uncovered(*face, lookalike) for face in faces))
    for name, rows in sorted(counts.items()):
        before, after = np.array(rows).T
        print(
            f"{name:20} {((before > 0) & (after == 0)).sum():3} of {(before > 0).sum():3} clips refused, "
            f"{(before - after).sum():4} of {before.sum():4} frames left out"
        )


if __name__ == "__main__":
    main()
