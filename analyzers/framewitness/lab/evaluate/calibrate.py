"""Fit the fusion: one small logistic model with non-negative weights for each subset of the modalities."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
from scipy.optimize import minimize, minimize_scalar

from framewitness.errors import ErrorCode, FramewitnessError
from framewitness.evidence.face.spatial import vote
from framewitness.fusion.calibration import subset_key
from framewitness.fusion.verdict import DEFAULTS, contributions
from framewitness.lab.data.manifest import Clip
from framewitness.lab.evaluate import metrics
from framewitness.lab.train.recipe import withheld_methods
from framewitness.modalities import modalities
from framewitness.models.registry import chosen
from framewitness.pipeline import fingerprint, model_digests, reassess
from framewitness.records import Analysis, Calibration, Fit, Options, Person, Skill

MODALITIES = modalities(question="face")
FEWEST = 10
"""Real clips, and fakes, that a modality must have been measured on."""
RIDGE = 0.01
SHRINK = 0.01
"""Pull of each subset's weights towards the fit on all the modalities."""
UNCALIBRATED = Calibration({}, dict.fromkeys(MODALITIES, Skill(None, 0, 0)), 0.0, 1.0, "", {})


def for_calibration(clips: Sequence[Clip]) -> list[Clip]:
    """Leave out fakes from generators that the networks trained on, if the list marks enough of the withheld ones.

    Users' fakes come from unfamiliar generators, and a calibration on familiar ones would clear them with confidence.
    """
    withheld = withheld_methods()
    unfamiliar = [clip for clip in clips if not clip.fake or clip.method in withheld]
    return unfamiliar if sum(clip.fake for clip in unfamiliar) >= FEWEST else list(clips)


def calibrate(
    clips: Sequence[Clip], analyses: Sequence[Analysis | None], together: tuple[str, ...] = ()
) -> list[Calibration]:
    """A calibration for the detectors together, and one for each alone."""
    alone = [(record.name,) for record in chosen(together)]
    subjects = [
        (clip, analysis, max(people, key=lambda person: person.track.sizes.sum()))
        for clip, analysis in zip(clips, analyses, strict=True)
        if analysis and (people := [person for person in analysis.people if person.evidence["spatial"].measured])
    ]
    used = [clip for clip, *_ in subjects]
    return [
        _calibration(used, [reassess(p, a.times, Options(models=models)) for _, a, p in subjects], models)
        for models in (together, *(alone if len(alone) > 1 else ()))
    ]


def _calibration(clips: list[Clip], people: list[Person], models: tuple[str, ...]) -> Calibration:
    fake, identities = np.array([clip.fake for clip in clips], bool), np.array([clip.identity for clip in clips])
    if min(fake.sum(), (~fake).sum()) < FEWEST:
        raise FramewitnessError(
            f"Calibration needs at least {FEWEST} real and {FEWEST} fake clips with a usable face.",
            ErrorCode.INVALID_DATA,
        )
    scores = {name: np.array([person.evidence[name].score for person in people], float) for name in MODALITIES}
    fits, skill = fit_fusion(fake, scores, identities)
    fits = cautious(fits, fake, scores, identities)
    persons, generators = len(set(identities)), len({clip.method for clip in clips if clip.fake} - {""})
    cap = round(math.log10(persons), 2)
    basis = (
        f"The ratio was calibrated on {(~fake).sum()} real and {fake.sum()} manipulated clips of {persons} people"
        f"{f' and {generators} generators' if generators else ''}. That many cannot support a log10 LR beyond "
        f"±{cap}, so it is capped there."
    )
    calibration = Calibration(fits, skill, cap, 1.0, basis, model_digests(models), fingerprint=fingerprint(models))
    return replace(calibration, single_frame_factor=_single_frame_factor(calibration, fake, people))


def fit_fusion(
    fake: np.ndarray, scores: dict[str, np.ndarray], identities: np.ndarray
) -> tuple[dict[str, Fit], dict[str, Skill]]:
    """Scores are NaN where not measured. A modality joins only if its AUC is above chance with 95% confidence."""
    skill, skilled = {}, []
    for name, values in scores.items():
        rows = np.isfinite(values)
        real, fakes = int((rows & ~fake).sum()), int((rows & fake).sum())
        enough = min(real, fakes) >= FEWEST
        skill[name] = Skill(round(metrics.auc(fake[rows], values[rows]), 3) if enough else None, real, fakes)
        if enough and metrics.auc_interval(fake[rows], values[rows], list(identities[rows]))[0] > 0.5:
            skilled.append(name)
    two_sided = [name for name in skilled if not MODALITIES[name].one_sided]
    spread = {name: float(np.nanstd(scores[name])) for name in skilled}
    middle = {name: float(np.nanmean(scores[name][fake]) + np.nanmean(scores[name][~fake])) / 2 for name in two_sided}
    standard = {name: (scores[name] - middle.get(name, 0)) / spread[name] for name in skilled}
    shared, _ = _logistic(fake, [np.nan_to_num(standard[name]) for name in two_sided], np.zeros(len(two_sided)), 0)

    fits = {"": Fit({}, {})}
    for size in range(1, len(skilled) + 1):
        for subset in combinations(skilled, size):
            base = [name for name in subset if name in two_sided]
            rows = np.isfinite([scores[name] for name in subset]).all(axis=0)
            if len(base) == size:
                prior = np.array([shared[two_sided.index(name)] for name in base])
                weights, bias = _logistic(fake[rows], [standard[name][rows] for name in base], prior, SHRINK)
                shift = bias / weights.sum() if weights.sum() > 1e-6 else 0
                fit = Fit({}, {name: float(middle[name] - shift * spread[name]) for name in base})
            else:
                # One-sided evidence is fitted on top of the rest, so that it can add but never take away.
                fit, extra = fits[subset_key(base)], [name for name in subset if name not in base]
                offset = math.log(10) * sum(fit.parts(scores).values(), 0.0 * fake)[rows]
                columns = [standard[name][rows] for name in extra]
                weights, _ = _logistic(fake[rows], columns, np.zeros(len(extra)), SHRINK, offset)
                fit, base = Fit(fit.weights, {**fit.centres, **dict.fromkeys(extra, 0.0)}), extra
            fitted = {name: float(w / spread[name] / math.log(10)) for name, w in zip(base, weights, strict=True)}
            fits[subset_key(list(subset))] = Fit({**fit.weights, **fitted}, fit.centres)
    del fits[""]
    return fits, skill


def cautious(
    fits: dict[str, Fit], fake: np.ndarray, scores: dict[str, np.ndarray], identities: np.ndarray
) -> dict[str, Fit]:
    """Scaled down to a strength that the widest fit still has in 95% of resamplings of the people."""
    fit = max(fits.values(), key=lambda each: len(each.weights), default=Fit({}, {}))
    lrs = sum(fit.parts(scores).values(), 0.0 * fake)
    known = np.isfinite(lrs)
    factors = metrics.bootstrap(_best_factor, fake[known], lrs[known], list(identities[known]))
    factor = float(np.percentile(factors, 5))
    return {key: Fit({n: factor * w for n, w in each.weights.items()}, each.centres) for key, each in fits.items()}


def _best_factor(fake: np.ndarray, lrs: np.ndarray) -> float:
    """The discount, from 0 to 1, that gives the lowest Cllr."""
    return float(minimize_scalar(lambda factor: metrics.cllr(fake, factor * lrs), bounds=(0, 1)).x)


def _logistic(
    fake: np.ndarray,
    columns: list[np.ndarray],
    prior: np.ndarray,
    pull: float,
    offset: np.ndarray | float | None = None,
) -> tuple[np.ndarray, float]:
    """Class-balanced. With an `offset` there is no bias."""
    if not columns or fake.all() or not fake.any():
        return prior, 0.0
    table = np.column_stack(columns)

    def cost(parameters: np.ndarray) -> float:
        weights = parameters[1:]
        log_odds = table @ weights + (parameters[0] if offset is None else offset)
        penalty = RIDGE * weights @ weights + pull * (weights - prior) @ (weights - prior)
        return metrics.cllr(fake, log_odds / math.log(10)) + penalty

    best = minimize(cost, np.array([0, *prior]), bounds=[(None, None), *[(0, None)] * len(prior)]).x
    return best[1:], float(best[0])


def _single_frame_factor(calibration: Calibration, fake: np.ndarray, people: list[Person]) -> float:
    """How far to discount a ratio that rests on one frame."""
    frames = []
    for person in people:
        scores = vote(person.detectors)
        frames.append(scores[np.isfinite(scores)][0])
    lrs = contributions(calibration, {"spatial": np.array(frames)}, DEFAULTS)["spatial"]
    return round(_best_factor(fake, lrs), 2)
