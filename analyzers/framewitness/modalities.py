"""The one list of analyzers, and look-ups in it. A new analyzer adds its declaration here and nowhere else."""

from typing import TYPE_CHECKING

from framewitness.declaration import Analyzer, Question, Reads
from framewitness.errors import FramewitnessError
from framewitness.evidence.face.declarations import PULSE, SPATIAL, SPECTRUM, SYNC, TEMPORAL
from framewitness.evidence.origin.declarations import CREDENTIALS

if TYPE_CHECKING:
    from framewitness.records import Analysis

ANALYZERS = {analyzer.name: analyzer for analyzer in (SPATIAL, TEMPORAL, SPECTRUM, PULSE, SYNC, CREDENTIALS)}
"""In the order in which they are shown."""


def questions(analysis: "Analysis | None" = None) -> dict[str, Question]:
    """The questions that this release answers, and then any others that `analysis` holds."""
    found = {analyzer.question.name: analyzer.question for analyzer in ANALYZERS.values() if analyzer.question}
    if analysis is not None:
        kinds = {subject.question: subject.kind for subject in analysis.subjects()}
        for name in filter(None, [*kinds, *analysis.calibrations, *(each.question for each in analysis.omissions)]):
            found.setdefault(name, _unknown_question(name, kinds.get(name, "stretch")))
    return found


def modalities(analysis: "Analysis | None" = None, question: str | None = None) -> dict[str, Analyzer]:
    """The analyzers that answer a question, and then any others whose evidence `analysis` holds.

    A case from a later release may hold a modality that this one lacks. It gets a plain declaration, so that its
    score, lane and switch still work.
    """
    found = {name: analyzer for name, analyzer in ANALYZERS.items() if analyzer.question}
    if analysis is not None:
        held = {name: asked for asked, calibration in analysis.calibrations.items() for name in calibration.skill}
        held |= {name: subject.question for subject in analysis.subjects() for name in subject.evidence}
        asked = questions(analysis)
        found |= {name: _unknown_modality(name, asked[key]) for name, key in held.items() if name not in found}
    return {name: each for name, each in found.items() if each.question and question in (None, each.question.name)}


def check_modality(name: str, analysis: "Analysis | None" = None) -> str:
    """The modality's name as it is stored. Raises `FramewitnessError` if there is no such modality."""
    known = modalities(analysis)
    if name.lower() not in known:
        raise FramewitnessError(f"There is no modality called {name!r}; they are {', '.join(known)}.")
    return name.lower()


def required_backbones() -> list[str]:
    """The names of the backbones that must be installed for every analyzer to run."""
    return sorted({name for analyzer in ANALYZERS.values() for name in analyzer.backbones})


def _title(name: str) -> str:
    return name.replace("_", " ").capitalize()


def _unknown_question(name: str, kind: str) -> Question:
    return Question(
        name,
        _title(name),
        asks="A question from another release of Framewitness.",
        kind=kind,
        about=f"the {name}",
        suspect="manipulated material",
        innocent="unaltered material",
        absent="nothing was found for it to judge",
    )


def _unknown_modality(name: str, question: Question) -> Analyzer:
    return Analyzer(name, _title(name), "Evidence from another release of Framewitness.", Reads.FILE, "", question)
