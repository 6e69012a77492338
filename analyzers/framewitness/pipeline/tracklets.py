"""Parts of a face's track with all that was measured in them, and how they are cut, joined and made into people."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, fields, replace
from typing import Protocol

import numpy as np

from framewitness.evidence.face.assessment import assess
from framewitness.evidence.face.extractor import Measurements
from framewitness.records import DetectorResult, Options, Person, Series, Track

Measured = tuple[Series, dict[str, Measurements]]
"""The conditions, and each modality's measurements."""
_DETECTOR_ARRAYS = "logits", "heat", "lane"


class TrackletLike(Protocol):
    """Its measurements may be costly to get, so `join` asks for them once and lets go of them before the next."""

    @property
    def track(self) -> Track: ...
    @property
    def measured(self) -> Measured: ...
    @property
    def portrait(self) -> np.ndarray: ...


@dataclass(frozen=True)
class Tracklet:
    track: Track
    measured: Measured
    portrait: np.ndarray

    @classmethod
    def of(cls, person: Person) -> "Tracklet":
        measurements = {name: Measurements(each.series, each.detectors) for name, each in person.evidence.items()}
        return cls(person.track, (person.conditions, measurements), person.portrait)

    def take(self, rows: np.ndarray) -> "Tracklet":
        track = Track(*(getattr(self.track, field.name)[rows] for field in fields(Track)))
        return Tracklet(track, _map_arrays(self.measured, lambda _, values: values[rows]), self.portrait)

    def without(self, modalities: Container[str]) -> "Tracklet":
        conditions, measurements = self.measured
        kept = {name: each for name, each in measurements.items() if name not in modalities}
        return replace(self, measured=(conditions, kept))

    def person(self, person_id: int, times: np.ndarray, options: Options) -> Person:
        """`times` are those of all the video's frames."""
        evidence, conditions = assess(self.track, times[self.track.frames], options, *self.measured)
        return Person(person_id, self.track, evidence, self.portrait, conditions)


def reassess(person: Person, times: np.ndarray, options: Options) -> Person:
    """The person with their stored measurements summed up again, such as for another choice of detectors."""
    return Tracklet.of(person).person(person.id, times, options)


def join(parts: Sequence[TrackletLike]) -> Tracklet:
    """One tracklet in frame order, with the portrait of the largest part. What a part lacks is NaN in its rows."""
    if len(parts) == 1:
        return Tracklet(parts[0].track, parts[0].measured, parts[0].portrait)
    tracks = [part.track for part in parts]
    track = Track(*(np.concatenate([getattr(each, field.name) for each in tracks]) for field in fields(Track)))
    arrays: dict[tuple[str, ...], np.ndarray] = {}
    joined: Measured = {}, {}
    rows = slice(0, 0)

    def copy_in(key: tuple[str, ...], values: np.ndarray) -> np.ndarray:
        if key not in arrays:
            arrays[key] = np.full((len(track.frames), *values.shape[1:]), np.nan, values.dtype)
        arrays[key][rows] = values
        return arrays[key]

    for part, part_track in zip(parts, tracks, strict=True):
        rows = slice(rows.stop, rows.stop + len(part_track.frames))
        joined = _union(joined, _map_arrays(part.measured, copy_in))
    largest = parts[int(np.argmax([each.sizes.sum() for each in tracks]))]
    whole = Tracklet(track, joined, largest.portrait)
    return whole if (np.diff(track.frames) > 0).all() else whole.take(np.argsort(track.frames))


def _map_arrays(measured: Measured, change: Callable[[tuple[str, ...], np.ndarray], np.ndarray]) -> Measured:
    """The same structure with every array changed. `change` also gets a key that says where the array stands."""

    def series(prefix: tuple[str, ...], arrays: Series) -> Series:
        return {name: change((*prefix, name), values) for name, values in arrays.items()}

    def detector(prefix: tuple[str, ...], result: DetectorResult) -> DetectorResult:
        arrays = {name: values for name in _DETECTOR_ARRAYS if (values := getattr(result, name)) is not None}
        return replace(result, **series(prefix, arrays))  # type: ignore[arg-type]

    conditions, measurements = measured
    return series((), conditions), {
        modality: Measurements(
            series((modality,), each.series),
            {name: detector((modality, name), result) for name, result in each.detectors.items()},
        )
        for modality, each in measurements.items()
    }


def _union(first: Measured, second: Measured) -> Measured:
    """All that either holds. Where both hold something, its arrays are the same objects."""
    measurements = dict(first[1])
    for modality, new in second[1].items():
        old = measurements.get(modality, Measurements())
        with_lanes = {name: result for name, result in old.detectors.items() if result.lane is not None}
        measurements[modality] = Measurements(old.series | new.series, old.detectors | new.detectors | with_lanes)
    return first[0] | second[0], measurements
