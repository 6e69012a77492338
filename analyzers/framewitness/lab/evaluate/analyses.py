"""Analyse labelled clips, and altered copies of them, with the product's own pipeline.

Analyses are cached, so a long calibration or evaluation goes on where it was cut off.
"""

import hashlib
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, TypeVar

import av

from framewitness.cache import cached_file
from framewitness.case.format import pack_analysis, unpack_analysis
from framewitness.errors import FramewitnessError
from framewitness.lab.data.edits import Edit, write_edited
from framewitness.lab.data.manifest import Clip
from framewitness.pipeline.cache import method_of
from framewitness.pipeline.run import Run, usable_cores
from framewitness.records import Analysis, Calibration, Options
from framewitness.storage import cache_folder, sha256_of

log = logging.getLogger(__name__)
Item = TypeVar("Item")
Result = TypeVar("Result")


def for_each(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Work on several clips at once, because a short one cannot keep all the cores busy."""
    with ThreadPoolExecutor(max(2, usable_cores() // 2)) as executor:
        yield from executor.map(work, items)


class Alteration(NamedTuple):
    """How to make a copy of a clip."""

    description: str
    """It must differ wherever the copy does, because it names the analysis in the cache."""
    write: Callable[[Path], None]
    keeps_region: bool = False
    """The copy shows the whole picture, not only the labelled region."""


def edited(clip: Clip, edit: Edit) -> Alteration:
    return Alteration(repr(edit), lambda out: write_edited(clip, edit, out))


@dataclass(frozen=True)
class ClipAnalyser:
    options: Options
    calibration: Calibration

    def __call__(self, clip: Clip, alteration: Alteration | None = None) -> Analysis | None:
        """The analysis of a clip's labelled region, or None if the file cannot be read."""
        try:
            job = sha256_of(clip.path), clip.region, alteration and alteration.description, method_of(self.options)
            name = hashlib.sha256(repr(job).encode()).hexdigest()[:32]
            path = cached_file("labelled", name, lambda file: file.write(pack_analysis(self._afresh(clip, alteration))))
        except (FramewitnessError, av.FFmpegError) as error:
            log.warning("%s", error)
            return None
        return unpack_analysis(path.read_bytes()).with_calibration(self.calibration)

    def _afresh(self, clip: Clip, alteration: Alteration | None) -> Analysis:
        region = clip.region if alteration is None or alteration.keeps_region else None
        # If the run is killed, a copy stays in a private folder that `cache clear` empties.
        with TemporaryDirectory(dir=cache_folder("copies")) as folder:
            path = Path(folder, "copy.mp4") if alteration else clip.path
            if alteration:
                alteration.write(path)
            return Run(path, replace(self.options, region=region), self.calibration).finish()

    def all(self, clips: Sequence[Clip], alterations: Sequence[Alteration] | None = None) -> list[Analysis | None]:
        """`alterations` has one for each clip."""
        analyses, jobs = [], zip_longest(clips, alterations or ())
        for number, analysis in enumerate(for_each(lambda job: self(*job), jobs), 1):
            analyses.append(analysis)
            if number % 10 == 0 or number == len(clips):
                log.info("analysed %d of %d clips", number, len(clips))
        return analyses
