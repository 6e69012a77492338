"""From scores to likelihood ratios, row by row: a mixture over kinds of manipulation, conditioned on quality."""

from collections.abc import Mapping

import numpy as np

from framewitness.fusion.calibration import subset_key
from framewitness.records import Analysis, Calibration, Fit, Reliability, Series, Settings, Subject

DEFAULTS = Settings()


def has_skill(calibration: Calibration, modality: str) -> bool:
    """Whether the modality told real from fake when it was calibrated, and so has any weight."""
    return modality in calibration.fits


def counted_scores(subject: Subject, settings: Settings) -> dict[str, float]:
    """The scores of the modalities that were measured and are switched on."""
    return {
        name: evidence.score
        for name, evidence in subject.evidence.items()
        if evidence.score is not None and name not in settings.off
    }


def terms_of(fit: Fit, scores: Series, impairments: Series, reliability: Mapping[str, Reliability]) -> np.ndarray:
    """Each of `scores`' terms in the log10 LR of each kind of manipulation, as (kinds, modalities, rows)."""
    kinds = [kind.parts(scores) for kind in fit.kinds.values() or [fit]]
    terms = {name: np.array([parts[name] for parts in kinds]) for name in scores}
    return np.stack([reliability.get(name, Reliability()).discounted(terms[name], impairments) for name in terms], 1)


def mixed(terms: np.ndarray) -> np.ndarray:
    """Each modality's part of the mixture's log10 LR, from its terms in each kind's, as (kinds, modalities, rows).

    The kinds' ratios are averaged, not their logarithms, so that a detector which is blind to one kind cannot cancel
    what another finds. A modality's part is its term in each kind, as far as that kind explains the evidence. What the
    averaging costs is shared out in proportion, so that the parts add up to the mixture.
    """
    by_kind = terms.sum(axis=1)
    relative = 10 ** (by_kind - by_kind.max(axis=0))
    mixture = by_kind.max(axis=0) + np.log10(relative.mean(axis=0))
    return shared_out(((relative / relative.sum(axis=0))[:, None] * terms).sum(axis=0), mixture)


def shared_out(parts: np.ndarray, total: np.ndarray | float) -> np.ndarray:
    """`parts`, along the first axis, moved in proportion to their sizes until they add up to `total`."""
    sizes = np.abs(parts)
    return parts + (total - parts.sum(axis=0)) * sizes / np.maximum(sizes.sum(axis=0), 1e-12)


def contributions(
    calibration: Calibration, scores: Series, conditions: Series, weights: Mapping[str, float]
) -> dict[str, np.ndarray]:
    """Each modality's part of each row's log10 LR, by the fit for exactly the modalities that have a score there.

    `weights` are the analyst's multipliers. A part is 0 where the modality has no score or no skill.
    """
    parts = {name: np.zeros(len(values)) for name, values in scores.items()}
    skilled = [name for name in scores if has_skill(calibration, name)]
    impairments = {name for each in calibration.reliability.values() for name in each.impairments}
    patterns = sum(np.isfinite(scores[name]) << bit for bit, name in enumerate(skilled))
    for pattern in np.unique(patterns).tolist():
        names = [name for bit, name in enumerate(skilled) if pattern >> bit & 1]
        if fit := calibration.fits.get(subset_key(names)):
            rows = patterns == pattern
            here = {name: scores[name][rows].astype(float) for name in names}
            quality = {name: conditions[name][rows] for name in impairments & conditions.keys()}
            terms = terms_of(fit, here, quality, calibration.reliability)
            found = mixed(terms * np.array([[weights.get(name, 1)] for name in names]))
            found *= np.where(found.sum(axis=0) < 0, calibration.clearing_factor, 1)
            for name, values in zip(names, found, strict=True):
                parts[name][rows] = values
    return parts


def frame_contributions(analysis: Analysis, subject: Subject, settings: Settings = DEFAULTS) -> dict[str, np.ndarray]:
    """Each counted modality's part of the log10 LR in each row of a subject. All are NaN where it was not judged.

    A modality without a score for each row stands at its overall score in the rows that the others judge.
    """
    if subject.question not in analysis.calibrations:
        return {}
    scores = counted_scores(subject, settings)
    lanes = {name: lane for name in scores if (lane := subject.evidence[name].series.get("score")) is not None}
    judged = np.isfinite(list(lanes.values())).any(axis=0) if lanes else np.ones(len(analysis.times_of(subject)), bool)
    lanes = {name: lanes.get(name, np.where(judged, score, np.nan)) for name, score in scores.items()}
    parts = contributions(analysis.calibrations[subject.question], lanes, subject.conditions, settings.weights)
    return {name: np.where(judged, values, np.nan) for name, values in parts.items()}


def total_of(analysis: Analysis, subject: Subject, parts: Series) -> np.ndarray:
    """The sum of a subject's `frame_contributions`."""
    return np.sum(list(parts.values()), axis=0) if parts else np.full(len(analysis.times_of(subject)), np.nan)


def frame_lrs(analysis: Analysis, subject: Subject, settings: Settings = DEFAULTS) -> np.ndarray:
    """A log10 LR for each row of a subject, NaN where it was not judged. A stretch's own is the mean of these."""
    return total_of(analysis, subject, frame_contributions(analysis, subject, settings))
