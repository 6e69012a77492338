"""Calibrate the face question on labelled clips, on edited copies of them, and on splices."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from framewitness.errors import ErrorCode, FramewitnessError
from framewitness.evidence.face.impairments import IMPAIRMENTS
from framewitness.evidence.face.spatial import vote
from framewitness.fusion.ratios import contributions
from framewitness.fusion.verdict import judge
from framewitness.lab.data.edits import random_edits
from framewitness.lab.data.manifest import Clip, with_originals
from framewitness.lab.evaluate import metrics
from framewitness.lab.evaluate.analyses import ClipAnalyser, edited
from framewitness.lab.evaluate.fit_ratios import Samples, best_factor, fit_ratios
from framewitness.lab.evaluate.fit_time import fit_time_model
from framewitness.lab.evaluate.joined import splices
from framewitness.lab.train.recipe import withheld_methods
from framewitness.modalities import modalities
from framewitness.models.registry import chosen
from framewitness.pipeline import fingerprint, model_digests, reassess
from framewitness.records import FACE_QUESTION, Analysis, Calibration, Options, Outcome, Person, Skill
from framewitness.storage import sha256_of

FEWEST = 10
"""Real clips, and fakes, that a modality must have been measured on."""
LEAST_AUC = 0.55
"""What the lower end of a modality's 95% interval must exceed. Face size alone reaches that much by accident."""
UNCALIBRATED = Calibration({}, {}, 0.0, 1.0, "", {})


def for_calibration(clips: Sequence[Clip]) -> list[Clip]:
    """Leave out fakes from generators that the networks trained on, if the list marks enough of the withheld ones.

    Users' fakes come from unfamiliar generators, and a calibration on familiar ones would clear them with confidence.
    """
    withheld = withheld_methods()
    unfamiliar = [clip for clip in clips if not clip.fake or clip.method in withheld]
    return unfamiliar if sum(clip.fake for clip in unfamiliar) >= FEWEST else list(clips)


def calibrate(listed: Sequence[Clip], together: tuple[str, ...] = ()) -> list[Calibration]:
    """A calibration for the detectors together, and one for each alone."""
    analyse, clips = ClipAnalyser(Options(models=together), UNCALIBRATED), for_calibration(listed)
    untouched = _with_faces(clips, analyse.all(clips))
    clips = [clip for clip, _ in untouched]
    if min(sum(clip.fake == label for clip in clips) for label in (False, True)) < FEWEST:
        raise FramewitnessError(
            f"Calibration needs at least {FEWEST} real and {FEWEST} fake clips with a usable face.",
            ErrorCode.INVALID_DATA,
        )
    labelled = list(untouched)
    for edits in zip(*(random_edits(_own_numbers(clip)) for clip in clips), strict=True):
        labelled += _with_faces(clips, analyse.all(clips, list(map(edited, clips, edits))))

    alone = [(record.name,) for record in chosen(together)]
    choices = [together, *alone] if len(alone) > 1 else [together]
    calibrations = [_calibration(labelled, len(clips), models) for models in choices]
    analyse = replace(analyse, calibration=calibrations[0])
    # Finding a fake's edges is the same task for any generator, so familiar ones serve here too.
    pairs = with_originals(listed)
    wholes = dict(_with_faces(fakes := [fake for _, fake in pairs], analyse.all(fakes)))
    pairs = [(real, fake) for real, fake in pairs if fake in wholes and judge(wholes[fake]).outcome == Outcome.SIGNS]
    time_model = fit_time_model(
        calibrations[0],
        [analysis for clip, analysis in labelled if not clip.fake],
        [analysis for clip, analysis in labelled if clip.fake],
        splices(pairs, (_own_numbers(fake).random() for _, fake in pairs), analyse),
    )
    return [replace(each, time_model=time_model) for each in calibrations]


def _own_numbers(clip: Clip) -> np.random.Generator:
    """Seeded by the clip's content, so that its copies do not depend on what else is listed."""
    return np.random.default_rng([int(sha256_of(clip.path), 16), *map(int, clip.region or ())])


def _main_person(analysis: Analysis) -> Person | None:
    people = [person for person in analysis.people if person.evidence["spatial"].measured]
    return max(people, key=lambda person: person.track.sizes.sum(), default=None)


def _with_faces(clips: Sequence[Clip], analyses: Sequence[Analysis | None]) -> list[tuple[Clip, Analysis]]:
    return [(clip, each) for clip, each in zip(clips, analyses, strict=True) if each and _main_person(each)]


def _samples(clips: Sequence[Clip], people: Sequence[Person]) -> Samples:
    names = modalities(question=FACE_QUESTION)
    return Samples(
        np.array([clip.fake for clip in clips], bool),
        {name: np.array([person.evidence_of(name).score for person in people], float) for name in names},
        {name: np.array([np.nanmean(each.conditions[name], dtype=float) for each in people]) for name in IMPAIRMENTS},
        np.array([clip.kind for clip in clips]),
        np.array([clip.identity for clip in clips]),
        np.array([clip.dataset or clip.identity for clip in clips]),
    )


def skill_of(samples: Samples, modality: str) -> tuple[Skill, bool]:
    """How well the modality alone tells the samples apart, and whether that earns it any weight."""
    samples = samples.measured([modality])
    real, fake, scores = int((~samples.fake).sum()), int(samples.fake.sum()), samples.scores[modality]
    if min(real, fake) < FEWEST:
        return Skill(None, real, fake), False
    lowest, _ = metrics.auc_interval(samples.fake, scores, list(samples.identities))
    return Skill(round(metrics.auc(samples.fake, scores), 3), real, fake), lowest > LEAST_AUC


def _calibration(labelled: Sequence[tuple[Clip, Analysis]], untouched: int, models: tuple[str, ...]) -> Calibration:
    """The first `untouched` of `labelled` are the clips themselves, and the rest are edited copies."""
    clips, options = [clip for clip, _ in labelled], Options(models=models)
    people = [reassess(person, each.times, options) for _, each in labelled if (person := _main_person(each))]
    samples, declared = _samples(clips, people), modalities(question=FACE_QUESTION)
    originals = samples[np.arange(untouched)]
    skill = {name: skill_of(originals, name) for name in declared}
    skilled = [name for name, (_, earned) in skill.items() if earned]
    ratios = fit_ratios(samples, skilled, {name for name in skilled if declared[name].one_sided})
    persons, generators = len(set(samples.identities)), len({clip.method for clip in clips if clip.fake} - {""})
    cap = round(math.log10(persons), 2)
    basis = (
        f"The ratio was calibrated on {(~originals.fake).sum()} real and {originals.fake.sum()} manipulated clips of "
        f"{persons} people{f' and {generators} generators' if generators else ''}, and on edited copies of them. That "
        f"many cannot support a log10 LR beyond ±{cap}, so it is capped there."
    )
    calibration = Calibration(
        ratios.fits, {name: each for name, (each, _) in skill.items()}, cap, 1.0, basis, model_digests(models),
        fingerprint=fingerprint(models), reliability=ratios.reliability, clearing_factor=ratios.clearing_factor,
    )  # fmt: skip
    return replace(calibration, single_frame_factor=_single_frame_factor(calibration, samples, people))


def _single_frame_factor(calibration: Calibration, samples: Samples, people: Sequence[Person]) -> float:
    """How far to discount a ratio that rests on one frame."""
    frames = np.array([scores[np.isfinite(scores)][0] for scores in (vote(person.detectors) for person in people)])
    log10_lrs = contributions(calibration, {"spatial": frames}, samples.impairments, {})["spatial"]
    return round(best_factor(samples.fake, log10_lrs), 2)
