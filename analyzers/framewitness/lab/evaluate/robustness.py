"""What each stream corruption costs the product."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from framewitness.errors import ErrorCode, FramewitnessError
from framewitness.fusion.verdict import SIGNS_AT
from framewitness.lab.data.corrupt import write_corrupted
from framewitness.lab.data.corruptions import LEVELS, PATTERNS, Corruption
from framewitness.lab.data.manifest import Clip
from framewitness.lab.evaluate import metrics
from framewitness.lab.evaluate.accuracy import log10_lrs
from framewitness.lab.evaluate.analyses import analyse, for_each
from framewitness.records import Analysis, Calibration, Options
from framewitness.storage import cache_folder

log = logging.getLogger(__name__)
SEVERITIES = (1, 2, 3)


def robustness(
    clips: Sequence[Clip], clean: Sequence[Analysis | None], options: Options, calibration: Calibration
) -> dict[str, Any]:
    """Each clip meets every corruption at every severity. The two patterns take turns, by clip and by severity."""
    fake = np.array([clip.fake for clip in clips])
    if fake.all() or not fake.any():
        raise FramewitnessError("Measuring corruptions needs both real and fake clips.", ErrorCode.INVALID_DATA)
    positions = {
        clip: n for label in (False, True) for n, clip in enumerate(each for each in clips if each.fake == label)
    }

    def measure(kind: str, severity: int) -> np.ndarray:
        def one(clip: Clip) -> Analysis | None:
            corruption = Corruption(kind, severity, PATTERNS[(positions[clip] + severity) % 2])
            # If the run is killed, the copy stays in a private folder that `cache clear` empties.
            with TemporaryDirectory(dir=cache_folder("corrupted")) as folder:
                try:
                    write_corrupted(clip.path, copy := Path(folder, "copy.mkv"), corruption, positions[clip])
                except FramewitnessError as error:
                    log.warning("%s", error)
                    return None
                return analyse(replace(clip, path=copy), options, calibration)

        lrs = log10_lrs(list(for_each(one, clips)))
        log.info("%s at severity %d: AUC %.3f", kind, severity, metrics.auc(fake, lrs))
        return lrs

    def figures(lrs: np.ndarray) -> dict[str, float]:
        return {"auc": metrics.auc(fake, lrs), "real_accused": int((lrs[~fake] >= SIGNS_AT).sum())}

    before = figures(log10_lrs(clean))
    after = {each: figures(measure(*each)) for each in product(LEVELS, SEVERITIES)}
    table = {}
    for kind in LEVELS:
        rows = [after[kind, severity] for severity in SEVERITIES]
        auc, accused = (float(np.mean([row[key] for row in rows])) for key in before)
        table[kind] = {
            "severities": rows,
            "auc_lost": before["auc"] - auc,
            "further_accused": accused - before["real_accused"],
        }
    return table
