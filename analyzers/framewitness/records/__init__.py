"""Plain data that every layer shares, by subject. No record is changed once it is made."""

from framewitness.records.analysis import Analysis, Options, Regrouping, Seed
from framewitness.records.calibration import Calibration, Fit, Reliability, Score, Skill, TimeModel
from framewitness.records.evidence import DetectorResult, Evidence, Series
from framewitness.records.findings import Finding, Omission, Provenance
from framewitness.records.media import Box, Source
from framewitness.records.subjects import FACE_QUESTION, Person, Stretch, Subject
from framewitness.records.tracks import QUALITY_WORDS, FaceQuality, Track
from framewitness.records.verdicts import Outcome, Segment, Settings, Verdict

__all__ = [
    "FACE_QUESTION",
    "QUALITY_WORDS",
    "Analysis",
    "Box",
    "Calibration",
    "DetectorResult",
    "Evidence",
    "FaceQuality",
    "Finding",
    "Fit",
    "Omission",
    "Options",
    "Outcome",
    "Person",
    "Provenance",
    "Regrouping",
    "Reliability",
    "Score",
    "Seed",
    "Segment",
    "Series",
    "Settings",
    "Skill",
    "Source",
    "Stretch",
    "Subject",
    "TimeModel",
    "Track",
    "Verdict",
]
