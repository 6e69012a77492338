"""Fit the model over time and people on joined clips."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from framewitness.fusion.verdict import judge
from framewitness.lab.evaluate.joined import LOCATED_OVERLAP, Splice, appearances, overlap, share_accused
from framewitness.records import Analysis, Calibration, Outcome, TimeModel

SWITCH_COSTS = 0.06, 0.12, 0.25, 0.5
"""The values that are tried for the fields of a `TimeModel`, as are the next three."""
EDGES = 0.5, 0.65, 0.8
JUMPS = 0.15, 0.2, 0.25, 0.3, 0.4
WHOLE_OVERLAP = 0.9
"""The share of its frames from which a fake counts as flagged throughout."""
SAME_MERIT = 0.015
"""Settings whose merits differ by less are equally good, and the one that makes the fewest stretches wins."""
PRICES = 0.6, 0.7, 0.8, 0.9, 1.0
"""Under 0.6, one face at the cap would accuse a compilation of as many people as a large calibration has seen."""
COMPANIES = 4, 11, 40, 170
"""Numbers of people in a compilation. The last is ten minutes of short clips."""
MOST_ACCUSED = 0.04
"""The share of real compilations, of any size, that may get "signs of manipulation"."""
FEWEST_SPLICES = 8
FEWEST_REALS = 40
"""With fewer splices, or fewer real clips and copies of them, the defaults are safer than a fit."""


def fit_time_model(
    calibration: Calibration, reals: Sequence[Analysis], fakes: Sequence[Analysis], splices: Sequence[Splice]
) -> TimeModel:
    """The lowest price at which real compilations are seldom accused, and the settings that flag the right frames."""

    def under(model: TimeModel, analysis: Analysis) -> Analysis:
        return analysis.with_calibration(replace(calibration, time_model=model))

    def priced(model: TimeModel) -> TimeModel:
        for price in PRICES if len(reals) >= FEWEST_REALS else ():
            real = appearances(under(replace(model, price=price), each) for each in reals)
            if all(share_accused(real, people, price) <= MOST_ACCUSED for people in COMPANIES):
                return replace(model, price=price)
        return replace(model, price=TimeModel().price)

    start = priced(TimeModel())
    caught = [
        Splice(each, range(len(each.times))) for each in fakes if judge(under(start, each)).outcome == Outcome.SIGNS
    ]
    if min(len(splices), len(caught)) < FEWEST_SPLICES:
        return start

    def merit(model: TimeModel) -> float:
        """The share of splices that are located, plus the share of whole fakes that are flagged as whole."""
        located = [overlap(under(model, each), frames) >= LOCATED_OVERLAP for each, frames in splices]
        covered = [overlap(under(model, each), frames) >= WHOLE_OVERLAP for each, frames in caught]
        return float(np.mean(located) + np.mean(covered))

    merits = {
        model: merit(model) for model in (TimeModel(*each, start.price) for each in product(SWITCH_COSTS, EDGES, JUMPS))
    }
    as_good = [model for model, value in merits.items() if value >= max(merits.values()) - SAME_MERIT]
    return priced(max(as_good, key=lambda model: (model.switch_cost, merits[model])))
