"""Copies of a labelled clip as they reach an analyst: edited in ordinary ways, or with a fake spliced into them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import NamedTuple

import av
import av.filter
import cv2
import numpy as np

from framewitness.errors import ErrorCode, FramewitnessError
from framewitness.lab.data.manifest import Clip
from framewitness.lab.data.yuv import REPEATABLE_X264, to_codec
from framewitness.media import Video
from framewitness.media.index import frame_rate

LONGEST_SECONDS = 4.0
"""A copy holds only the start of a clip. Four seconds are the corpus's own length."""
SPLICE_SECONDS = 2.0
"""The length of a spliced fake: about one short sentence."""


class Edit(NamedTuple):
    filters: tuple[str, ...] = ()
    """FFmpeg's, each as `name=options`."""
    crf: int = 20
    """H.264's constant rate factor. Higher is coarser."""


def grain(strength: float, planes: str = "all") -> Edit:
    """`planes` is `all`, or `c0` for brightness alone."""
    return Edit((f"noise={planes}s={strength:.0f}:{planes}f=t",), 23)


def sharpened(amount: float) -> Edit:
    return Edit((f"unsharp=5:5:{amount:.2f}",))


def shaken(pixels: float) -> Edit:
    across, down = (f"8+{pixels:.1f}*sin(n*{pace})*random({seed})" for pace, seed in ((1.3, 1), (0.9, 2)))
    return Edit((f"crop=iw-16:ih-16:{across}:{down}:exact=1",))


def denoised(strength: float) -> Edit:
    """`strength` is the share of the range of values under which a change is taken for noise."""
    limits = ":".join(f"{plane}a={strength:.3f}:{plane}b={2 * strength:.3f}" for plane in range(3))
    return Edit((f"atadenoise={limits}:s=7", f"bilateral=sigmaS=1.5:sigmaR={strength:.3f}"))


def shrunk(share: float, crf: int) -> Edit:
    return Edit((f"scale=trunc(iw*{share / 2:.4f})*2:-2",), crf)


EDITS = {
    "grain": grain(20),
    "sharpened": sharpened(1.2),
    "shaken": shaken(7),
    "denoised": denoised(0.03),
    "graded": Edit(("lutyuv=y=clip((val-120)*1.25+114,16,235):u=(val-128)*1.4+123:v=(val-128)*1.4+133",)),
    "re-encoded": Edit(("fps=50",), 18),
    "messenger": shrunk(2 / 3, 30),
}
"""The edits that `evaluate --edits` measures."""


def random_edits(rng: np.random.Generator) -> tuple[Edit, Edit]:
    """Two edits of random strength for calibration: one that hides traces, and a milder one."""
    hiding = (
        grain(rng.uniform(3, 25), str(rng.choice(["all", "all", "c0"]))),
        shrunk(rng.uniform(0.45, 0.85), int(rng.integers(25, 34))),
    )
    mild = (
        sharpened(rng.uniform(0.5, 1.8)),
        shaken(rng.uniform(2, 8)),
        denoised(rng.uniform(0.01, 0.04)),
        EDITS["graded"],
        Edit((f"fps={rng.choice([15, 24, 50, 60])}",), int(rng.integers(17, 27))),
    )
    return hiding[rng.integers(len(hiding))], mild[rng.integers(len(mild))]


def _opening(video: Video, clip: Clip) -> Iterator[np.ndarray]:
    """The labelled region in the clip's first seconds."""
    left, top, right, bottom = map(int, clip.region) if clip.region else (0, 0, None, None)
    for frame in takewhile(lambda frame: frame.time < LONGEST_SECONDS, video.frames()):
        yield frame.image[top:bottom, left:right]


def _filtered(images: Iterable[np.ndarray], rate: Fraction, filters: Iterable[str]) -> Iterator[av.VideoFrame]:
    """Later pictures are brought to the size of the first."""
    images = iter(images)
    size = (first := next(images)).shape[1::-1]
    graph, (height, width) = av.filter.Graph(), (side + side % 2 for side in first.shape[:2])
    graph.threads = 1
    source = graph.add_buffer(width=width, height=height, format=av.VideoFormat("yuv420p"), time_base=1 / rate)
    nodes = (graph.add(*each.split("=", 1)) for each in (*filters, "format=yuv420p", "buffersink"))
    graph.link_nodes(source, *nodes).configure()

    def ready() -> Iterator[av.VideoFrame]:
        with suppress(av.BlockingIOError, av.EOFError):
            while True:
                yield graph.vpull()

    for number, image in enumerate(chain([first], images)):
        frame = to_codec(cv2.resize(image, size, interpolation=cv2.INTER_AREA))
        frame.pts, frame.time_base = number, 1 / rate
        graph.vpush(frame)
        yield from ready()
    graph.vpush(None)
    yield from ready()


def _write(images: Iterable[np.ndarray], rate: Fraction, edit: Edit, out: Path) -> None:
    """On one thread, so that a copy is the same every time."""
    frames = _filtered(images, rate, edit.filters)
    if (first := next(frames, None)) is None:
        raise FramewitnessError("A clip is too short for a change of frame rate.", ErrorCode.INVALID_DATA)
    with av.open(str(out), "w", "mp4") as output:
        options = {"crf": str(edit.crf), "preset": "veryfast", **REPEATABLE_X264}
        stream = output.add_stream("libx264", 1 / (first.time_base or 1 / rate), options)
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height, stream.thread_count = first.width, first.height, 1
        for frame in chain([first], frames, [None]):
            output.mux(stream.encode(frame))


def write_edited(clip: Clip, edit: Edit, out: Path) -> None:
    """A silent copy of the labelled region of the clip's first seconds."""
    with Video(clip.path) as video:
        _write(_opening(video, clip), frame_rate(video.times), edit, out)


def spliced_frames(real: Clip, fake: Clip, place: float) -> range:
    """The frames that `write_spliced` takes from the fake. It is empty if either clip is too short."""
    with Video(real.path) as original, Video(fake.path) as forged:
        common = min(int(np.searchsorted(each.times, LONGEST_SECONDS)) for each in (original, forged))
        length = round(SPLICE_SECONDS * frame_rate(original.times))
    first = int(place * (common - length))
    return range(first, first + length) if common >= length else range(0)


def write_spliced(real: Clip, fake: Clip, frames: range, out: Path) -> None:
    """The first seconds of `real`, with `frames` taken from `fake`."""
    with Video(real.path) as original, Video(fake.path) as forged:
        images = list(_opening(original, real))
        inserted = islice(_opening(forged, fake), frames.start, frames.stop)
        size = images[0].shape[1::-1]
        images[frames.start : frames.stop] = (cv2.resize(each, size, interpolation=cv2.INTER_AREA) for each in inserted)
        _write(images, frame_rate(original.times), Edit(crf=16), out)
