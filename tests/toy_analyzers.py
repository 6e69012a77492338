"""One toy analyzer of each kind. Each needs only what is here, and its place in the list of analyzers."""

import numpy as np

from framewitness.declaration import Analyzer, Caveat, Question, Reads
from framewitness.evidence.base import SOUND_RATE, FileAnalyzer, FrameAnalyzer, Results, SoundAnalyzer, StretchEvidence
from framewitness.evidence.face.declarations import FACE
from framewitness.evidence.face.extractor import FeatureExtractor
from framewitness.evidence.pooling import pooled_evidence
from framewitness.records import Finding

REDNESS = Analyzer(
    "redness",
    "Redness",
    "How much redder than green the face is.",
    Reads.FACES,
    "toy_analyzers:RednessExtractor",
    FACE,
    json_keys={"mean_redness": "mean"},
    caveats=(Caveat("Redness is a toy.", "mean", above=0),),
)


class RednessExtractor(FeatureExtractor):
    def see(self, observation, row):
        red, green, _ = observation.aligned.mean(axis=(0, 1))
        self.columns.put("red", row, (red - green) / 10)

    @staticmethod
    def summarise(face, measurements):
        red = measurements.series["red"]
        return face.pooled(red, measurements.series, remark="Quite red.", features={"mean": float(red.mean())})


NOISE = Question(
    "noise",
    "Noise",
    asks="Is the sound too loud?",
    kind="passage",
    about="the sound",
    suspect="a loud sound",
    innocent="a quiet sound",
    absent="no sound was heard",
)
LOUDNESS = Analyzer(
    "loudness", "Loudness", "The level of each passage.", Reads.SOUND, "toy_analyzers:LoudnessAnalyzer", NOISE
)


class LoudnessAnalyzer(SoundAnalyzer):
    """Every two seconds are a passage, with a row for each tenth of a second."""

    def __init__(self, context):
        super().__init__(context)
        self.start, self.samples = None, np.zeros(0)

    def hear(self, samples, start):
        self.start = start if self.start is None else self.start
        self.samples = np.concatenate([self.samples, samples])

    def results(self):
        count = len(self.samples) // (2 * SOUND_RATE)
        levels = self.samples[: count * 2 * SOUND_RATE].reshape(count, 20, SOUND_RATE // 10).std(axis=2)
        stretches = []
        for number, level in enumerate(levels):
            times = self.start + 2 * number + np.arange(20) / 10
            evidence = pooled_evidence(np.log10(level), times, remark="Heard clearly.")
            stretches.append(StretchEvidence(times, times[0] + 2, evidence))
        return Results(tuple(stretches))


FLASHES = Analyzer("flashes", "Flashes", "Frames that are all white.", Reads.FRAMES, "toy_analyzers:FlashAnalyzer")


class FlashAnalyzer(FrameAnalyzer):
    def __init__(self, context):
        super().__init__(context)
        self.findings = []

    def see(self, frame, cut):
        if frame.image.min() > 240:
            text = f"Frame {frame.index} is white."
            self.findings.append(Finding("flash", frame.time, frame.time, text, ("a press photographer",)))

    def results(self):
        return Results(findings=tuple(self.findings))


FILE_NAME = Analyzer("file_name", "File name", "A telling name.", Reads.FILE, "toy_analyzers:FileNameAnalyzer")


class FileNameAnalyzer(FileAnalyzer):
    def results(self):
        finding = Finding("origin", 0.0, self.context.source.duration, "The file is called a draft.")
        return Results(findings=(finding,) if "draft" in self.context.path.name else ())
