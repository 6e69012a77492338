"""The one decode of a file's pictures, and the facts about them that it turns up."""

from array import array
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from framewitness.errors import FramewitnessError
from framewitness.evidence.face.covered import mark_covered
from framewitness.faces.observations import TrackedFrame, track_faces
from framewitness.media import Frame, Video
from framewitness.media.damage import describe_damage
from framewitness.media.index import duration_of, frame_step
from framewitness.media.pictures import letterbox, shrink
from framewitness.pipeline import omissions
from framewitness.pipeline.prefetch import prefetch
from framewitness.pipeline.sampling import sampled
from framewitness.records import Analysis, Options

MAX_THUMBNAILS, MIN_THUMBNAIL_STRIDE_FRAMES = 120, 6
"""Enough thumbnails to fill a timeline as wide as a screen, and no closer than is worth showing."""
THUMBNAIL_SIDE = 80
"""Pixels along a thumbnail's longer side."""
MIN_BOX_SIDE = 16
"""Pixels of the picture that a region or a drawn face must cover each way. Less is a slip of the mouse."""


class PictureFeed:
    def __init__(self, video: Video, options: Options) -> None:
        _check_choices(options, video)
        self._video, self._options = video, options
        self._stored_frames = len(video)
        self._stamps = array("q")
        self._damaged: list[int] = []
        self._cuts: list[int] = []
        self._crowded_times: list[float] = []
        self._thumbnails: dict[int, np.ndarray] = {}
        self.frame_step = frame_step(video.times)
        self.reached = 0
        """The number of frames gone through so far."""

    def tracked_frames(self) -> Iterator[TrackedFrame]:
        """The frames to analyse, with their faces. Decoding runs ahead on a thread of its own."""
        frames = track_faces(prefetch(self._converted()), self._options.region, self._options.seeds)
        for tracked in mark_covered(frames):
            frame = tracked.frame
            if tracked.cut:
                self._cuts.append(frame.index)
            if tracked.crowded:
                self._crowded_times.append(frame.time)
            self._keep_thumbnail(frame)
            self.reached = frame.index + 1
            yield tracked

    def _converted(self) -> Iterator[Frame]:
        for frame in sampled(self._decoded(), self._options, self.frame_step):
            _ = frame.image  # Converted to RGB here, on the decoding thread.
            yield frame

    def _decoded(self) -> Iterator[Frame]:
        """Every frame is decoded, analysed or not, so that each has its true number."""
        for frame in self._video.frames():
            self._stamps.append(frame.stamp)
            if frame.damaged:
                self._damaged.append(frame.index)
            yield frame

    def _keep_thumbnail(self, frame: Frame) -> None:
        if frame.index < len(self._thumbnails) * max(self._stored_frames / MAX_THUMBNAILS, MIN_THUMBNAIL_STRIDE_FRAMES):
            return
        small = shrink(frame.image, THUMBNAIL_SIDE)
        height, width = next(iter(self._thumbnails.values()), small).shape[:2]  # They must stack, so the first decides.
        self._thumbnails[frame.index] = letterbox(small, width, height)

    def described(self, outline: Analysis, complete: bool) -> Analysis:
        """`outline`, which rests on the file's packets, put right by what decoding has shown so far."""
        video, stamps = self._video, np.array(self._stamps[:], np.int64)  # A copy: the decoding thread appends.
        if not len(stamps):
            return outline
        if not complete:
            to_come = outline.stamps[outline.stamps > stamps[-1]] if video.ordered else outline.stamps[len(stamps) :]
            stamps = np.concatenate([stamps, to_come])
        times = video.times_of(stamps)
        damaged = np.array([index for index in self._damaged[:] if index < len(times)], np.int32)
        source = replace(
            outline.source,
            frames=len(times),
            duration=duration_of(times),
            width=video.width,
            height=video.height,
            frame_sizes=video.frame_sizes,
        )
        return replace(
            outline,
            source=source,
            times=times,
            stamps=stamps,
            cuts=np.array(self._cuts, np.int32),
            damaged=damaged,
            omissions=outline.omissions + omissions.crowd(self._crowded_times),
            thumbnails=np.array(list(self._thumbnails.values())) if self._thumbnails else outline.thumbnails,
            thumbnail_frames=np.array(list(self._thumbnails), np.int32),
            reached=len(times) if complete else self.reached,
            damage=describe_damage(times, damaged, self._stored_frames, video.declared_duration) if complete else None,
        )


def _check_choices(options: Options, video: Video) -> None:
    """Refuse a span, a region or a drawn face that lies outside the video."""
    first, last = options.span or (0, len(video) - 1)
    if not 0 <= first <= min(last, len(video) - 1) or any(not 0 <= seed.frame < len(video) for seed in options.seeds):
        raise FramewitnessError(f"The range, and any drawn face, must lie within frames 0 to {len(video) - 1}.")
    boxes = [(seed.frame, seed.box) for seed in options.seeds] + ([(first, options.region)] if options.region else [])
    with video:
        for frame, (left, top, right, bottom) in boxes:
            width, height = video.read(frame).size
            if min(right, width) - max(left, 0) < MIN_BOX_SIDE or min(bottom, height) - max(top, 0) < MIN_BOX_SIDE:
                raise FramewitnessError(
                    f"A region or a face must cover at least {MIN_BOX_SIDE} x {MIN_BOX_SIDE} pixels of the picture."
                )
