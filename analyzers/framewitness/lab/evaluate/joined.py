"""Fakes and real clips in longer company: spliced into one another, or joined one after another."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from framewitness.fusion.stretches import among_others
from framewitness.fusion.subject import assess
from framewitness.fusion.verdict import SIGNS_AT, judge
from framewitness.lab.data.edits import spliced_frames, write_spliced
from framewitness.lab.data.manifest import Clip, with_originals
from framewitness.lab.evaluate.analyses import Alteration, ClipAnalyser
from framewitness.records import Analysis, Outcome
from framewitness.storage import sha256_of

LOCATED_OVERLAP = 0.6
"""The intersection over union from which a splice counts as located."""
FAKE_SECONDS, OTHER_PEOPLE = 10.0, 10
"""The length of a fake, and the number of real clips that it is put among."""
COMPILATION_SECONDS = 600.0
DRAWS = 400
"""Random companies tried for each figure. It places a share to within about two points."""


class Splice(NamedTuple):
    analysis: Analysis
    frames: range
    """Those that are fake."""


class Appearances(NamedTuple):
    """People, ready to be put in other company. The arrays have an entry for each."""

    log10_lrs: np.ndarray
    """With no allowance for anyone else."""
    seconds: np.ndarray

    def drawn(self, count: int, rng: np.random.Generator) -> "Appearances":
        rows = rng.integers(len(self.seconds), size=count)
        return Appearances(self.log10_lrs[rows], self.seconds[rows])


def appearances(analyses: Iterable[Analysis]) -> Appearances:
    """Everyone who was assessed. A cut ends every track, so joining clips leaves each person's evidence as it is."""
    assessments = (assess(analysis, person) for analysis in analyses for person in analysis.people)
    return Appearances(*np.reshape([(each.log10_lr, each.seconds.sum()) for each in assessments if each], (-1, 2)).T)


def share_accused(real: Appearances, people: int, price: float) -> float:
    """Of compilations of so many real people, drawn at random."""
    rng = np.random.default_rng(0)
    return float(np.mean([among_others(*real.drawn(people, rng), price).max() >= SIGNS_AT for _ in range(DRAWS)]))


def splices(pairs: Sequence[tuple[Clip, Clip]], places: Iterable[float], analyse: ClipAnalyser) -> list[Splice]:
    """Each original with two seconds of its fake in it, at a place from 0 (the start) to 1 (the end)."""
    jobs = [(real, fake, spliced_frames(real, fake, at)) for (real, fake), at in zip(pairs, places, strict=False)]
    jobs = [job for job in jobs if job[2]]
    copies = [
        Alteration(repr((sha256_of(fake.path), fake.region, frames)), partial(write_spliced, real, fake, frames))
        for real, fake, frames in jobs
    ]
    analyses = analyse.all([real for real, *_ in jobs], copies)
    return [Splice(analysis, frames) for analysis, (*_, frames) in zip(analyses, jobs, strict=True) if analysis]


def overlap(analysis: Analysis, truth: range) -> float:
    """The intersection over union of the flagged frames and the fake ones."""
    segments = judge(analysis).segments
    flagged = {frame for each in segments for frame in range(each.first or 0, (each.last or 0) + 1)}
    return len(flagged & set(truth)) / len(flagged | set(truth))


def _among_real_people(caught: Appearances, real: Appearances, price: float) -> dict[str, float]:
    rng, kept, first = np.random.default_rng(0), [], []
    for log10_lr in np.resize(caught.log10_lrs, DRAWS):
        others = real.drawn(OTHER_PEOPLE, rng)
        found = among_others(np.append(log10_lr, others.log10_lrs), np.append(FAKE_SECONDS, others.seconds), price)
        kept.append(found[0] >= SIGNS_AT)
        first.append(found.argmax() == 0)
    return {"kept": float(np.mean(kept)), "ranked_first": float(np.mean(first))}


def when_joined(clips: Sequence[Clip], analyses: Sequence[Analysis | None], analyse: ClipAnalyser) -> dict[str, Any]:
    """What becomes of the fakes that are caught whole, and of the real clips. A figure that lacks clips is None."""
    read = {clip: analysis for clip, analysis in zip(clips, analyses, strict=True) if analysis}
    caught = {clip: each for clip, each in read.items() if clip.fake and judge(each).outcome == Outcome.SIGNS}
    pairs = [(real, fake) for real, fake in with_originals(clips) if fake in caught]
    overlaps = [overlap(*each) for each in splices(pairs, [0.5] * len(pairs), analyse)]
    real, price = appearances(read[clip] for clip in read if not clip.fake), analyse.calibration.time_model.price
    fakes = np.array([[appearances([each]).log10_lrs.max(), FAKE_SECONDS] for each in caught.values()])
    covered = [overlap(each, range(len(each.times))) for each in caught.values()]
    return {
        "splices": len(overlaps),
        "splices_located": sum(each >= LOCATED_OVERLAP for each in overlaps),
        "share_of_a_fake_flagged": float(np.mean(covered)) if caught else None,
        "fake_among_others": _among_real_people(Appearances(*fakes.T), real, price)
        if caught and real.seconds.size
        else None,
        "compilations_accused": share_accused(real, round(COMPILATION_SECONDS / real.seconds.mean()), price)
        if real.seconds.size
        else None,
    }
