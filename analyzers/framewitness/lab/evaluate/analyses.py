"""Analyse a list of labelled clips with the product's own pipeline."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from framewitness.errors import FramewitnessError
from framewitness.lab.data.manifest import Clip
from framewitness.pipeline.run import Run, usable_cores
from framewitness.records import Analysis, Calibration, Options

log = logging.getLogger(__name__)
Result = TypeVar("Result")


def for_each(work: Callable[[Clip], Result], clips: Iterable[Clip]) -> Iterator[Result]:
    """Work on several clips at once, because a short one cannot keep all the cores busy."""
    with ThreadPoolExecutor(max(2, usable_cores() // 2)) as executor:
        yield from executor.map(work, clips)


def analyse(clip: Clip, options: Options, calibration: Calibration | Path | None) -> Analysis | None:
    """The analysis of a clip's labelled region, or None if the file cannot be read."""
    try:
        return Run(clip.path, replace(options, region=clip.region), calibration).finish()
    except FramewitnessError as error:
        log.warning("%s", error)
        return None


def analyse_all(
    clips: Sequence[Clip], options: Options, calibration: Calibration | Path | None
) -> list[Analysis | None]:
    analyses = []
    for number, analysis in enumerate(for_each(lambda clip: analyse(clip, options, calibration), clips), 1):
        analyses.append(analysis)
        if number % 10 == 0 or number == len(clips):
            log.info("analysed %d of %d clips", number, len(clips))
    return analyses
