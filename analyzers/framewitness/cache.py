"""The cache: files that can be made again, and are whenever they are missing or damaged."""

import shutil
import zlib
from collections.abc import Callable
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import BinaryIO, NamedTuple

from framewitness.storage import cache_folder, replacing_internal

BUNDLED = Path(str(files("framewitness_resources") / "converted"))
"""Networks that the installer converted in advance. The folder exists only in the bundle."""
KINDS = {
    "results": "Finished analyses",
    "networks": "Networks converted for speed",
    "downloads": "Unfinished downloads",
    "labelled": "Analyses of labelled clips",
    "copies": "Altered copies left by an interrupted evaluation",
    # Releases up to 0.2.1 wrote to "reel", and clearing must not leave people's faces behind.
    **dict.fromkeys(("faces", "sequences", "boxes", "embeddings", "redrawn", "reel"), "Faces extracted for training"),
}
"""Each folder of the cache, and the title under which it is reported."""
CHUNK_BYTES = 1 << 20
"""Large files are read in pieces of this size, so that memory does not grow with them."""


class Usage(NamedTuple):
    files: int
    size: int
    """In bytes."""


def cached_file(kind: str, name: str, write: Callable[[BinaryIO], object]) -> Path:
    """The file `name` in the cache's folder `kind`. `write` makes it unless an intact copy is there.

    A network or an array with a few wrong bytes still loads and gives wrong numbers, so each file has a checksum.
    """
    path = cache_folder(kind) / name
    if not is_intact(path):
        with replacing_internal(checksum_file(path)) as checksum_draft, replacing_internal(path) as draft:
            with draft.open("wb") as file:
                write(file)
            checksum_draft.write_bytes(_checksum(draft))
    return path


def checksum_file(path: Path) -> Path:
    return path.with_name(f"{path.name}.crc32")


def is_intact(path: Path) -> bool:
    try:
        return checksum_file(path).read_bytes() == _checksum(path)
    except OSError:
        return False


def _checksum(path: Path) -> bytes:
    checksum = 0
    with path.open("rb") as file:
        for chunk in iter(partial(file.read, CHUNK_BYTES), b""):
            checksum = zlib.crc32(chunk, checksum)
    return b"%08x" % checksum


def location() -> Path:
    return cache_folder("")


def contents() -> dict[str, Usage]:
    sizes: dict[str, list[int]] = {title: [] for title in KINDS.values()}
    for name, title in KINDS.items():
        sizes[title] += [file.stat().st_size for file in (location() / name).rglob("*") if file.is_file()]
    return {title: Usage(len(each), sum(each)) for title, each in sizes.items()}


def describe() -> str:
    rows = [f"{title}: {usage.files:,} files, {usage.size / 1e6:,.1f} MB" for title, usage in contents().items()]
    return "\n".join([str(location()), *rows])


def clear() -> None:
    """Delete only the program's own folders, because `FRAMEWITNESS_CACHE` may name one that holds other things too."""
    for name in KINDS:
        if (location() / name).is_dir():
            shutil.rmtree(location() / name)
