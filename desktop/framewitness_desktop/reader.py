"""Frames for the window: read on a thread, kept for a while, and fetched ahead of the playhead."""

from collections.abc import Iterator

import numpy as np
from PySide6.QtCore import QObject, Signal

from framewitness.media import Frame, Video
from framewitness.records import Analysis
from framewitness_desktop.background import Background

_CACHE_PIXELS = 110_000_000
_AHEAD = 3


class FrameReader(QObject):
    ready = Signal(int, object)
    failed = Signal(str)

    def __init__(self, video: Video, parent: QObject) -> None:
        super().__init__(parent)
        self.video = video
        self._room = int(np.clip(_CACHE_PIXELS // (video.width * video.height), 6, 120))
        self._cache: dict[int, Frame] = {}
        self._numbering: Analysis | None = None
        self._adopted: Analysis | None = None
        self._thread = Background(self)
        self._wanted = self._delivered = -1
        self._backwards = self._busy = False

    def renumber(self, analysis: Analysis) -> None:
        """Number the frames as an analysis found them to be."""
        old = self._numbering
        stamps, damaged = (old.stamps, len(old.damaged)) if old else (self.video.stamps, 0)
        if damaged != len(analysis.damaged) or not np.array_equal(stamps, analysis.stamps):
            self._numbering, self._cache, self._delivered = analysis, {}, -1
            self.request(min(self._wanted, len(analysis.stamps) - 1))

    def request(self, index: int) -> None:
        """`ready` follows, at once if the frame is at hand. Frames asked for in between may be passed over."""
        self._backwards = 0 < self._wanted - index < 8 or (self._backwards and self._wanted == index)
        self._wanted = index
        if frame := self._cache.get(index):
            self._deliver(frame)
        if not self._busy:
            self._serve()

    def close(self) -> None:
        self._wanted = -1
        self._thread.cancel()
        self._thread.wait()
        self.video.close()
        self._cache = {}

    def _serve(self) -> None:
        wanted, backwards, cache = self._wanted, self._backwards, self._cache
        self._busy = True

        def ended(problem: str | None) -> None:
            self._busy = False
            if self._wanted != wanted or cache is not self._cache:
                self._serve()
            elif problem:
                self.failed.emit(problem)

        self._thread.start(lambda: self._read(wanted, backwards, cache), self._deliver, ended)

    def _deliver(self, frame: Frame) -> None:
        self._delivered = frame.index
        self.ready.emit(frame.index, frame.image)

    def _read(self, wanted: int, backwards: bool, cache: dict[int, Frame]) -> Iterator[Frame]:
        if (numbering := self._numbering) and numbering is not self._adopted:
            self.video.adopt(numbering.stamps, numbering.damaged)
            self._adopted = numbering
        if wanted < 0:
            return
        behind = range(max(0, wanted - self._room // 2), wanted)
        if wanted not in cache:
            for index in (*(behind if backwards else ()), wanted):
                self._fetch(index, cache)
            _ = cache[wanted].image
        if wanted != self._delivered or cache is not self._cache:
            yield cache[wanted]
        # Going back means decoding from a key frame, so a whole stretch is fetched once the last one runs low.
        low = backwards and max(0, wanted - self._room // 6) not in cache
        for index in (
            behind if low else () if backwards else range(wanted + 1, min(wanted + 1 + _AHEAD, len(self.video)))
        ):
            if abs(self._wanted - wanted) > (self._room // 4 if backwards else 0):
                return
            self._fetch(index, cache)
            if not backwards:
                _ = cache[index].image

    def _fetch(self, index: int, cache: dict[int, Frame]) -> None:
        if index not in cache:
            if len(cache) >= self._room:
                del cache[max(cache, key=lambda kept: abs(kept - index))]
            cache[index] = self.video.read(index)
