"""Analyse a list of labelled clips with the product's own pipeline."""

import logging
from collections.abc import Sequence
from pathlib import Path

from framewitness.errors import FramewitnessError
from framewitness.lab.manifest import Clip
from framewitness.pipeline import Run
from framewitness.records import Analysis, Calibration, Options

log = logging.getLogger(__name__)


def analyse_all(
    clips: Sequence[Clip], options: Options, calibration: Calibration | Path | None
) -> list[Analysis | None]:
    """None stands for a file that cannot be read."""
    analyses: list[Analysis | None] = []
    for number, clip in enumerate(clips, 1):
        try:
            analyses.append(Run(clip.path, options, calibration).finish())
        except FramewitnessError as error:
            log.warning("%s", error)
            analyses.append(None)
        if number % 10 == 0 or number == len(clips):
            log.info("analysed %d of %d clips", number, len(clips))
    return analyses
