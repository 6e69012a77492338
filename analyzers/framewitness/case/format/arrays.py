"""Arrays inside a JSON document. Each is stored as an `.npy` member, and `{"$array": its name}` stands in its place."""

import io
import math
import threading
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

import numpy as np

Store = Callable[[str, bytes], None]
Load = Callable[[str], bytes]
_parsing_header = threading.Lock()
"""NumPy parses a header with `ast`, which in Python 3.11 now and then fails if two threads use it at once."""
_MAX_EMPTY_AXIS = 4096
"""An empty array takes no bytes, so only this keeps its other axes short enough to loop over. It fits a thumbnail."""


def require(condition: object, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


def store_arrays(value: Any, store: Store, name: str = "arrays") -> Any:
    """`value` as plain JSON data, with its arrays handed to `store`."""
    if isinstance(value, np.ndarray):
        buffer = io.BytesIO()
        np.save(buffer, value, allow_pickle=False)
        store(f"{name}.npy", buffer.getvalue())
        return {"$array": f"{name}.npy"}
    if isinstance(value, dict):
        return {str(key): store_arrays(item, store, f"{name}/{quote(str(key), '')}") for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [store_arrays(item, store, f"{name}/{position}") for position, item in enumerate(value)]
    return value


def load_arrays(document: Any, load: Load) -> Any:
    """The reverse of `store_arrays`. A member may be used once, or a small file could fill the memory with copies."""
    used = set()

    def resolved(value: Any) -> Any:
        if isinstance(value, dict) and value.keys() == {"$array"}:
            require(value["$array"] not in used, "an array is used twice")
            used.add(value["$array"])
            return _array(load(value["$array"]))
        if isinstance(value, dict):
            return {key: resolved(item) for key, item in value.items()}
        return [resolved(item) for item in value] if isinstance(value, list) else value

    return resolved(document)


def _array(data: bytes) -> np.ndarray:
    """A view of the bytes that are there, whatever size the header claims."""
    buffer = io.BytesIO(data)
    require(np.lib.format.read_magic(buffer) == (1, 0), "an array has an unknown layout")
    with _parsing_header:
        shape, fortran, dtype = np.lib.format.read_array_header_1_0(buffer)
    require(dtype.kind in "biuf", "an array holds something other than numbers")
    require(all(shape) or max(shape) <= _MAX_EMPTY_AXIS, "an empty array is vast")
    return np.frombuffer(data, dtype, math.prod(shape), buffer.tell()).reshape(shape, order="F" if fortran else "C")
