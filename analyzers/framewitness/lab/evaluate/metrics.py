"""How good a set of log10 likelihood ratios is."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.stats import rankdata
from sklearn.metrics import roc_curve


def auc(fake: np.ndarray, scores: np.ndarray) -> float:
    fakes = int(fake.sum())
    return float((rankdata(scores)[fake].sum() - fakes * (fakes + 1) / 2) / (fakes * (len(fake) - fakes)))


def cllr(fake: np.ndarray, log10_lrs: np.ndarray) -> float:
    """The log-LR cost: 0 is perfect, and 1 is what always saying "cannot tell" costs."""
    bits = log10_lrs * np.log2(10)
    return float((np.logaddexp2(0, -bits[fake]).mean() + np.logaddexp2(0, bits[~fake]).mean()) / 2)


def equal_error_rate(fake: np.ndarray, scores: np.ndarray) -> float:
    false_alarms, hits, _ = roc_curve(fake, scores)
    return float(np.interp(0, false_alarms - (1 - hits), false_alarms))


def bootstrap(
    measure: Callable[[np.ndarray, np.ndarray], float], fake: np.ndarray, scores: np.ndarray, identities: Sequence[str]
) -> list[float]:
    """The measure on each of 1,000 resamplings of the people, less those that hold only one class."""
    codes, rng = np.unique(identities, return_inverse=True)[1], np.random.default_rng(0)
    people = codes.max() + 1
    draws = (np.bincount(rng.integers(people, size=people), minlength=people) for _ in range(1000))
    samples = (np.repeat(np.arange(len(codes)), turns[codes]) for turns in draws)
    return [measure(fake[rows], scores[rows]) for rows in samples if 0 < fake[rows].sum() < len(rows)]


def auc_interval(fake: np.ndarray, scores: np.ndarray, identities: Sequence[str]) -> tuple[float, float]:
    """95%, by bootstrap over people."""
    low, high = np.percentile(bootstrap(auc, fake, scores, identities), [2.5, 97.5])
    return float(low), float(high)
