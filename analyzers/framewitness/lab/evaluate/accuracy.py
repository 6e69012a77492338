"""Measure the product on labelled clips. A clip that was not assessed counts with a log10 LR of 0."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from framewitness.fusion.verdict import DEFAULTS, judge, only
from framewitness.lab.data.manifest import Clip
from framewitness.lab.evaluate import metrics
from framewitness.modalities import modalities
from framewitness.records import Analysis, Outcome, Settings, Verdict


def _verdicts(analyses: Sequence[Analysis | None], settings: Settings) -> list[Verdict]:
    unreadable = Verdict(Outcome.NOT_ASSESSED, reason="the file cannot be read")
    return [judge(analysis, settings) if analysis else unreadable for analysis in analyses]


def _lrs(verdicts: Sequence[Verdict]) -> np.ndarray:
    return np.array([verdict.log10_lr or 0.0 for verdict in verdicts])


def log10_lrs(analyses: Sequence[Analysis | None], settings: Settings = DEFAULTS) -> np.ndarray:
    return _lrs(_verdicts(analyses, settings))


def _figures(fake: np.ndarray, lrs: np.ndarray) -> dict[str, float | None]:
    if fake.all() or not fake.any():
        return dict.fromkeys(("auc", "eer", "cllr"))
    return {"auc": metrics.auc(fake, lrs), "eer": metrics.equal_error_rate(fake, lrs), "cllr": metrics.cllr(fake, lrs)}


def _group_figures(fake: np.ndarray, verdicts: Sequence[Verdict], rows: np.ndarray) -> dict[str, Any]:
    """A group that holds only fakes, such as a method, is ranked against all the real clips."""
    ranked = rows | ~fake if fake[rows].all() else rows
    outcomes = {}
    for label, chosen in ("real", rows & ~fake), ("fake", rows & fake):
        counts = Counter(verdicts[row].outcome for row in np.flatnonzero(chosen).tolist())
        outcomes[label] = {outcome.value: counts[outcome] for outcome in Outcome}
    sizes = {"real": int((rows & ~fake).sum()), "fake": int((rows & fake).sum())}
    return {**sizes, **_figures(fake[ranked], _lrs(verdicts)[ranked]), "outcomes": outcomes}


def _face_size(analysis: Analysis | None) -> float:
    return max((float(np.median(p.track.sizes)) for p in analysis.people), default=0.0) if analysis else 0.0


def _raw_score(analysis: Analysis | None, modality: str) -> float:
    scores = [subject.evidence_of(modality).score for subject in analysis.subjects()] if analysis else []
    return max((score for score in scores if score is not None), default=np.nan)


def _modality_figures(fake: np.ndarray, analyses: Sequence[Analysis | None], name: str) -> dict[str, Any]:
    raw = np.array([_raw_score(analysis, name) for analysis in analyses])
    measured = np.isfinite(raw)
    return {
        "measured": int(measured.sum()),
        "raw_auc": metrics.auc(fake[measured], raw[measured]) if 0 < fake[measured].sum() < measured.sum() else None,
        "alone": _figures(fake, log10_lrs(analyses, only(name))),
        "without": _figures(fake, log10_lrs(analyses, Settings(off=(name,)))),
    }


def _detector_scores(analyses: Sequence[Analysis | None]) -> dict[str, np.ndarray]:
    """Each detector's own raw score of each clip's most suspect subject, or 0 where it has none."""
    scores: dict[str, np.ndarray] = {}
    for row, analysis in enumerate(analyses):
        for subject in analysis.subjects() if analysis else ():
            for name, result in subject.detectors.items():
                if result.score is not None:
                    column = scores.setdefault(name, np.full(len(analyses), np.nan))
                    column[row] = np.fmax(column[row], result.score)
    return {name: np.nan_to_num(column) for name, column in scores.items()}


def evaluate(clips: Sequence[Clip], analyses: Sequence[Analysis | None]) -> dict[str, Any]:
    """All that `framewitness evaluate --json` prints. An analysis is None where its file could not be read."""
    fake, verdicts = np.array([clip.fake for clip in clips]), _verdicts(analyses, DEFAULTS)
    sizes = np.array([_face_size(analysis) for analysis in analyses])
    overall = _group_figures(fake, verdicts, np.ones(len(clips), bool))
    both = overall["auc"] is not None
    groupings = {
        "dataset": [clip.dataset for clip in clips],
        "method": [clip.method if clip.fake else "" for clip in clips],
        "compression": [clip.compression for clip in clips],
        "face_size": [
            "under 100 px" if size < 100 else "100-160 px" if size < 160 else "over 160 px" for size in sizes
        ],
    }
    sources = [analysis.source if analysis else None for analysis in analyses]
    shortcuts = {
        "face_size": sizes,
        "sharpness": np.array([_sharpness(analysis) for analysis in analyses]),
        "bit_rate": np.array(
            [s.size / (s.frames * s.width * s.height) if s and s.has_pictures else 0 for s in sources]
        ),
    }
    return {
        "clips": len(clips),
        **overall,
        "auc_interval": metrics.auc_interval(fake, _lrs(verdicts), [clip.identity for clip in clips]) if both else None,
        "by": {
            grouping: {
                name: _group_figures(fake, verdicts, np.array(names) == name) for name in sorted(set(names) - {""})
            }
            for grouping, names in groupings.items()
        },
        "modalities": {name: _modality_figures(fake, analyses, name) for name in modalities()},
        "model_auc": {
            name: metrics.auc(fake, scores) if both else None for name, scores in _detector_scores(analyses).items()
        },
        "shortcut_auc": {name: metrics.auc(fake, values) if both else None for name, values in shortcuts.items()},
        "results": [
            {"file": str(c.path), "label": "fake" if c.fake else "real", "outcome": v.outcome, "log10_lr": v.log10_lr}
            for c, v in zip(clips, verdicts, strict=True)
        ],
    }


def _sharpness(analysis: Analysis | None) -> float:
    people = analysis.people if analysis else ()
    return max(
        (person.evidence_of("spectrum").features.get("high_to_low_ratio", 0.0) for person in people), default=0.0
    )
