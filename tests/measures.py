"""One modality's evidence for a clip's main face, without the time that the networks take."""

from collections import defaultdict

import numpy as np

from framewitness.evidence.base import SOUND_RATE
from framewitness.evidence.face.extractor import FaceContext, TrackedFace
from framewitness.evidence.face.soundtrack import Soundtrack
from framewitness.faces.observations import track_faces
from framewitness.media import Video
from framewitness.modalities import ANALYZERS
from framewitness.records import Options, Track


def main_tracklet(path):
    """The observations of the face that is largest for longest."""
    tracklets = defaultdict(list)
    for tracked in track_faces(Video(path).frames()):
        for observation in tracked.faces:
            tracklets[observation.tracklet].append(observation)
    return max(tracklets.values(), key=lambda tracklet: sum(observation.face.size for observation in tracklet))


def measure(path, modality, tracklet=None):
    """`tracklet` lends the observations of another file that has the same pictures."""
    tracklet, video = tracklet or main_tracklet(path), Video(path)
    soundtrack = video.sound and Soundtrack(video.sound.chunks(0, video.duration + 1, SOUND_RATE))
    extractor = ANALYZERS[modality].load()(FaceContext(Options(), 0.04, None, soundtrack))
    for row, observation in enumerate(tracklet):
        extractor.see(observation, row)
    rows = ((each.frame.index, each.face.box, each.face.landmarks, each.quality, 0) for each in tracklet)
    track = Track(*map(np.array, zip(*rows, strict=True)))
    face = TrackedFace(track, video.times[track.frames], Options(), np.ones(len(tracklet)))
    return extractor.summarise(face, extractor.measurements(len(tracklet)))
