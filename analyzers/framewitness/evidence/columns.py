"""Arrays that grow by a row for each frame, for measurements that arrive out of order."""

from typing import Any

import numpy as np

from framewitness.records import Series


class FeatureColumns:
    """Named columns, each with the shape and type of its first value. Cells that were not written are NaN."""

    def __init__(self) -> None:
        self._columns: Series = {}

    def put(self, name: str, row: int, value: Any, dtype: type = np.float32) -> None:
        column = self._columns.get(name, np.empty((0, *np.shape(value)), dtype))
        if row >= len(column):  # Growing by an eighth copies seldom and wastes little memory on a long track.
            column = self._columns[name] = _padded(column, row + row // 8 + 32)
        column[row] = value

    def first_rows(self, rows: int) -> Series:
        """The columns, cut or padded to this length. They are views where possible, and so may still change."""
        return {
            name: (column if len(column) >= rows else _padded(column, rows))[:rows]
            for name, column in self._columns.items()
        }


def _padded(column: np.ndarray, rows: int) -> np.ndarray:
    return np.concatenate([column, np.full((rows - len(column), *column.shape[1:]), np.nan, column.dtype)])
