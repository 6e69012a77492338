"""One modality's evidence for a clip's main face, without the time that the networks take."""

from collections import defaultdict

import numpy as np

from framewitness.evidence.base import AnalysisContext, FeatureColumns, Subject
from framewitness.evidence.catalogue import METHODS
from framewitness.evidence.face.soundtrack import Soundtrack
from framewitness.faces.sightings import scenes
from framewitness.media import Video
from framewitness.records import Options, Track


def main_piece(path):
    pieces = defaultdict(list)
    for scene in scenes(Video(path).frames(), Options()):
        for sighting in scene.sightings:
            pieces[sighting.piece].append(sighting)
    return max(pieces.values(), key=lambda piece: sum(sighting.face.size for sighting in piece))


def measure(path, modality, piece=None):
    """`piece` lends the sightings of another file with the same pictures."""
    piece, video, sheet = piece or main_piece(path), Video(path), FeatureColumns()
    kind, summarise = METHODS[modality]
    meter = kind(AnalysisContext(Options(), 0.04, None, Soundtrack(video)), sheet)
    for row, sighting in enumerate(piece):
        meter.see(sighting, row)
    columns = zip(*((s.frame.index, s.face.box, s.face.landmarks, s.unfit, 0) for s in piece), strict=True)
    track = Track(*map(np.array, columns))
    return summarise(
        Subject(track, video.times[track.frames], Options(), np.ones(len(piece))), sheet.columns(len(piece))
    )
