"""One analysis of one file, which can be looked at while it runs."""

import os
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import cv2
import numpy as np

from framewitness.declaration import Reads
from framewitness.errors import FramewitnessError
from framewitness.evidence.base import AnalysisContext, StreamAnalyzer
from framewitness.evidence.deferred import DeferredWork
from framewitness.evidence.face.extractor import FaceContext
from framewitness.evidence.face.soundtrack import Soundtrack
from framewitness.media import Media
from framewitness.modalities import ANALYZERS
from framewitness.pipeline import cache as result_cache
from framewitness.pipeline.assembly import with_results
from framewitness.pipeline.outline import outline_of
from framewitness.pipeline.people import PeopleRecorder
from framewitness.pipeline.pictures import PictureFeed
from framewitness.pipeline.sound import shared_sound
from framewitness.records import Analysis, Calibration, Options

MAX_THREADS = 8
"""For the networks. The tracker, on its one thread, cannot feed more."""


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Run:
    """Opens the file and reads what it says of itself. `steps` or `finish` then decodes it, once, for every analyzer.

    `calibration` is a file of calibrations, the face question's own, all of them by question, or None for the usual
    ones. With `cache`, the analysis of a long file is kept and used again.
    """

    def __init__(
        self,
        path: Path,
        options: Options,
        calibration: Calibration | Mapping[str, Calibration] | Path | None = None,
        cache: bool = False,
        trust_list: Path | None = None,
    ) -> None:
        if options.depth not in ("quick", "full"):
            raise FramewitnessError(f"The depth must be quick or full, not {options.depth!r}.")
        self._media = media = Media(path)
        hears_sound = any(analyzer.reads == Reads.SOUND for analyzer in ANALYZERS.values())
        if not hears_sound or options.span or options.region or options.seeds:
            media.require_video()
        self._outline = outline = outline_of(media, options, calibration)
        self._pictures = PictureFeed(media.video, outline.options) if media.video is not None else None
        self._executor = ThreadPoolExecutor(min(usable_cores(), MAX_THREADS))
        self._context = AnalysisContext(path, outline.source, outline.options, DeferredWork(self._executor), trust_list)
        self._file_results = {name: each(self._context).results() for name, each in self._classes(Reads.FILE).items()}
        self._stream_analyzers: dict[str, StreamAnalyzer] = {}
        self._people: PeopleRecorder | None = None
        worth_keeping = cache and media.duration >= result_cache.MIN_SECONDS
        self._cache_entry = result_cache.CacheEntry(path, outline) if worth_keeping else None
        self._finished = self._cache_entry.load() if self._cache_entry else None

    def __len__(self) -> int:
        """The number of frames, as far as the file's packets tell."""
        return len(self._outline.times)

    def finish(self, progress: Callable[[int, int], None] | None = None) -> Analysis:
        """Do all the work. `progress` is called with the frames gone through and their total."""
        for reached in self.steps():
            if progress and len(self):
                progress(reached, len(self))
        return self.snapshot()

    def snapshot(self) -> Analysis:
        """What is known so far."""
        return with_results(self._finished or self._measured(complete=False), self._file_results)

    def steps(self) -> Iterator[int]:
        """Do the work a little at a time, yielding the number of frames gone through."""
        if self._finished:
            return
        cv2.setNumThreads(1)  # The work is spread over frames instead.
        with self._executor, TemporaryFile() as spill_file:
            for _ in self._feed_analyzers(spill_file):
                self._context.deferred.step()
                yield self._pictures.reached if self._pictures else 0
            for analyzer in filter(None, [self._people, *self._stream_analyzers.values()]):
                analyzer.end()
            self._context.deferred.finish()
            self._finished = self._measured(complete=True)
        self._people, self._stream_analyzers = None, {}
        if self._cache_entry:
            self._cache_entry.store(self._finished)

    def _feed_analyzers(self, spill_file: IO[bytes]) -> Iterator[None]:
        """Yields after each frame, and then after each chunk of any sound that is left. The sound keeps pace."""
        context, pictures, sound = self._context, self._pictures, self._media.sound
        watchers = {name: each(context) for name, each in self._classes(Reads.FRAMES).items()} if pictures else {}
        listeners = {name: each(context) for name, each in self._classes(Reads.SOUND).items()} if sound else {}
        self._stream_analyzers = watchers | listeners
        chunks = shared_sound(sound, list(listeners.values()), self._span_seconds()) if sound else iter(())
        if pictures:
            soundtrack = Soundtrack(chunks) if sound else None
            face_context = FaceContext(context.options, pictures.frame_step, context.deferred, soundtrack)
            self._people = PeopleRecorder(face_context, self._classes(Reads.FACES), spill_file)
            for tracked in pictures.tracked_frames():
                self._people.see(tracked)
                for watcher in watchers.values():
                    watcher.see(tracked.frame, tracked.cut)
                if soundtrack and listeners:
                    soundtrack.at(tracked.frame.time)
                yield
        for _ in chunks if listeners else ():
            yield

    def _classes(self, reads: Reads) -> dict[str, Any]:
        """The classes of the analyzers of one kind that can run, by name."""
        omitted = {omission.analyzer for omission in self._outline.omissions}
        return {name: each.load() for name, each in ANALYZERS.items() if each.reads == reads and name not in omitted}

    def _span_seconds(self) -> tuple[float, float] | None:
        if (span := self._outline.options.span) is None:
            return None
        edges = np.append(self._outline.times, self._outline.source.duration)
        return float(edges[span[0]]), float(edges[min(span[1] + 1, len(self))])

    def _measured(self, complete: bool) -> Analysis:
        """The analysis without the results of the analyzers that read the file, which is what the cache keeps."""
        analysis = self._pictures.described(self._outline, complete) if self._pictures else self._outline
        people = self._people.people(analysis.times, analysis.cuts) if self._people else ()
        results = {name: analyzer.results() for name, analyzer in self._stream_analyzers.items()}
        return with_results(replace(analysis, people=people, complete=complete), results)
