"""Analyses made up from given scores, for testing what lies above the measurements."""

import numpy as np

from framewitness.evidence.pooling import pooled_evidence
from framewitness.modalities import modalities
from framewitness.records import Analysis, Calibration, Evidence, Fit, Options, Person, Provenance, Skill, Source, Track

FPS = 25
CALIBRATION = Calibration(
    fits={
        "spatial": Fit({"spatial": 1.0}, {"spatial": 0.0}),
        "temporal": Fit({"temporal": 0.5}, {"temporal": 1.0}),
        "spatial+temporal": Fit({"spatial": 0.8, "temporal": 0.25}, {"spatial": 0.0, "temporal": 1.0}),
    },
    skill=dict.fromkeys(modalities(), Skill(0.8, 50, 50)),
    cap=2.0,
    single_frame_factor=0.5,
    basis="Made up for a test.",
    models={},
)


def track_of(frames):
    rows = len(frames)
    boxes = np.tile(np.float32([10, 10, 90, 110]), (rows, 1))
    return Track(
        np.int32(frames), boxes, np.zeros((rows, 5, 2), np.float32), np.zeros(rows, np.uint8), np.zeros(rows, np.int32)
    )


def person_of(number, start=0, **scores):
    track = track_of(start + np.arange(len(scores["spatial"])))
    evidence = {
        name: pooled_evidence(np.asarray(scores[name], float), track.frames / FPS)
        if name in scores
        else Evidence(reason="absent")
        for name in modalities()
    }
    return Person(number, track, evidence, np.zeros((8, 8, 3), np.uint8))


def analysis_of(*people, name="clip.mp4"):
    count, nothing = max((int(person.track.frames[-1]) + 1 for person in people), default=10), np.zeros(0, np.int32)
    return Analysis(
        source=Source(name, "0" * 64, 1, count, count / FPS, 320, 240, False, {}),
        options=Options(),
        times=np.arange(count) / FPS,
        stamps=np.arange(count),
        cuts=nothing,
        damaged=nothing,
        people=people,
        provenance=Provenance("absent", "None."),
        calibrations={"face": CALIBRATION},
        program="0",
        thumbnails=np.zeros((0, 1, 1, 3), np.uint8),
        thumbnail_frames=nothing,
        reached=count,
        complete=True,
    )
