"""An analysis as a stream of results, for a viewer that shows them as they come."""

import time
from collections.abc import Iterator
from pathlib import Path

from framewitness.faces.detect import mtcnn_stage
from framewitness.pipeline.people import load_networks
from framewitness.pipeline.run import Run
from framewitness.records import Analysis, Options

PROGRESS_SECONDS = 0.1
"""The least time between two reports of progress, which is often enough for a bar to move smoothly."""
SNAPSHOT_SECONDS = 0.6
"""The least time between two snapshots, so that the window has drawn one before the next comes."""
SNAPSHOT_SHARE = 0.04
"""Snapshots cost more as the video goes on, so they are spaced to take at most this share of the time."""


def warm_up() -> Iterator[None]:
    """Load the networks before a file is chosen. It is a generator so that an `isolation.Worker` can run it."""
    for name in "PNet", "RNet", "ONet":
        mtcnn_stage(name)
    load_networks()
    yield None


def follow(path: Path, options: Options, cache: bool) -> Iterator[Analysis | int]:
    """Yield the frames gone through, several times a second, and between them the analysis so far."""
    run = Run(path, options, cache=cache)
    yield (first := run.snapshot())
    if first.complete:
        return
    last_report, due = 0.0, time.monotonic() + SNAPSHOT_SECONDS
    for reached in run.steps():
        now = time.monotonic()
        if now >= due:
            yield run.snapshot()
            due = time.monotonic() + max(SNAPSHOT_SECONDS, (time.monotonic() - now) / SNAPSHOT_SHARE)
        elif now - last_report > PROGRESS_SECONDS:
            last_report = now
            yield reached
    yield run.snapshot()
