"""Frames for the window: read on a thread, kept for a while, and fetched ahead of the playhead."""

import math
from collections.abc import Iterator

import numpy as np
from PySide6.QtCore import QObject, Signal

from framewitness.media import Frame, Video
from framewitness.records import Analysis
from framewitness_desktop.background import Background

_CACHE_PIXELS = 110_000_000
"""About 330 MB of RGB, or 53 frames of 1080p."""
_MIN_CACHED_FRAMES, _MAX_CACHED_FRAMES = 6, 120
"""Enough to hold the prefetched frames, and no more than a few seconds of stepping back can use."""
_PREFETCH_FRAMES = 3
"""Decoded ahead of the playhead, so that the next step is instant."""
_MAX_BACKWARD_STEP = 8
"""In frames. A shorter move back is stepping or reverse play, which goes on; a longer one is a single seek."""


class FrameReader(QObject):
    ready = Signal(int, object)
    """Carries a frame's number and its picture."""
    failed = Signal(str)

    def __init__(self, video: Video, parent: QObject) -> None:
        super().__init__(parent)
        self.video = video
        self._largest_frame_pixels = video.width * video.height
        self._cache: dict[int, Frame] = {}
        self._numbering: Analysis | None = None
        self._adopted: Analysis | None = None
        self._thread = Background(self)
        self._wanted = self._delivered = -1
        self._backwards = self._busy = False

    @property
    def _capacity(self) -> int:
        """How many frames the cache holds. It shrinks if the video's frames grow."""
        return int(np.clip(_CACHE_PIXELS // self._largest_frame_pixels, _MIN_CACHED_FRAMES, _MAX_CACHED_FRAMES))

    def renumber(self, analysis: Analysis) -> None:
        """Number the frames as an analysis found them to be."""
        old = self._numbering
        stamps, damaged = (old.stamps, len(old.damaged)) if old else (self.video.stamps, 0)
        if damaged != len(analysis.damaged) or not np.array_equal(stamps, analysis.stamps):
            self._numbering, self._cache, self._delivered = analysis, {}, -1
            self.request(min(self._wanted, len(analysis.stamps) - 1))

    def request(self, index: int) -> None:
        """`ready` follows, at once if the frame is cached. Frames asked for in between may be passed over."""
        self._backwards = 0 < self._wanted - index < _MAX_BACKWARD_STEP or (self._backwards and self._wanted == index)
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
        behind = range(max(0, wanted - self._capacity // 2), wanted)
        if wanted not in cache:
            for index in (*(behind if backwards else ()), wanted):
                self._fetch(index, cache)
            _ = cache[wanted].image  # Converted to RGB here, rather than on the window's thread.
        if wanted != self._delivered or cache is not self._cache:
            yield cache[wanted]
        # Going back means decoding from a key frame, so a whole stretch is fetched once the last one runs low.
        if backwards:
            running_low = max(0, wanted - self._capacity // 6) not in cache
            prefetch = behind if running_low else range(0)
        else:
            prefetch = range(wanted + 1, min(wanted + 1 + _PREFETCH_FRAMES, len(self.video)))
        for index in prefetch:
            if abs(self._wanted - wanted) > (self._capacity // 4 if backwards else 0):
                return  # The playhead has moved on.
            self._fetch(index, cache)
            if not backwards:
                _ = cache[index].image

    def _fetch(self, index: int, cache: dict[int, Frame]) -> None:
        """Decode a frame into the cache, in place of the one that lies furthest from it."""
        if index not in cache:
            while len(cache) >= self._capacity:
                del cache[max(cache, key=lambda kept: abs(kept - index))]
            cache[index] = self.video.read(index)
            self._largest_frame_pixels = max(self._largest_frame_pixels, math.prod(cache[index].size))
