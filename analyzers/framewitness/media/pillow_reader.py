"""Read HEIC, AVIF and animated WebP with Pillow. FFmpeg gives one tile of the first two, and cannot decode the last."""

import os
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import numpy as np
import pillow_heif
from av.video.reformatter import ColorPrimaries, ColorTrc
from PIL import Image, ImageOps

from framewitness.errors import FramewitnessError
from framewitness.media.colour import tone_mapped
from framewitness.media.container import open_container, open_file, picture_streams
from framewitness.media.errors import over_limit, unreadable
from framewitness.media.index import PacketIndex
from framewitness.media.limits import PIXEL_LIMIT_WORDS, check_frame_count, check_size
from framewitness.media.metadata import HDR_TRANSFERS
from framewitness.media.reader import DecodedFrame, Reader

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)

_STILL_BRANDS, _SEQUENCE_BRANDS = {b"mif1", b"heic", b"heix", b"avif"}, {b"msf1", b"avis"}
"""Brands of the HEIF family (ISO/IEC 23008-12). A sequence is an ordinary video track, which FFmpeg reads."""
_WEBP_ANIMATION_FLAG = 0x02
_MIN_FRAME_MS, _DEFAULT_FRAME_MS = 11, 100
"""Browsers show a frame of an animation for the default time if it asks for less than the minimum."""
_DECODING_ERRORS = (OSError, ValueError, EOFError, SyntaxError, RuntimeError)
"""What Pillow's plugins raise for a damaged file."""


def _is_animated_webp(head: bytes) -> bool:
    return (
        head[:4] == b"RIFF" and head[8:16] == b"WEBPVP8X" and len(head) >= 30 and bool(head[20] & _WEBP_ANIMATION_FLAG)
    )


def needs_pillow(head: bytes) -> bool:
    """Whether a file that begins with these bytes is for `PillowReader`."""
    box = head[8 : int.from_bytes(head[:4])] if head[4:8] == b"ftyp" else b""
    brands = {box[start : start + 4] for start in range(0, len(box), 4)}
    return _is_animated_webp(head) or bool(brands & _STILL_BRANDS and not brands & _SEQUENCE_BRANDS)


class PillowReader(Reader):
    """The main picture of a HEIC or AVIF file, or each frame of an animated WebP. Timestamps are milliseconds."""

    time_base, usual_step = 0.001, _DEFAULT_FRAME_MS / 1000

    def __init__(self, path: Path, head: bytes) -> None:
        self._path = path
        animated = _is_animated_webp(head)
        if animated:  # Opening an animation sets memory aside for its whole canvas.
            width, height = (1 + int.from_bytes(head[start : start + 3], "little") for start in (24, 27))
            check_size(width, height, path)
        durations = _webp_durations(path) if animated else [0]
        self.index = PacketIndex(np.cumsum([0, *durations[:-1]], dtype=np.int64))
        self._transfer, self._primaries = (ColorTrc.UNSPECIFIED,) * 2 if animated else _colour_tags(path)
        try:
            with self._open() as picture:
                check_size(*picture.size, path)
                self._first = self._current_frame(picture, 0)
                self.metadata = {
                    "Container": "Animated WebP" if animated else str(picture.format),
                    "Stored size": f"{picture.width} x {picture.height}",
                    "Colour": ", ".join(filter(None, [picture.mode, HDR_TRANSFERS.get(self._transfer)])),
                    "Sound": "none",
                }
        except Image.DecompressionBombError:
            raise over_limit(path, f"is over the limit of {PIXEL_LIMIT_WORDS}") from None
        except _DECODING_ERRORS as error:
            raise unreadable(path, "is a picture that cannot be decoded: it is damaged or cut short") from error
        self.first_size = self._first.size

    @contextmanager
    def _open(self) -> Iterator[Image.Image]:
        with open_file(self._path) as file:
            with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
                picture = Image.open(file, formats=["AVIF", "HEIF", "WEBP"])
            with picture:
                yield picture

    def _current_frame(self, picture: Image.Image, stamp: int) -> DecodedFrame:
        upright = ImageOps.exif_transpose(picture)
        return DecodedFrame(stamp, upright.size, partial(self._render, upright), key=not stamp)

    def _render(self, picture: Image.Image) -> np.ndarray:
        if picture.mode.startswith("I;16"):  # Pillow would clip such a grey picture instead of scaling it.
            picture = Image.fromarray((np.array(picture) >> 8).astype(np.uint8))
        rgb = np.array(picture.convert("RGB"))
        if self._transfer not in HDR_TRANSFERS:
            return rgb
        return tone_mapped(rgb * np.uint16(257), self._transfer, self._primaries)

    def decode(self) -> Iterator[DecodedFrame]:
        yield self._first
        if len(self.index.stamps) > 1:
            with suppress(*_DECODING_ERRORS), self._open() as picture:  # The analysis reports the frames it lacks.
                for number, stamp in enumerate(self.index.stamps[1:].tolist(), 1):
                    picture.seek(number)
                    yield self._current_frame(picture, stamp)


def _webp_durations(path: Path) -> list[int]:
    """Each frame's milliseconds, from the file's ANMF chunks. Pillow would have to decode every frame to tell."""
    durations = []
    with open_file(path) as file:
        file.seek(12)
        while len(header := file.read(24)) == 24:
            name, length = struct.unpack_from("<4sI", header)
            if name == b"ANMF":
                milliseconds = int.from_bytes(header[20:23], "little")
                durations.append(milliseconds if milliseconds >= _MIN_FRAME_MS else _DEFAULT_FRAME_MS)
                check_frame_count(len(durations), path)
            elif not name.strip().isalnum():
                break
            file.seek(8 + length + length % 2 - len(header), os.SEEK_CUR)
    return durations


def _colour_tags(path: Path) -> tuple[int, int]:
    """The transfer function and the primaries of the first picture or tile. Pillow does not tell them for AVIF."""
    with suppress(FramewitnessError), open_container(path) as container:
        for stream in picture_streams(container):
            if stream.codec_context is not None:
                return stream.codec_context.color_trc, stream.codec_context.color_primaries
    return ColorTrc.UNSPECIFIED, ColorPrimaries.UNSPECIFIED
