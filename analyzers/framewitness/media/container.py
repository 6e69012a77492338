"""Open exactly one local file with FFmpeg, or say why that cannot be done."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import av
from av.container import InputContainer
from av.stream import Disposition

from framewitness.media.errors import inaccessible, only_sound, unreadable
from framewitness.media.limits import MAX_PIXELS, check_size
from framewitness.media.metadata import declared_duration

STILL_FORMATS = {"jpeg_pipe", "png_pipe", "webp_pipe", "bmp_pipe", "tiff_pipe"}
"""FFmpeg's names for the formats of single pictures."""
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
MP4_BOXES = (b"ftyp", b"mdat", b"wide", b"moov")
"""Bytes 4 to 8 of a file in the MP4 family, which includes MOV, HEIF and AVIF."""
_HEAD_BYTES = 128
"""Enough for any format's signature, and for the list of brands in the MP4 family."""
_STILL_TRACK_SHARE = 0.1
"""A track with a smaller share of the longest track's frames holds stills, as in a phone's motion photo."""


def open_file(path: Path) -> BinaryIO:
    """The file for reading. It has no name, so that no library can read anything into an extension or a colon."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise unreadable(path, f"is {'a folder' if path.is_dir() else 'a device or pipe'}, not a video")
        if status.st_size == 0:
            raise unreadable(path, "is empty")
        return os.fdopen(os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0)), "rb")
    except OSError as error:
        raise inaccessible(path, error) from error


def read_head(path: Path) -> bytes:
    """The first bytes of a file, by which its format is known."""
    with open_file(path) as file:
        return file.read(_HEAD_BYTES)


@contextmanager
def open_container(path: Path) -> Iterator[InputContainer]:
    """The file as FFmpeg reads it. FFmpeg can open no other file and no address."""
    with open_file(path) as file:
        try:
            container = av.open(file, "r", options=_OPTIONS, metadata_errors="replace")
        except (av.FFmpegError, OSError) as error:
            raise unreadable(path, _diagnose(read_head(path))) from error
        with container:
            yield container


def _diagnose(head: bytes) -> str:
    if head[4:8] in MP4_BOXES:
        return "has no readable index (moov atom): it was cut short or damaged, or its recording was never finished"
    if head.lstrip().startswith((b"#EXTM3U", b"ffconcat", b"<?xml", b"<MPD")):
        return "is a playlist or script that points to other files, not a video"
    return "is not a video or picture that can be read, or its beginning is damaged"


def picture_streams(container: InputContainer) -> list[av.VideoStream]:
    """The video streams, without cover art."""
    return [stream for stream in container.streams.video if not stream.disposition & Disposition.attached_pic]


def picture_stream(container: InputContainer, path: Path) -> av.VideoStream:
    """The stream that a player would show: a moving one before a still, then the default one, then the largest."""
    if not (streams := picture_streams(container)):
        if container.streams.audio:
            raise only_sound(path)
        raise unreadable(path, "holds no picture that can be read; Framewitness examines faces")
    if not (streams := [stream for stream in streams if stream.codec_context is not None]):
        raise unreadable(path, "uses a video codec that cannot be decoded")
    most_frames = max(map(_declared_frames, streams))

    def preference(stream: av.VideoStream) -> tuple[bool, bool, int]:
        still = 0 < _declared_frames(stream) <= max(1, _STILL_TRACK_SHARE * most_frames)
        return not still, bool(stream.disposition & Disposition.default), stream.width * stream.height

    stream = max(streams, key=preference)
    check_size(stream.width, stream.height, path)
    stream.codec_context.options = {"max_pixels": str(MAX_PIXELS)}
    return stream


def _declared_frames(stream: av.VideoStream) -> int:
    """How many frames the header promises, or 0 if it does not say."""
    if stream.container.format.name.startswith("matroska"):
        seconds = declared_duration(stream) or 0
        return max(1, round(seconds * float(stream.guessed_rate or 0))) if seconds > 0 else 0
    return stream.frames


def sound_stream(container: InputContainer) -> av.AudioStream | None:
    """The default stream of sound among those that can be decoded."""
    streams = [stream for stream in container.streams.audio if stream.codec_context is not None]
    return max(streams, key=lambda stream: bool(stream.disposition & Disposition.default), default=None)


def packets(container: InputContainer, stream: av.VideoStream | av.AudioStream) -> Iterator[av.Packet]:
    """The stream's packets, as far as the file can be read."""
    try:
        yield from (packet for packet in container.demux(stream) if packet.size)
    except (av.FFmpegError, OSError, IndexError):  # PyAV raises IndexError for a stream that begins in mid-file.
        return
