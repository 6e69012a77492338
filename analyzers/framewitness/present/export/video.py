"""The video with faces, heat and annotations drawn on it, as an MP4 with sound."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import OutputContainer

from framewitness.case.locate import open_video, protect
from framewitness.case.model import Case
from framewitness.case.state import State
from framewitness.media import Frame, Video
from framewitness.media.index import frame_rate
from framewitness.media.pictures import letterbox
from framewitness.present.export.draw import annotated
from framewitness.present.figures import timecode
from framewitness.records import Source
from framewitness.storage import replacing

_TIME_BASE = Fraction(1, 90_000)
"""Seconds. MPEG's clock, which divides every common frame rate."""
_SAMPLE_RATE = 48_000
"""Hertz, as is usual for the sound of a video."""
_BT601 = 6
"""FFmpeg's number for the colour matrix by which it converts RGB, so that players convert it back alike."""
_ENCODER_OPTIONS = {"crf": "18", "preset": "veryfast", "bf": "0"}
"""Visually lossless and quick. Without B-frames, frames are stored in the order in which they are shown."""


def write_video(
    case: Case, path: str | Path, progress: Callable[[int, int], None] | None = None, overwrite: bool = False
) -> None:
    """Each frame keeps its own time. `progress` is called with the frames done and their total."""
    protect(case, Path(path))
    with (
        open_video(case) as video,
        replacing(Path(path), overwrite) as draft,
        draft.open("wb") as file,
        av.open(file, "w", "mp4") as output,
    ):
        stream = _add_picture_stream(output, video, case.analysis.source)
        sound_frames = _sound_frames(video)
        next_sound = next(sound_frames, None)
        audio = output.add_stream("aac", _SAMPLE_RATE) if next_sound else None
        timestamp = -1
        for frame in video.frames():
            picture = av.VideoFrame.from_ndarray(_captioned(frame, case.state, stream.width, stream.height), "rgb24")
            timestamp = max(timestamp + 1, round(frame.time / _TIME_BASE))
            picture.pts, picture.time_base = timestamp, _TIME_BASE
            output.mux(stream.encode(picture))
            while audio and next_sound and ((next_sound.time or 0) <= frame.time or frame.index == len(video) - 1):
                output.mux(audio.encode(next_sound))
                next_sound = next(sound_frames, None)
            if progress:
                progress(frame.index + 1, len(video))
        output.mux(stream.encode(None))
        if audio:
            output.mux(audio.encode(None))


def _add_picture_stream(output: OutputContainer, video: Video, source: Source) -> av.VideoStream:
    """As large as the largest frame and a strip for the caption, rounded up to the even sizes that H.264 needs."""
    rate = frame_rate(video.times)
    stream = output.add_stream("libx264", rate, _ENCODER_OPTIONS)
    assert isinstance(stream, av.VideoStream)
    height = source.height + max(20, source.width // 48)
    stream.width, stream.height = source.width + source.width % 2, height + height % 2
    stream.time_base = stream.codec_context.time_base = _TIME_BASE
    stream.pix_fmt, stream.codec_context.colorspace = "yuv420p", _BT601
    return stream


def _captioned(frame: Frame, state: State, width: int, height: int) -> np.ndarray:
    """The annotated frame, above a strip that gives its number and says that this is not the evidence itself."""
    source, image = state.analysis.source, frame.image
    # A small frame is enlarged before it is drawn on, so that its labels stay sharp.
    if (scale := min(source.width / image.shape[1], source.height / image.shape[0])) != 1:
        image = letterbox(image, max(1, round(image.shape[1] * scale)), max(1, round(image.shape[0] * scale)))
    canvas = np.zeros((height, width, 3), np.uint8)
    canvas[: source.height, : source.width] = letterbox(
        annotated(image, state, frame.index), source.width, source.height
    )
    strip = height - source.height
    caption = f"Frame {frame.index}   {timecode(frame.time)}   Annotated copy"
    corner, white = (strip // 3, height - strip // 4), (255, 255, 255)
    cv2.putText(canvas, caption, corner, cv2.FONT_HERSHEY_SIMPLEX, strip / 45, white, 1, cv2.LINE_AA)
    return canvas


def _sound_frames(video: Video) -> Iterator[av.AudioFrame]:
    position = 0
    for samples in video.sound.chunks(0, video.duration, _SAMPLE_RATE, channels=2) if video.sound else ():
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples).reshape(1, -1), "flt", "stereo")
        frame.sample_rate, frame.time_base, frame.pts = _SAMPLE_RATE, Fraction(1, _SAMPLE_RATE), position
        position += len(samples)
        yield frame
