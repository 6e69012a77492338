"""Write CSV that a spreadsheet opens safely."""

import csv
import math
from collections.abc import Iterable, Sequence
from pathlib import Path

from framewitness.storage import replacing

Cell = str | int | float | None
DECIMALS = 6
"""Decimal places of a number: a microsecond, and about all that a 32-bit score holds."""
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def _cell(value: Cell) -> Cell:
    if isinstance(value, float):
        return None if math.isnan(value) else round(value, DECIMALS)
    # A spreadsheet would run text that starts like a formula, even after spaces; an apostrophe keeps it text.
    if isinstance(value, str) and (value.lstrip().startswith(_FORMULA_STARTS) or value.startswith(("\t", "\r"))):
        return f"'{value}"
    return value


def write_rows(path: Path, header: Sequence[str], rows: Iterable[Sequence[Cell]], overwrite: bool = False) -> None:
    """NaN and None give empty cells. The byte-order mark makes Excel read the file as UTF-8."""
    with (
        replacing(path, overwrite) as draft,
        draft.open("w", newline="", encoding="utf-8-sig", errors="replace") as file,
    ):
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)  # Quoted, so a semicolon starts no new cell.
        writer.writerow(map(_cell, header))
        writer.writerows(map(_cell, row) for row in rows)
