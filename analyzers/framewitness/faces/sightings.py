# OLD
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from framewitness.faces.observations import FaceObservation, track_faces
from framewitness.media import Frame

Sighting = FaceObservation


class Scene(NamedTuple):
    frame: Frame
    cut: bool
    sightings: list[Sighting]


def scenes(frames: Iterable[Frame], options: Any) -> Iterator[Scene]:
    return (Scene(*each[:3]) for each in track_faces(frames, options.region, options.seeds))
