"""The model over time and subjects: where the evidence changes level, and what the stretches are worth together.

A detector's errors on one face last as long as the shot does, so more of the same is not more evidence. A stretch is
therefore worth the mean of its rows' log10 LRs, however long it is. Any stretch could be the manipulated one, so the
file is worth the mean of the stretches' ratios, weighted by their time on screen. Looping a clip, or listing one face
as two people, then changes nothing, and a bystander costs only as much as their share of the time.
"""

from itertools import accumulate, pairwise

import numpy as np

from framewitness.series import moving_mean

STEP_SECONDS = 0.12
"""The resolution of a stretch's edges. Finer steps would cost time and show only the lanes' smoothing."""
LEVEL_SECONDS = 1.5
"""The first guesses at a subject's two levels are the lowest and highest means over this long."""
JUMP_SECONDS = 0.15
"""A jump is the difference between the means over this long before and after a row."""
JUMP_REACH_SECONDS = 0.4
"""How far from a stretch's edge its jump is sought. The lanes' smoothing can move an edge that far."""
REFITS = 3
"""Rounds of finding the states and fitting their levels again. The states seldom change after the second."""


def _likeliest_states(gains: np.ndarray, switch_cost: float) -> np.ndarray:
    """Viterbi's path through two states, where `gains` is how much likelier each step is in the upper one."""
    # The path can change state only where the gains change sign, so each run of one sign is taken as one step.
    starts = np.flatnonzero(np.append(True, np.diff(gains > 0)))
    runs = np.add.reduceat(gains, starts).tolist()
    leads = np.fromiter(accumulate(runs, lambda lead, gain: max(-switch_cost, min(lead, switch_cost)) + gain), float)
    # A run whose lead is smaller than a switch costs is in the same state as the run after it.
    decided = np.append(np.flatnonzero(np.abs(leads[:-1]) > switch_cost), len(leads) - 1)
    upper = leads[decided[np.searchsorted(decided, np.arange(len(leads)))]] > 0
    return np.repeat(upper, np.diff(starts, append=len(gains)))


def split_at_changes(log10_lrs: np.ndarray, weights: np.ndarray, row_seconds: float, switch_cost: float) -> np.ndarray:
    """The first row of each stretch, by a hidden Markov model of two Gaussian states whose levels fit this subject.

    Each stretch in the upper state is searched again, so that a short fake is not lost in a mildly suspect shot.
    Each row counts by its weight. `switch_cost` is in seconds times squared log10 LR.
    """
    firsts = np.arange(0, len(log10_lrs), max(1, round(STEP_SECONDS / row_seconds)))
    seconds = row_seconds * np.add.reduceat(weights, firsts)
    steps = row_seconds * np.add.reduceat(log10_lrs * weights, firsts) / seconds
    smooth = moving_mean(steps, row_seconds * firsts, LEVEL_SECONDS)
    low, high = float(smooth.min()), float(smooth.max())
    for _ in range(REFITS):
        upper = _likeliest_states((high - low) * (steps - (low + high) / 2) * seconds, switch_cost)
        if upper.all() or not upper.any():
            return np.zeros(1, int)
        low, high = (float(np.average(steps[state], weights=seconds[state])) for state in (~upper, upper))
    changes, found = np.append(True, upper[1:] != upper[:-1]), []
    for (first, end), is_upper in zip(pairwise([*firsts[changes], len(weights)]), upper[changes], strict=True):
        within = split_at_changes(log10_lrs[first:end], weights[first:end], row_seconds, switch_cost) if is_upper else 0
        found.append(first + np.atleast_1d(within))
    return np.concatenate(found)


def jumps_at(log10_lrs: np.ndarray, firsts: np.ndarray, row_seconds: float) -> np.ndarray:
    """The largest quick change of the log10 LR near each of these rows. A splice jumps, where a fake only drifts."""
    span, reach = (max(1, round(seconds / row_seconds)) for seconds in (JUMP_SECONDS, JUMP_REACH_SECONDS))
    if len(log10_lrs) < 2 * span:
        return np.zeros(len(firsts))
    totals = np.append(0, np.cumsum(log10_lrs))
    near = np.clip(firsts[:, None] + np.arange(-reach, reach + 1), span, len(log10_lrs) - span)
    return np.abs(totals[near + span] - 2 * totals[near] + totals[near - span]).max(axis=1) / span


def pooled(log10_lrs: np.ndarray, seconds: np.ndarray, price: float) -> float:
    """The log10 LR of several stretches together: a mean of their ratios, weighted by their lengths.

    One stretch among others that look unaltered loses `price` for each tenfold fall of its share of the time.
    """
    top = log10_lrs.max()
    return float(top + price * np.log10(np.average(10 ** ((log10_lrs - top) / price), weights=seconds)))


def among_others(log10_lrs: np.ndarray, seconds: np.ndarray, price: float) -> np.ndarray:
    """Each subject's log10 LR once the others are allowed for, as further chances of a false alarm.

    The one who weighs most in `pooled` gets that value. For the rest, nobody counts for more than they do themselves,
    so that nobody is accused by another's evidence. The allowance never raises a ratio, and never makes it negative.
    """
    top = log10_lrs.max()
    terms = seconds / seconds.sum() * 10 ** np.maximum((log10_lrs - top) / price, -300)
    ranked = np.sort(terms)
    smaller = np.searchsorted(ranked, terms)
    support = np.append(0, ranked.cumsum())[smaller] + terms * (len(terms) - smaller)
    return np.minimum(log10_lrs, np.maximum(top + price * np.log10(support), 0))
