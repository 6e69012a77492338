"""Write CSV that a spreadsheet opens safely."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

from framewitness.storage import replacing

Cell = str | int | float | None


def _cell(value: Cell) -> Cell:
    if isinstance(value, float):
        return None if value != value else round(value, 6)
    # A spreadsheet would run text that starts like a formula, even after spaces; an apostrophe keeps it text.
    if isinstance(value, str) and (value.lstrip().startswith(tuple("=+-@＝＋－＠")) or value.startswith(("\t", "\r"))):
        return f"'{value}"
    return value


def write_rows(path: Path, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    with replacing(path) as draft, draft.open("w", newline="", encoding="utf-8-sig", errors="replace") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)  # Quoted, so a semicolon starts no new cell.
        writer.writerow(header)
        writer.writerows([_cell(value) for value in row] for row in rows)
