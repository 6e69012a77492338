"""One analysis of one file, which can be looked at while it runs."""

import os
from array import array
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile

import cv2
import numpy as np

from framewitness.errors import FramewitnessError, printable
from framewitness.evidence.base import AnalysisContext, Jobs
from framewitness.evidence.face.soundtrack import Soundtrack
from framewitness.evidence.face.spatial import running
from framewitness.evidence.origin.credentials import provenance_of
from framewitness.faces.people import group
from framewitness.faces.sightings import scenes
from framewitness.media import Frame, Video
from framewitness.media.damage import describe_damage
from framewitness.media.index import duration_of, frame_step
from framewitness.media.pictures import shrink
from framewitness.models.registry import WINDOW, chosen
from framewitness.models.scorers import OVER_TIME, network
from framewitness.pipeline import results
from framewitness.pipeline.parts import join
from framewitness.pipeline.piece import TrackletRecorder
from framewitness.pipeline.prefetch import prefetch
from framewitness.pipeline.selection import model_digests, selected
from framewitness.records import Analysis, Calibration, Options, Source
from framewitness.storage import sha256_of
from framewitness.version import __version__

OPENING, BURST, BURST_EVERY = 4.0, 1.4, 4.0
"""A quick analysis looks at the opening seconds, and then at a burst of so many seconds in every so many."""
FLEETING = 5
"""A face seen in fewer frames than this is taken for a false detection."""
THUMBNAILS = 120


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Run:
    def __init__(
        self, path: Path, options: Options, calibration: Calibration | Path | None = None, cache: bool = False
    ) -> None:
        if options.depth not in ("quick", "full"):
            raise FramewitnessError(f"The depth must be quick or full, not {options.depth!r}.")
        self._video = video = Video(path)
        _check(options, video)
        if not isinstance(calibration, Calibration):
            options, calibration = selected(options, calibration)
        options = replace(options, models=tuple(record.name for record in chosen(options.models)))
        self._options, self._step = options, frame_step(video.times)
        size = path.stat().st_size
        source = Source(
            printable(path.name), sha256_of(path), size, len(video), video.duration, video.width, video.height,
            video.has_audio, video.metadata,
        )  # fmt: skip
        nothing = np.zeros(0, np.int32)
        self._outline = Analysis(
            source=source, options=options, times=video.times, stamps=video.stamps, cuts=nothing, damaged=nothing,
            people=(), provenance=provenance_of(path), calibration=calibration, program=__version__,
            thumbnails=np.zeros((0, 1, 1, 3), np.uint8), thumbnail_frames=nothing, reached=0, complete=False,
        )  # fmt: skip
        self._pieces: dict[int, TrackletRecorder] = {}
        self._cuts: list[int] = []
        self._stamps = array("q")
        self._damaged: list[int] = []
        self._thumbnails: dict[int, np.ndarray] = {}
        self._reached = 0
        self._entry = None
        if cache and video.duration >= results.SHORTEST:
            self._entry = results.Entry(path, self._outline, model_digests(tuple(r.name for r in running(options))))
        self._finished = self._entry.load() if self._entry else None

    def __len__(self) -> int:
        return len(self._outline.times)

    def finish(self, progress: Callable[[int, int], None] | None = None) -> Analysis:
        for reached in self.steps():
            if progress:
                progress(reached, len(self))
        return self.snapshot()

    def steps(self) -> Iterator[int]:
        """Do the work, yielding the number of frames gone through after each."""
        if self._finished:
            return
        cv2.setNumThreads(1)  # The work is spread over frames instead.
        with ThreadPoolExecutor(min(usable_cores(), 8)) as executor, TemporaryFile() as shelf:
            jobs = Jobs(executor)
            bench = AnalysisContext(self._options, self._step, jobs, Soundtrack(self._video))
            live: dict[int, TrackletRecorder] = {}
            for frame, cut, sightings in scenes(prefetch(self._frames()), self._options):
                if cut:
                    self._cuts.append(frame.index)
                for sighting in sightings:
                    if sighting.piece not in self._pieces:
                        prepare(self._options.models)
                        self._pieces[sighting.piece] = live[sighting.piece] = TrackletRecorder(bench, sighting)
                    live[sighting.piece].see(sighting)
                for number in live.keys() - {sighting.piece for sighting in sightings}:
                    live.pop(number).end(shelf)
                if frame.index >= len(self._thumbnails) * max(len(self) / THUMBNAILS, 6):
                    self._thumbnails[frame.index] = shrink(frame.image, 80)
                jobs.next_frame()
                self._reached = frame.index + 1
                yield self._reached
            for piece in live.values():
                piece.end()
            jobs.settle()
            self._finished = self._sum_up(complete=True)
        self._pieces.clear()
        if self._entry:
            self._entry.store(self._finished)

    def _frames(self) -> Iterator[Frame]:
        """Every frame is decoded, so that each has its true number; those to be analysed are passed on."""
        first, last = self._options.span or (0, np.inf)
        burst, next_burst, began = 0, 0.0, np.inf
        for frame in self._video.frames():
            self._stamps.append(frame.stamp)
            if frame.damaged:
                self._damaged.append(frame.index)
            if not first <= frame.index <= last:
                continue
            began = min(began, frame.time)
            if self._options.depth == "quick" and frame.time - began >= OPENING:
                if not burst and frame.time >= max(next_burst, began + OPENING + BURST_EVERY / 2):
                    burst, next_burst = max(WINDOW, round(BURST / (self._step or 1))), frame.time + BURST_EVERY
                if not burst:
                    continue
                burst -= 1
            _ = frame.image  # Converted here, on the decoding thread.
            yield frame

    def snapshot(self) -> Analysis:
        """What is known so far."""
        return self._finished or self._sum_up(complete=False)

    def _sum_up(self, complete: bool) -> Analysis:
        outline, stamps = self._outline, np.array(self._stamps[:], np.int64)
        if not complete and len(stamps):
            later = (
                outline.stamps[outline.stamps > stamps[-1]] if self._video.ordered else outline.stamps[len(stamps) :]
            )
            stamps = np.concatenate([stamps, later])
        stamps = stamps if len(stamps) else outline.stamps
        times, cuts = self._video.times_of(stamps), np.array(self._cuts, np.int32)
        damaged = np.array([index for index in self._damaged[:] if index < len(times)], np.int32)
        span = self._options.span or (0, len(times) - 1)
        pieces = [piece for piece in self._pieces.values() if piece.rows >= min(FLEETING, span[1] - span[0] + 1)]
        groups = group([piece.track for piece in pieces], [piece.likeness for piece in pieces], times, cuts)
        people = [
            join([pieces[i] for i in members]).person(n, times, self._options) for n, members in enumerate(groups, 1)
        ]
        return replace(
            outline,
            source=replace(outline.source, frames=len(times), duration=duration_of(times)),
            times=times,
            stamps=stamps,
            cuts=cuts,
            damaged=damaged,
            people=tuple(people),
            thumbnails=np.array(list(self._thumbnails.values())) if self._thumbnails else outline.thumbnails,
            thumbnail_frames=np.array(list(self._thumbnails), np.int32),
            reached=len(times) if complete else self._reached,
            complete=complete,
            damage=describe_damage(times, damaged, len(outline.times), self._video.declared_duration)
            if complete
            else None,
        )


def prepare(models: tuple[str, ...] = ()) -> None:
    """Load the networks, converting them if this is their first use."""
    for name in (*(record.name for record in chosen(models) if record.shipped), *OVER_TIME):
        network(name)


def _check(options: Options, video: Video) -> None:
    if options.span and not 0 <= options.span[0] <= min(options.span[1], len(video) - 1):
        raise FramewitnessError(f"The range must lie within frames 0 to {len(video) - 1}.")
    for left, top, right, bottom in filter(None, [options.region, *(seed.box for seed in options.seeds)]):
        if min(right, video.width) - max(left, 0) < 16 or min(bottom, video.height) - max(top, 0) < 16:
            raise FramewitnessError("A region or a face must cover at least 16 x 16 pixels of the picture.")
