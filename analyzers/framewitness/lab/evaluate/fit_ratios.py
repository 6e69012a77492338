"""Fit the likelihood ratios: for each subset of the modalities, one small logistic model for each kind of fake."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold

from framewitness.fusion.calibration import subset_key
from framewitness.fusion.ratios import mixed, terms_of
from framewitness.fusion.verdict import NO_SIGNS_AT
from framewitness.lab.evaluate import metrics
from framewitness.records import Fit, Reliability, Series

FEWEST_OF_A_KIND = 8
"""People. A rarer kind of manipulation gets no fit of its own."""
RIDGE = 0.004
"""The penalty on the squared weights of standardised scores, in bits of Cllr. It keeps a small set from overfitting."""
KIND_PULL = 0.02
"""The same, on how far a kind's fit lies from the fit on all the fakes."""
RATE_RIDGE = 0.002
"""The same, on the rates at which impairments discount the evidence."""
FOLDS = 5
CONFIDENCE = 0.95
"""The share of resamplings of the people in which the ratios' strength must hold. Fewer people give a wider margin."""
MOST_CLEARED = 0.03
"""The share of fakes from unfamiliar sources, edited or not, that may get "no signs found"."""


@dataclass(frozen=True)
class Samples:
    """Labelled scores, with a row for each calibration clip and for each edited copy of one."""

    fake: np.ndarray
    scores: Series
    """By modality. NaN where it was not measured."""
    impairments: Series
    kinds: np.ndarray
    """The kind of each fake, or empty text."""
    identities: np.ndarray
    sources: np.ndarray
    """The data set or web page that each came from, or failing that its person."""

    def __getitem__(self, rows: np.ndarray) -> "Samples":
        scores, impairments = ({key: each[rows] for key, each in of.items()} for of in (self.scores, self.impairments))
        labels = self.kinds[rows], self.identities[rows], self.sources[rows]
        return Samples(self.fake[rows], scores, impairments, *labels)

    def measured(self, modalities: Sequence[str]) -> "Samples":
        return self[np.flatnonzero(np.isfinite([self.scores[name] for name in modalities]).all(axis=0))]

    @property
    def has_both_labels(self) -> bool:
        return bool(self.fake.any() and not self.fake.all())

    @cached_property
    def weights(self) -> np.ndarray:
        """They even out quality between the labels. Published fakes tend to be large, and size must be no evidence."""
        quality = np.column_stack(list(self.impairments.values()))
        model = LogisticRegression(class_weight="balanced").fit(quality, self.fake)
        return np.abs(self.fake - model.predict_proba(quality)[:, 1])

    def cllr(self, log10_lrs: np.ndarray) -> float:
        return metrics.cllr(self.fake, log10_lrs, self.weights)

    def middle(self, modality: str) -> float:
        scores = self.scores[modality]
        return float(scores[self.fake].mean() + scores[~self.fake].mean()) / 2

    def log10_lrs(self, fit: Fit, reliability: dict[str, Reliability]) -> np.ndarray:
        scores = {name: self.scores[name] for name in fit.weights}
        return mixed(terms_of(fit, scores, self.impairments, reliability)).sum(axis=0)


class Ratios(NamedTuple):
    """The fields of a `Calibration` that turn scores into ratios."""

    fits: dict[str, Fit]
    reliability: dict[str, Reliability]
    clearing_factor: float


def fit_reliability(samples: Samples, modality: str) -> Reliability:
    """Fitted together with the modality's own ratio. No rate is negative, so a worse recording never counts more."""
    samples, names = samples.measured([modality]), list(samples.impairments)
    standard = (samples.scores[modality] - samples.middle(modality)) / (samples.scores[modality].std() or 1)

    def reliability(rates: np.ndarray) -> Reliability:
        return Reliability(*(dict(zip(names, half.tolist(), strict=True)) for half in rates.reshape(2, -1)))

    def cost(parameters: np.ndarray) -> float:
        (weight, centre), rates = parameters[:2], parameters[2:]
        log10_lrs = reliability(rates).discounted(weight * (standard - centre), samples.impairments)
        return samples.cllr(log10_lrs) + RIDGE * weight**2 + RATE_RIDGE * rates @ rates

    start = np.array([0.5, 0, *np.zeros(2 * len(names))])
    best = minimize(cost, start, bounds=[(0, None), (None, None), *[(0, None)] * 2 * len(names)])
    return reliability(best.x[2:].round(4))


def fit_subset(samples: Samples, modalities: Sequence[str], reliability: dict[str, Reliability]) -> Fit:
    """All the fakes, and then each kind, against the real clips."""
    samples = samples.measured(modalities) if modalities else samples
    if not (modalities and samples.has_both_labels):
        return Fit(dict.fromkeys(modalities, 0.0), dict.fromkeys(modalities, 0.0))
    middles = np.array([samples.middle(name) for name in modalities])
    spreads = np.array([samples.scores[name].std() or 1 for name in modalities])

    def as_fit(parameters: np.ndarray, kinds: dict[str, Fit] | None = None) -> Fit:
        values = parameters[1:] / spreads, middles + parameters[0] * spreads
        weights, centres = (dict(zip(modalities, each.tolist(), strict=True)) for each in values)
        return Fit(weights, centres, kinds or {})

    def best(chosen: Samples, prior: np.ndarray, pull: float) -> np.ndarray:
        def cost(parameters: np.ndarray) -> float:
            penalty = RIDGE * (parameters[1:] ** 2).sum() + pull * ((parameters - prior) ** 2).sum()
            return chosen.cllr(chosen.log10_lrs(as_fit(parameters), reliability)) + penalty

        return minimize(cost, prior, bounds=[(None, None), *[(0, None)] * len(modalities)]).x

    overall = best(samples, np.array([0, *[0.3] * len(modalities)]), 0)
    kinds = {
        kind: as_fit(best(samples[~samples.fake | (samples.kinds == kind)], overall, KIND_PULL))
        for kind in sorted(set(samples.kinds[samples.fake].tolist()) - {""})
        if len(set(samples.identities[samples.fake & (samples.kinds == kind)])) >= FEWEST_OF_A_KIND
    }
    return as_fit(overall, kinds if len(kinds) > 1 else None)


def with_one_sided(fit: Fit, samples: Samples, modality: str, reliability: dict[str, Reliability]) -> Fit:
    """The fit with a further modality on top, about the centre 0, so that it can add but never take away."""
    samples = samples.measured([*fit.weights, modality])

    def extended(each: Fit, weight: float) -> Fit:
        kinds = {name: extended(kind, weight) for name, kind in each.kinds.items()}
        return Fit({**each.weights, modality: weight}, {**each.centres, modality: 0.0}, kinds)

    def cost(weight: float) -> float:
        return samples.cllr(samples.log10_lrs(extended(fit, weight), reliability)) + RIDGE * weight**2

    return extended(fit, float(minimize_scalar(cost, bounds=(0, 2)).x) if samples.has_both_labels else 0.0)


def held_out_lrs(samples: Samples, modalities: Sequence[str]) -> np.ndarray:
    """Each sample's log10 LR by a fit that saw nothing from its source. NaN where there is no such fit."""
    log10_lrs, folds = np.full(len(samples.fake), np.nan), min(FOLDS, len(set(samples.sources)))
    for fitted, held in GroupKFold(folds).split(samples.fake, groups=samples.sources) if folds > 1 else ():
        if modalities and samples[fitted].measured(modalities).has_both_labels:
            reliability = {name: fit_reliability(samples[fitted], name) for name in modalities}
            fit = fit_subset(samples[fitted], modalities, reliability)
            log10_lrs[held] = samples[held].log10_lrs(fit, reliability)
    return log10_lrs


def best_factor(fake: np.ndarray, log10_lrs: np.ndarray) -> float:
    """The discount, from 0 to 1, that gives these ratios the lowest Cllr."""
    return float(minimize_scalar(lambda factor: metrics.cllr(fake, factor * log10_lrs), bounds=(0, 1)).x)


def _scaled(fit: Fit, factor: float) -> Fit:
    kinds = {kind: _scaled(each, factor) for kind, each in fit.kinds.items()}
    return Fit({name: factor * weight for name, weight in fit.weights.items()}, fit.centres, kinds)


def fit_ratios(samples: Samples, modalities: Sequence[str], one_sided: set[str]) -> Ratios:
    """A fit for each subset of the modalities, scaled down to a strength that safely holds on unseen sources."""
    reliability = {name: fit_reliability(samples, name) for name in modalities}
    held_out = held_out_lrs(samples, [name for name in modalities if name not in one_sided])
    known, factor, clearing_factor = np.isfinite(held_out), 1.0, 1.0
    if samples[known].has_both_labels:
        factors = metrics.bootstrap(best_factor, samples.fake[known], held_out[known], list(samples.identities[known]))
        factor = float(np.quantile(factors, 1 - CONFIDENCE))
        lowest = factor * np.quantile(held_out[known & samples.fake], MOST_CLEARED)
        clearing_factor = round(float(NO_SIGNS_AT / min(lowest, NO_SIGNS_AT)), 2)
    fits = {}
    for subset in (each for size in range(len(modalities)) for each in combinations(modalities, size + 1)):
        fit = fit_subset(samples, [name for name in subset if name not in one_sided], reliability)
        for name in sorted(one_sided.intersection(subset)):
            fit = with_one_sided(fit, samples, name, reliability)
        fits[subset_key(list(subset))] = _scaled(fit, factor)
    return Ratios(fits, reliability, clearing_factor)
