"""The video with faces, heat and annotations drawn on it, as an MP4 with sound."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from framewitness.case.locate import open_video, protect
from framewitness.case.model import Case
from framewitness.media import Video
from framewitness.media.audio import sound
from framewitness.media.index import frame_step
from framewitness.present.export.draw import annotated
from framewitness.present.figures import timecode
from framewitness.storage import replacing

_CLOCK = 90_000
_SOUND_RATE = 48_000
_BT601 = 6


def _sound_frames(video: Video) -> Iterator[av.AudioFrame]:
    position = 0
    for samples in sound(video.path, video.origin, 0, video.duration, _SOUND_RATE, channels=2):
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples).reshape(1, -1), "flt", "stereo")
        frame.sample_rate, frame.time_base, frame.pts = _SOUND_RATE, Fraction(1, _SOUND_RATE), position
        position += len(samples)
        yield frame


def write_video(
    case: Case, path: str | Path, progress: Callable[[int, int], None] | None = None, overwrite: bool = False
) -> None:
    """Each frame keeps its own time. A strip below the picture gives its number, and makes the size even."""
    protect(case, Path(path))
    with open_video(case) as video, replacing(Path(path), overwrite) as draft, draft.open("wb") as file:
        strip = max(20, video.width // 48)
        strip += (video.height + strip) % 2
        with av.open(file, "w", "mp4") as output:
            rate = Fraction(1 / (frame_step(video.times) or 1)).limit_denominator(1001)
            stream = output.add_stream("libx264", rate, {"crf": "18", "preset": "veryfast", "bf": "0"})
            assert isinstance(stream, av.VideoStream)
            stream.width, stream.height = video.width + video.width % 2, video.height + strip
            stream.time_base = stream.codec_context.time_base = Fraction(1, _CLOCK)
            stream.pix_fmt, stream.codec_context.colorspace = "yuv420p", _BT601
            sounds = _sound_frames(video)
            waiting = next(sounds, None)
            audio = output.add_stream("aac", _SOUND_RATE) if waiting else None
            stamp = -1
            for frame in video.frames():
                image = annotated(frame.image, case.state, frame.index)
                image = cv2.copyMakeBorder(image, 0, strip, 0, video.width % 2, cv2.BORDER_CONSTANT)
                caption = f"Frame {frame.index}   {timecode(frame.time)}   Annotated copy"
                where, white = (strip // 3, len(image) - strip // 4), (255, 255, 255)
                cv2.putText(image, caption, where, cv2.FONT_HERSHEY_SIMPLEX, strip / 45, white, 1, cv2.LINE_AA)
                picture = av.VideoFrame.from_ndarray(np.asarray(image, np.uint8), "rgb24")
                stamp = max(stamp + 1, round(frame.time * _CLOCK))
                picture.pts, picture.time_base = stamp, Fraction(1, _CLOCK)
                output.mux(stream.encode(picture))
                while audio and waiting and ((waiting.time or 0) <= frame.time or frame.index == len(video) - 1):
                    output.mux(audio.encode(waiting))
                    waiting = next(sounds, None)
                if progress:
                    progress(frame.index + 1, len(video))
            output.mux(stream.encode(None))
            if audio:
                output.mux(audio.encode(None))
