"""The table of a batch's results, which also keeps the rows of earlier batches in the same folder."""

import csv
from collections.abc import Sequence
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


_HEADER = ["rank", *Result._fields]


def _earlier_results(path: Path) -> list[Result] | None:
    """The rows at `path`, or None if somebody has edited that table or put another file there."""
    if not path.exists():
        return []
    if not path.is_file() or unless_own_output(path):
        return None
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            header, *rows = csv.reader(file)
        results = [
            Result(name, outcome, float(lr) if lr else None, int(people) if people else None, note, case, sha256)
            for _, name, outcome, lr, people, note, case, sha256 in rows
        ]
    except (ValueError, csv.Error):
        return None
    return results if header == _HEADER else None


def _identity(result: Result) -> tuple[str, str]:
    """A case's name stands for the file's content and the settings. A leading apostrophe may be the CSV's escape."""
    return result.file.lstrip("'"), result.case.lstrip("'")


def update_table(folder: Path, results: Sequence[Result]) -> Path:
    """Rank `results` together with the rows already there, and return the table's path.

    An earlier row gives way only to the same file with the same case or, if it was an error, to a file of its name.
    An edited table stays as it is, and its next version is written instead.
    """
    path, later_names = folder / TABLE, versions_of(folder / TABLE)
    while (earlier := _earlier_results(path)) is None:
        path = next(later_names)
    superseded = {key for file, case in map(_identity, results) for key in ((file, case), (file, ""))}
    rows = [*(row for row in earlier if _identity(row) not in superseded), *results]
    rows.sort(key=lambda row: (row.outcome == ERROR, row.log10_lr is None, -(row.log10_lr or 0)))
    write_rows(path, _HEADER, ([rank, *row] for rank, row in enumerate(rows, 1)))
    return path
