"""Autosaved copies of open cases, which outlive a crash."""

import uuid
from contextlib import suppress
from pathlib import Path

from framewitness.case.file import SUFFIX, write_case
from framewitness.case.locate import remember
from framewitness.case.lock import hold
from framewitness.case.model import Case
from framewitness.errors import FramewitnessError
from framewitness.storage import data_folder, discard_drafts, replacing_internal


class Autosave:
    """One recovery file, claimed for as long as this process lives."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or data_folder("recovery") / f"{uuid.uuid4().hex}{SUFFIX}"
        self._lock = hold(self.path)

    def write(self, case: Case) -> None:
        """Quick, because it reads no frame and embeds no video."""
        with replacing_internal(self.path) as draft, draft.open("wb") as file:
            discard_drafts(self.path, keep=draft)
            write_case(case, file, dict(case.pictures))
        remember(case)

    def clear(self) -> None:
        self.path.unlink(missing_ok=True)
        discard_drafts(self.path)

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
