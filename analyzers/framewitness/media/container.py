"""Open exactly one local file with FFmpeg, or say why that cannot be done."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition

from framewitness.errors import FramewitnessError

MAX_PIXELS = 8192 * 4608
MAX_SECONDS = 6 * 3600
MAX_FRAMES = 1_500_000

STILL_FORMATS = {"jpeg_pipe", "png_pipe", "webp_pipe", "bmp_pipe", "tiff_pipe"}
_VIDEO_FORMATS = (
    "mov,matroska,avi,mpegts,mpeg,mpegvideo,flv,asf,ogg,mxf,dv,rm,nut,ivf,obu,h264,hevc,m4v,mjpeg,dhav,gif,apng,"
    "yuv4mpegpipe"
)
_SOUND_FORMATS = "wav,mp3,aac,flac,amr,ac3,aiff,caf"
_OPTIONS = {
    # Playlists and scripts (HLS, DASH, concat, image sequences) are not listed, and no protocol is left for them.
    "format_whitelist": ",".join([_VIDEO_FORMATS, _SOUND_FORMATS, *STILL_FORMATS]),
    "protocol_whitelist": "none",
    "max_pixels": str(MAX_PIXELS),
}


@contextmanager
def open_container(path: Path) -> Iterator[InputContainer]:
    """FFmpeg gets an open file without a name, so that neither the extension nor a colon in it means anything."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise FramewitnessError(f"{path} is {'a folder' if path.is_dir() else 'a device or pipe'}, not a video.")
        if status.st_size == 0:
            raise FramewitnessError(f"{path} is empty.")
        descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
    except FileNotFoundError:
        raise FramewitnessError(f"{path} does not exist.") from None
    except OSError as error:
        raise FramewitnessError(f"{path} cannot be read: {str(error.strerror).lower()}.") from error
    with os.fdopen(descriptor, "rb") as file:
        head = file.read(64)
        file.seek(0)
        try:
            container = av.open(file, "r", options=_OPTIONS, metadata_errors="replace")
        except (av.FFmpegError, OSError) as error:
            raise FramewitnessError(f"{path} {_diagnose(head)}.") from error
        with container:
            yield container


def _diagnose(head: bytes) -> str:
    if head[4:8] in (b"ftyp", b"mdat", b"wide"):
        return "has no readable index (moov atom): it was cut short or damaged, or its recording was never finished"
    if head.lstrip().startswith((b"#EXTM3U", b"ffconcat", b"<?xml", b"<MPD")):
        return "is a playlist or script that points to other files, not a video"
    return "is not a video or picture that can be read, or its beginning is damaged"


def picture_stream(container: InputContainer, path: Path) -> av.VideoStream:
    """The stream that a player would show: the default one, then the largest, and never cover art."""
    streams = [stream for stream in container.streams.video if not stream.disposition & Disposition.attached_pic]
    if not streams:
        holds = "only sound" if container.streams.audio else "no picture that can be read"
        raise FramewitnessError(f"{path} holds {holds}; Framewitness examines faces.")
    streams = [stream for stream in streams if stream.codec_context is not None]
    if not streams:
        raise FramewitnessError(f"{path} uses a video codec that cannot be decoded.")
    stream = max(streams, key=lambda s: (bool(s.disposition & Disposition.default), s.width * s.height))
    if stream.width * stream.height > MAX_PIXELS:
        size = f"{stream.width} x {stream.height}"
        raise FramewitnessError(f"{path} is {size} pixels; the limit is {MAX_PIXELS / 1e6:.1f} million pixels.")
    stream.codec_context.options = {"max_pixels": str(MAX_PIXELS)}
    return stream


def packets(container: InputContainer, stream: av.VideoStream | av.AudioStream) -> Iterator[av.Packet]:
    """The stream's packets, as far as the file can be read."""
    try:
        yield from (packet for packet in container.demux(stream) if packet.size)
    except (av.FFmpegError, OSError, IndexError):  # PyAV raises IndexError for a stream that begins in mid-file.
        return
