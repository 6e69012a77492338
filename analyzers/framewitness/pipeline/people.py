"""Feeds the analyzers that read faces, and assembles their tracklets into people."""

from collections.abc import Mapping
from typing import IO

import numpy as np

from framewitness.declaration import Reads
from framewitness.evidence.face.extractor import FaceContext, FeatureExtractor
from framewitness.faces.identity import group_tracklets
from framewitness.faces.observations import TrackedFrame
from framewitness.modalities import ANALYZERS
from framewitness.models.hub import missing_reason
from framewitness.models.registry import chosen
from framewitness.models.scorers import network
from framewitness.pipeline.recorder import TrackletRecorder
from framewitness.pipeline.tracklets import join
from framewitness.records import Person

MIN_TRACKLET_FRAMES = 5
"""A face that is seen in fewer frames is taken for a false detection, unless no more frames were analysed."""


def load_networks(models: tuple[str, ...] = ()) -> None:
    """Load the networks that read faces, converting them if this is their first use."""
    for name in (*(record.name for record in chosen(models) if record.has_patch_head), "cover", "integrity"):
        network(name)
    for analyzer in ANALYZERS.values():
        if analyzer.reads == Reads.FACES and not missing_reason(analyzer.backbones):
            analyzer.load().load_networks()


class PeopleRecorder:
    """Keeps a `TrackletRecorder` for each face that the tracker follows."""

    def __init__(
        self, context: FaceContext, extractors: Mapping[str, type[FeatureExtractor]], spill_file: IO[bytes]
    ) -> None:
        self._context, self._extractors, self._spill_file = context, extractors, spill_file
        self._tracklets: dict[int, TrackletRecorder] = {}
        self._on_screen: dict[int, TrackletRecorder] = {}

    def see(self, tracked: TrackedFrame) -> None:
        if tracked.faces and not self._tracklets:  # A file without a face never loads them.
            load_networks(self._context.options.models)
        for face in tracked.faces:
            if face.tracklet not in self._tracklets:
                recorder = TrackletRecorder(self._context, self._extractors, face)
                self._tracklets[face.tracklet] = self._on_screen[face.tracklet] = recorder
            self._on_screen[face.tracklet].see(face)
        for number in self._on_screen.keys() - {face.tracklet for face in tracked.faces}:
            self._on_screen.pop(number).end(self._spill_file)

    def end(self) -> None:
        for recorder in self._on_screen.values():
            recorder.end()

    def people(self, times: np.ndarray, cuts: np.ndarray) -> tuple[Person, ...]:
        """Those seen so far, numbered from 1 in order of first appearance. `times` are those of all the frames."""
        options = self._context.options
        first, last = options.span or (0, len(times) - 1)
        kept = [each for each in self._tracklets.values() if each.rows >= min(MIN_TRACKLET_FRAMES, last - first + 1)]
        groups = group_tracklets([each.track for each in kept], [each.embedding for each in kept], times, cuts)
        return tuple(
            join([kept[position] for position in group]).person(number, times, options)
            for number, group in enumerate(groups, 1)
        )
