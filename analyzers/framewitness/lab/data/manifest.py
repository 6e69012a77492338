"""Lists of labelled clips: a CSV file, or a folder that holds `real` and `fake` folders."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from framewitness.errors import ErrorCode, FramewitnessError
from framewitness.media.folders import videos_in
from framewitness.records import Box

_LABELS = {"real": False, "fake": True}
_SEPARATORS = ",;\t|"


@dataclass(frozen=True)
class Clip:
    path: Path
    fake: bool
    split: str = ""
    dataset: str = ""
    method: str = ""
    source_id: str = ""
    identity: str = ""
    """Clips of one person share it."""
    compression: str = ""
    region: Box | None = None
    """The part of the picture that the label is about."""
    collection: int = 0
    """Tells apart the clips of several manifests, which may have been encoded differently."""
    kind: str = ""
    """Of a fake: its kind of manipulation, such as a swap or lip sync."""


def read_manifest(path: Path, split: str | None = None) -> list[Clip]:
    clips = _from_folders(path) if path.is_dir() else _from_table(path)
    if not clips:
        raise FramewitnessError(f"{path} lists no clips.", ErrorCode.INVALID_DATA)
    if split is None:
        return clips
    splits = sorted({clip.split for clip in clips} - {""})
    if split.lower() not in splits:
        raise FramewitnessError(
            f"{path} has no split called {split!r}; it has {', '.join(splits) or 'none'}.", ErrorCode.INVALID_ARGUMENT
        )
    return [clip for clip in clips if clip.split == split.lower()]


def _from_folders(root: Path) -> list[Clip]:
    """Clips in one subfolder of `real` or `fake` are taken to show one person."""
    return [
        Clip(path, _LABELS[folder.name.lower()], identity=path.relative_to(folder).parts[0])
        for folder in sorted(root.iterdir())
        if folder.name.lower() in _LABELS
        for path in videos_in(folder)
    ]


def _name(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.strip().lower())


def _header(lines: list[str], path: Path) -> tuple[int, str]:
    """The first line that names the two needed columns, and what separates them."""
    for number, line in enumerate(lines):
        for separator in _SEPARATORS:
            if {"file", "label"} <= {_name(cell.strip().strip('"')) for cell in line.split(separator)}:
                return number, separator
    raise FramewitnessError(f"{path} needs a header row with the columns file and label.", ErrorCode.INVALID_DATA)


def _from_table(path: Path) -> list[Clip]:
    try:
        lines = io.StringIO(path.read_text("utf-8-sig")).readlines()
    except UnicodeDecodeError:
        raise FramewitnessError(f"{path} is not UTF-8 text; save it as “CSV UTF-8”.", ErrorCode.INVALID_DATA) from None
    start, separator = _header(lines, path)
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True)
    clips: dict[tuple[Path, Box | None], Clip] = {}
    try:
        columns = [_name(cell) for cell in next(reader)]
        if twice := [name for name in ("file", "label", "split") if columns.count(name) > 1]:
            raise FramewitnessError(f"{path} has two columns called {twice[0]}.", ErrorCode.INVALID_DATA)
        for cells in reader:
            if any(cell.strip() for cell in cells) and [_name(cell) for cell in cells] != columns:
                where = f"Line {start + reader.line_num} of {path}"
                clip = _clip(dict(zip(columns, (cell.strip() for cell in cells), strict=False)), path.parent, where)
                other = clips.setdefault((clip.path, clip.region), clip)
                if other.fake != clip.fake or other.split != clip.split:
                    raise FramewitnessError(
                        f"{where} lists {clip.path.name} again, with another label or split.", ErrorCode.INVALID_DATA
                    )
    except csv.Error as error:
        raise FramewitnessError(
            f"Line {start + reader.line_num} of {path} is not valid CSV: {error}.", ErrorCode.INVALID_DATA
        ) from error
    return list(clips.values())


def _clip(row: dict[str, str], folder: Path, where: str) -> Clip:
    file, label = row.get("file", ""), row.get("label", "")
    if label.lower() not in _LABELS:
        raise FramewitnessError(f"{where} has the label {label!r}; it must be real or fake.", ErrorCode.INVALID_DATA)
    if not file:
        raise FramewitnessError(f"{where} names no file.", ErrorCode.INVALID_DATA)
    return Clip(
        folder / file if (folder / file).exists() else folder / file.replace("\\", "/"),
        _LABELS[label.lower()],
        row.get("split", "").lower(),
        row.get("dataset", ""),
        row.get("method", ""),
        row.get("source_id", ""),
        row.get("identity_group") or file,
        row.get("compression", ""),
        _region(row["region_xywh"], where) if row.get("region_xywh") else None,
        kind=_name(row.get("kind", "")),
    )


def _region(cell: str, where: str) -> Box:
    if not re.fullmatch(r"\d{1,5}(\s*:\s*\d{1,5}){3}", cell):
        raise FramewitnessError(
            f"{where} has the region {cell!r}; it must be x:y:width:height, in pixels.", ErrorCode.INVALID_DATA
        )
    left, top, width, height = map(int, cell.split(":"))
    return left, top, left + width, top + height


def require_files(clips: list[Clip]) -> None:
    """Fail before any long work starts."""
    if missing := [clip.path for clip in clips if not clip.path.is_file()]:
        more = f", nor do {len(missing) - 1} more of the listed files" if len(missing) > 1 else ""
        raise FramewitnessError(f"{missing[0]} does not exist{more}.", ErrorCode.NOT_FOUND)


def with_originals(clips: Sequence[Clip]) -> list[tuple[Clip, Clip]]:
    """Each fake whose original is listed, after that original. One that is compressed alike is preferred."""
    reals, pairs = defaultdict(list), []
    for clip in clips:
        if not clip.fake and clip.source_id:
            reals[clip.collection, clip.dataset, clip.source_id].append(clip)
    for fake in (clip for clip in clips if clip.fake):
        sources = fake.source_id, fake.source_id.partition("_")[0]  # FaceForensics++ makes A_B from A.
        if own := [real for source in sources for real in reals[fake.collection, fake.dataset, source]]:
            pairs.append((next((real for real in own if real.compression == fake.compression), own[0]), fake))
    return pairs
