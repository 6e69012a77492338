"""ROC and calibration plots of an evaluation."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from sklearn.metrics import roc_curve

from framewitness.errors import ErrorCode, FramewitnessError
from framewitness.storage import replacing


def write_curves(results: dict[str, Any], path: Path) -> None:
    if results["auc"] is None:
        raise FramewitnessError("The plots need both real and fake clips.", ErrorCode.INVALID_DATA)
    fake = np.array([clip["label"] == "fake" for clip in results["results"]])
    lrs = np.array([clip["log10_lr"] or 0.0 for clip in results["results"]])
    figure = Figure((9, 4), layout="constrained")
    roc, reliability = figure.subplots(1, 2)
    roc.plot(*roc_curve(fake, lrs)[:2])
    roc.set(title=f"ROC (AUC {results['auc']:.3f})", xlabel="Real clips flagged", ylabel="Fakes flagged")
    weights = np.where(fake, 1 / fake.sum(), 1 / (~fake).sum())
    bins = np.array_split(np.argsort(lrs), min(6, len(lrs)))
    stated = [np.average(1 / (1 + 10 ** -lrs[rows]), weights=weights[rows]) for rows in bins]
    reliability.plot(stated, [np.average(fake[rows], weights=weights[rows]) for rows in bins], "o-")
    reliability.set(title="Calibration, at even odds", xlabel="Stated chance of a fake", ylabel="Share that were fakes")
    for axes in roc, reliability:
        axes.plot([0, 1], [0, 1], ":", color="grey")
    with replacing(path) as draft:
        figure.savefig(draft, format="png", dpi=110)
