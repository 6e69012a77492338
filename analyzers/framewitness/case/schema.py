"""Format 1 of the case file: a case's state as JSON and plain arrays, and back. See docs/case-format.md."""

import io
import math
import re
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
from pydantic import ConfigDict, TypeAdapter

from framewitness.case.state import State
from framewitness.fusion.calibration import subset_key
from framewitness.modalities import MODALITIES

FORMAT = 1
_STATE = TypeAdapter(tuple[State], config=ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False))


def flatten(value: Any, store: Callable[[str, bytes], None], name: str = "arrays") -> Any:
    """`value` as JSON data. Each array is stored as a member and replaced by `{"$array": its name}`."""
    if isinstance(value, np.ndarray):
        buffer = io.BytesIO()
        np.save(buffer, value, allow_pickle=False)
        store(f"{name}.npy", buffer.getvalue())
        return {"$array": f"{name}.npy"}
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, dict):
        return {str(key): flatten(item, store, f"{name}/{key}") for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [flatten(item, store, f"{name}/{position}") for position, item in enumerate(value)]
    return value.item() if isinstance(value, np.generic) else value


def restore(data: Any, load: Callable[[str], bytes]) -> State:
    """The reverse of `flatten`. Raises ValueError for anything that is not a sound state."""
    used = set()

    def with_arrays(value: Any) -> Any:
        if isinstance(value, dict) and value.keys() == {"$array"}:
            _require(value["$array"] not in used, "an array is used twice")
            used.add(value["$array"])
            return _array(load(value["$array"]))
        if isinstance(value, dict):
            return {key: with_arrays(item) for key, item in value.items()}
        return [with_arrays(item) for item in value] if isinstance(value, list) else value

    (state,) = _STATE.validate_python((with_arrays(data),))
    _check(state)
    return state


def _array(data: bytes) -> np.ndarray:
    """A view of the bytes that are there, whatever size the header claims."""
    buffer = io.BytesIO(data)
    _require(np.lib.format.read_magic(buffer) == (1, 0), "an array has an unknown layout")
    shape, fortran, dtype = np.lib.format.read_array_header_1_0(buffer)
    _require(dtype.kind in "iuf", "an array holds something other than numbers")
    return np.frombuffer(data, dtype, math.prod(shape), buffer.tell()).reshape(shape, order="F" if fortran else "C")


def _require(condition: object, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


def _check(state: State) -> None:
    analysis, settings, calibration = state.analysis, state.settings, state.analysis.calibration
    count = analysis.source.frames

    def are_frames(values: np.ndarray) -> bool:
        return values.ndim == 1 and values.dtype.kind == "i" and bool(((values >= 0) & (values < count)).all())

    def is_picture(values: np.ndarray, axes: int) -> bool:
        return values.ndim == axes and values.shape[-1] == 3 and values.dtype == np.uint8

    _require(re.fullmatch("[0-9a-f]{64}", analysis.source.sha256), "the video's hash is not a SHA-256")
    _require(count > 0 and analysis.times.shape == analysis.stamps.shape == (count,), "the frame times do not fit")
    _require(np.isfinite(analysis.times).all(), "a frame time is missing")
    _require(
        all(map(are_frames, (analysis.cuts, analysis.damaged, analysis.thumbnail_frames))), "a frame is out of range"
    )
    _require(is_picture(analysis.thumbnails, 4), "the thumbnails are not pictures")
    _require(len(analysis.thumbnails) == len(analysis.thumbnail_frames), "the thumbnails do not fit")
    _require(all(0 <= note.first <= note.last < count for note in state.annotations), "an annotation is out of range")
    _require(
        {*settings.off, *settings.weights} <= MODALITIES.keys() == calibration.skill.keys(), "a modality is unknown"
    )
    for key, fit in calibration.fits.items():
        _require(key == subset_key(list(fit.weights)) == subset_key(list(fit.centres)), "the calibration does not fit")
    for person in analysis.people:
        track, rows = person.track, len(person.track.frames)
        _require(rows and are_frames(track.frames) and (np.diff(track.frames) > 0).all(), "a track is out of range")
        shapes = track.boxes.shape, track.landmarks.shape, track.unfit.shape, track.pieces.shape
        _require(shapes == ((rows, 4), (rows, 5, 2), (rows,), (rows,)), "a track's arrays do not fit")
        _require((np.abs(track.boxes) < 1e5).all() and is_picture(person.portrait, 3), "a face is out of range")
        _require(person.evidence.keys() == MODALITIES.keys(), "a modality is missing")
        for evidence in person.evidence.values():
            _require(all(values.shape[:1] == (rows,) for values in evidence.series.values()), "a series does not fit")
