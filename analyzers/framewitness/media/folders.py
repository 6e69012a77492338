"""The files in a folder, and which of them are media."""

import os
import re
from collections import deque
from pathlib import Path
from typing import NamedTuple

from framewitness.errors import ErrorCode, FramewitnessError
from framewitness.media.container import MP4_BOXES, open_container, picture_streams, read_head
from framewitness.media.errors import inaccessible

_SIGNATURES = re.compile(
    rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|II\*\x00|MM\x00\*|RIFF....(WEBP|AVI |WAVE)|\x1a\x45\xdf\xa3|FLV\x01|OggS|fLaC"
    rb"|\x30\x26\xb2\x75|....(" + b"|".join(MP4_BOXES) + rb")(?<=\x00.......)",
    re.DOTALL,
)
"""How JPEG, PNG, GIF, TIFF, RIFF, Matroska, FLV, Ogg, FLAC, ASF and MP4 files begin, even when the rest is damaged."""


class FolderListing(NamedTuple):
    files: list[Path]
    unreadable: dict[Path, str]
    """Folders that could not be listed and links that lead nowhere, each with a sentence that says why."""


def walk(folder: Path) -> FolderListing:
    """Every file at any depth, sorted, leaving out hidden files and folders.

    Links are followed. A folder that can be reached in several ways is listed once, by a way without links if it has
    one, so that a circle of links ends.
    """
    files, unreadable, listed = [], {}, set()
    waiting = deque([folder])
    while waiting:
        current = waiting.popleft()
        try:
            if (real := os.path.realpath(current, strict=True)) in listed:
                continue
            listed.add(real)
            paths = sorted(path for path in current.iterdir() if not path.name.startswith("."))
        except OSError as error:
            unreadable[current] = str(inaccessible(current, error))
            continue
        for path in paths:
            try:
                path.stat()
                if not path.is_dir():
                    files.append(path)
                elif path.is_symlink():
                    waiting.append(path)
                else:
                    waiting.appendleft(path)
            except OSError as error:
                unreadable[path] = str(inaccessible(path, error))
    return FolderListing(sorted(files), dict(sorted(unreadable.items())))


def _contents(path: Path) -> tuple[bool, bool]:
    """Whether FFmpeg finds pictures in a file, and whether it finds sound."""
    with open_container(path) as container:
        # FFmpeg takes some other files for a bare stream, but then finds no size or rate in them.
        pictures = any(stream.codec_context is None or stream.width for stream in picture_streams(container))
        return pictures, any(stream.codec_context is None or stream.rate for stream in container.streams.audio)


def is_media(path: Path) -> bool:
    """Whether a file's content is a video, a picture or a sound, even a damaged one. False if it cannot be read."""
    try:
        return bool(_SIGNATURES.match(read_head(path))) or any(_contents(path))
    except FramewitnessError:
        return False


def _holds_pictures(path: Path) -> bool:
    try:
        return _contents(path)[0]
    except FramewitnessError:
        return is_media(path)


def videos_in(folder: Path) -> list[Path]:
    """The videos and pictures at any depth. An unreadable folder is an error, or a data set would shrink unseen."""
    files, unreadable = walk(folder)
    for problem in unreadable.values():
        raise FramewitnessError(problem, ErrorCode.FILE_ACCESS)
    return [path for path in files if _holds_pictures(path)]
