"""Autosaved copies of open cases, which outlive a crash."""

import uuid
from contextlib import suppress
from pathlib import Path

from framewitness.case.file import SUFFIX, write
from framewitness.case.locate import remember
from framewitness.case.lock import hold
from framewitness.case.model import Case
from framewitness.errors import FramewitnessError
from framewitness.storage import data_folder


class Autosave:
    """One recovery file, claimed for as long as this process lives."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or data_folder("recovery") / f"{uuid.uuid4().hex}{SUFFIX}"
        self._lock = hold(self.path)

    def write(self, case: Case) -> None:
        write(case, self.path, dict(case.pictures))
        if case.video and case.embedded is None:
            remember(case.video, case.analysis.source)

    def clear(self) -> None:
        self.path.unlink(missing_ok=True)

    def release(self) -> None:
        self._lock.release()


def orphans() -> list[Path]:
    """Recovery files that no running window holds, newest first."""
    found = []
    for path in data_folder("recovery").glob(f"*{SUFFIX}"):
        with suppress(FramewitnessError, OSError):
            hold(path).release()
            found.append((path.stat().st_mtime, path))
    return [path for _, path in sorted(found, reverse=True)]
