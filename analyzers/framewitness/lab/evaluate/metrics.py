"""How good a set of log10 likelihood ratios is."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.stats import rankdata
from sklearn.metrics import roc_auc_score, roc_curve

RESAMPLINGS = 1000
"""Enough to place the ends of a 95% interval to about two decimals."""


def auc(fake: np.ndarray, scores: np.ndarray) -> float:
    """The area under the ROC curve: the chance that a fake outscores a real clip. Ties count half."""
    return float(roc_auc_score(fake, scores))


def _unchecked_auc(fake: np.ndarray, scores: np.ndarray) -> float:
    """The same figure from ranks, for the bootstrap, which scikit-learn's checks would slow thirty times over."""
    fakes = int(fake.sum())
    return float((rankdata(scores)[fake].sum() - fakes * (fakes + 1) / 2) / (fakes * (len(fake) - fakes)))


def cllr(fake: np.ndarray, log10_lrs: np.ndarray, weights: np.ndarray | None = None) -> float:
    """The log-LR cost: 0 is perfect, and 1 is what always saying "cannot tell" costs. Both labels count alike."""
    costs = np.logaddexp2(0, np.where(fake, -log10_lrs, log10_lrs) * np.log2(10))
    weights = np.ones(len(fake)) if weights is None else weights
    return float(sum(costs[rows] @ weights[rows] / weights[rows].sum() for rows in (fake, ~fake)) / 2)


def equal_error_rate(fake: np.ndarray, scores: np.ndarray) -> float:
    """The error rate at the threshold where as large a share of fakes is missed as of real clips is flagged."""
    false_alarms, hits, _ = roc_curve(fake, scores)
    return float(np.interp(0, false_alarms - (1 - hits), false_alarms))


def bootstrap(
    measure: Callable[[np.ndarray, np.ndarray], float], fake: np.ndarray, scores: np.ndarray, identities: Sequence[str]
) -> list[float]:
    """The measure on each resampling of the people, less those that hold only one class."""
    codes, rng = np.unique(identities, return_inverse=True)[1], np.random.default_rng(0)
    people = codes.max() + 1
    draws = (np.bincount(rng.integers(people, size=people), minlength=people) for _ in range(RESAMPLINGS))
    samples = (np.repeat(np.arange(len(codes)), counts[codes]) for counts in draws)
    return [measure(fake[rows], scores[rows]) for rows in samples if 0 < fake[rows].sum() < len(rows)]


def auc_interval(fake: np.ndarray, scores: np.ndarray, identities: Sequence[str]) -> tuple[float, float]:
    """The 95% confidence interval of the AUC. People are resampled, because one person's clips are not independent."""
    low, high = np.percentile(bootstrap(_unchecked_auc, fake, scores, identities), [2.5, 97.5])
    return float(low), float(high)
