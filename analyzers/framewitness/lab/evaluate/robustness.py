"""What ordinary edits and stream corruptions cost the product."""

import logging
from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from framewitness.errors import ErrorCode, FramewitnessError
from framewitness.fusion.verdict import NO_SIGNS_AT, SIGNS_AT
from framewitness.lab.data.corrupt import write_corrupted
from framewitness.lab.data.corruptions import LEVELS, PATTERNS, Corruption
from framewitness.lab.data.edits import EDITS
from framewitness.lab.data.manifest import Clip
from framewitness.lab.evaluate import metrics
from framewitness.lab.evaluate.accuracy import log10_lrs
from framewitness.lab.evaluate.analyses import Alteration, ClipAnalyser, edited
from framewitness.records import Analysis

log = logging.getLogger(__name__)
SEVERITIES = (1, 2, 3)


def _figures(clips: Sequence[Clip], analyses: Sequence[Analysis | None]) -> dict[str, float]:
    fake, lrs = np.array([clip.fake for clip in clips]), log10_lrs(analyses)
    if fake.all() or not fake.any():
        raise FramewitnessError("Measuring edits or corruptions needs real and fake clips.", ErrorCode.INVALID_DATA)
    return {
        "auc": metrics.auc(fake, lrs),
        "real_accused": int((lrs[~fake] >= SIGNS_AT).sum()),
        "fakes_caught": int((lrs[fake] >= SIGNS_AT).sum()),
        "fakes_cleared": int((lrs[fake] <= NO_SIGNS_AT).sum()),
    }


def under_edits(clips: Sequence[Clip], clean: Sequence[Analysis | None], analyse: ClipAnalyser) -> dict[str, Any]:
    """Each clip meets every one of the ordinary edits."""
    before, table = _figures(clips, clean), {}
    for name, edit in EDITS.items():
        after = _figures(clips, analyse.all(clips, [edited(clip, edit) for clip in clips]))
        table[name] = {**after, "auc_lost": before["auc"] - after["auc"]}
        log.info("%s: AUC %.3f", name, after["auc"])
    return table


def _corrupted(clip: Clip, corruption: Corruption, seed: int) -> Alteration:
    return Alteration(repr((corruption, seed)), lambda out: write_corrupted(clip.path, out, corruption, seed), True)


def under_corruptions(clips: Sequence[Clip], clean: Sequence[Analysis | None], analyse: ClipAnalyser) -> dict[str, Any]:
    """Each clip meets every corruption at every severity. The two patterns take turns, by clip and by severity."""
    before, rows = _figures(clips, clean), {}
    turns = {clip: n for label in (False, True) for n, clip in enumerate(each for each in clips if each.fake == label)}
    for kind, severity in product(LEVELS, SEVERITIES):
        patterns = {clip: PATTERNS[(turn + severity) % 2] for clip, turn in turns.items()}
        copies = [_corrupted(clip, Corruption(kind, severity, patterns[clip]), turns[clip]) for clip in clips]
        rows[kind, severity] = _figures(clips, analyse.all(clips, copies))
        log.info("%s at severity %d: AUC %.3f", kind, severity, rows[kind, severity]["auc"])
    table = {}
    for kind in LEVELS:
        severities = [rows[kind, severity] for severity in SEVERITIES]
        auc, accused = (float(np.mean([row[key] for row in severities])) for key in ("auc", "real_accused"))
        table[kind] = {
            "severities": severities,
            "auc_lost": before["auc"] - auc,
            "further_accused": accused - before["real_accused"],
        }
    return table
