"""See and clear what is cached. All of it is made again when it is needed."""

import shutil
from pathlib import Path
from typing import NamedTuple

from framewitness.storage import cache_folder

KINDS = {
    "results": "Finished analyses",
    "networks": "Networks converted for speed",
    **dict.fromkeys(("faces", "alignedsequence", "boxes", "embedded", "redrawn"), "Faces extracted for training"),
}


class Share(NamedTuple):
    files: int
    size: int


def location() -> Path:
    return cache_folder("")


def contents() -> dict[str, Share]:
    sizes: dict[str, list[int]] = {title: [] for title in KINDS.values()}
    for name, title in KINDS.items():
        sizes[title] += [file.stat().st_size for file in (location() / name).glob("*")]
    return {title: Share(len(each), sum(each)) for title, each in sizes.items()}


def describe() -> str:
    rows = [f"{title}: {share.files:,} files, {share.size / 1e6:,.1f} MB" for title, share in contents().items()]
    return "\n".join([str(location()), *rows])


def clear() -> None:
    """Only the program's own folders, because `FRAMEWITNESS_CACHE` may name one that holds other things too."""
    for name in KINDS:
        if (location() / name).is_dir():
            shutil.rmtree(location() / name)
