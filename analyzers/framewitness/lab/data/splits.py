"""Share labelled clips out between splits, and draw fixed samples."""

import hashlib
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from framewitness.errors import ErrorCode, FramewitnessError
from framewitness.lab.data.manifest import Clip
from framewitness.spreadsheet import write_rows

SHARES = {"train": 0.6, "val": 0.2, "test": 0.2}
"""The share of the clips that each split gets."""


def _random_key(name: str) -> bytes:
    """Sorts names into an order that looks random and never changes."""
    return hashlib.sha256(os.fsencode(name)).digest()


def sample(clips: Sequence[Clip], size: int) -> list[Clip]:
    """Half real and half fake, as far as there are enough. It depends on the files' names alone."""
    if size < 2:
        raise FramewitnessError("A sample needs at least 2 clips.", ErrorCode.INVALID_ARGUMENT)
    order, seen = [], Counter[bool]()
    for clip in sorted(clips, key=lambda each: _random_key(each.path.name)):
        seen[clip.fake] += 1
        order.append((seen[clip.fake], clip))
    return [clip for _, clip in sorted(order, key=lambda each: each[0])[:size]]


def split(clips: Sequence[Clip]) -> list[Clip]:
    """Clips that share a person or a source, directly or through others, stay together."""
    nodes: dict[object, int] = {number: number for number in range(len(clips))}
    links = []
    for number, clip in enumerate(clips):
        sources = {clip.source_id, *(clip.source_id.split("_") if clip.source_id.replace("_", "").isdigit() else ())}
        for key in clip.identity, *((clip.dataset, source) for source in sorted(sources) if source):
            links.append((number, nodes.setdefault(key, len(nodes))))
    graph = coo_array((np.ones(len(links)), np.transpose(links)), shape=(len(nodes),) * 2)
    groups: dict[int, list[Clip]] = {}
    for group, clip in zip(connected_components(graph, directed=False)[1], clips, strict=False):
        groups.setdefault(group, []).append(clip)
    if len(groups) < len(SHARES):
        raise FramewitnessError(
            f"The clips show only {len(groups)} separate people, and three splits need three.", ErrorCode.INVALID_DATA
        )
    counts, assigned = Counter[tuple[str, bool]](), []
    for members in sorted(groups.values(), key=lambda each: (-len(each), _random_key(each[0].path.name))):
        name = min(SHARES, key=lambda each: sum(counts[each, clip.fake] for clip in members) / SHARES[each])
        counts.update((name, clip.fake) for clip in members)
        assigned += [replace(clip, split=name) for clip in members]
    return assigned


def write_manifest(clips: Sequence[Clip], path: Path) -> None:
    def region(clip: Clip) -> str:
        left, top, right, bottom = clip.region or (0, 0, 0, 0)
        return f"{left}:{top}:{right - left}:{bottom - top}" if clip.region else ""

    header = "file label split identity_group dataset method source_id compression region_xywh".split()  # noqa: SIM905
    rows = (
        [
            f"./{Path(os.path.relpath(c.path.resolve(), path.resolve().parent)).as_posix()}",
            "fake" if c.fake else "real", c.split, c.identity, c.dataset, c.method, c.source_id, c.compression,
            region(c),
        ]
        for c in clips
    )  # fmt: skip
    write_rows(path, header, rows)  # type: ignore[arg-type]
