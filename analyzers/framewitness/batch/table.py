"""The table of a batch's results, which also keeps the rows of earlier batches in the same folder."""

import csv
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from framewitness.spreadsheet import write_rows
from framewitness.storage import unless_own_output, versions_of

TABLE = "results.csv"
ERROR = "error"
"""The outcome of a file that could not be analysed."""


class Result(NamedTuple):
    """One row, without its rank. The fields are the table's columns."""

    file: str
    outcome: str
    log10_lr: float | None
    people: int | None
    note: str
    case: str
    sha256: str


def table_in(folder: Path) -> Path:
    """`results.csv`, or its next version if somebody has edited that one or put another file there."""
    names = chain([folder / TABLE], versions_of(folder / TABLE))
    return next(path for path in names if not path.exists() or (path.is_file() and not unless_own_output(path)))


def _read(path: Path) -> list[Result]:
    if not path.exists():
        return []
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = [Result(*(row[name] for name in Result._fields)) for row in csv.DictReader(file)]  # type: ignore[arg-type]
    return [
        row._replace(
            log10_lr=float(row.log10_lr) if row.log10_lr else None, people=int(row.people) if row.people else None
        )
        for row in rows
    ]


def _identity(result: Result) -> tuple[str, str]:
    """A case's name stands for the file's content and the settings. A leading apostrophe may be the CSV's escape."""
    return result.file.lstrip("'"), result.case.lstrip("'")


def update_table(folder: Path, results: Sequence[Result]) -> Path:
    """Rank `results` together with the rows already there, and return the table's path.

    An earlier row gives way only to the same file with the same case or, if it was an error, to a file of its name.
    """
    path = table_in(folder)
    superseded = {key for file, case in map(_identity, results) for key in ((file, case), (file, ""))}
    rows = [*(row for row in _read(path) if _identity(row) not in superseded), *results]
    rows.sort(key=lambda row: (row.outcome == ERROR, row.log10_lr is None, -(row.log10_lr or 0)))
    write_rows(path, ["rank", *Result._fields], ([rank, *row] for rank, row in enumerate(rows, 1)))
    return path
