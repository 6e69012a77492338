"""The unpacked copy of a video that came inside a case. It must not outlive the process, however that ends."""

import os
import sys
import tempfile
import uuid
import weakref
from contextlib import suppress
from pathlib import Path

from framewitness.case.lock import hold
from framewitness.errors import FramewitnessError
from framewitness.storage import cache_folder

_UNNAMED_FILES = sys.platform == "linux"
"""Only Linux lets another process open a file that has no name, through /proc."""


class EmbeddedVideo:
    """An empty file at `path`, which worker processes can open too. It goes with the last reference to this object."""

    def __init__(self) -> None:
        self.path = self._unnamed_file() if _UNNAMED_FILES else self._locked_file()

    def _unnamed_file(self) -> Path:
        """No folder lists it, and the kernel frees it even after a kill."""
        file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, file.close)
        return Path(f"/proc/{os.getpid()}/fd/{file.fileno()}")

    def _locked_file(self) -> Path:
        """A named file in the private cache. If a kill leaves it there, it goes when a case is next opened."""
        path = cache_folder("embedded") / uuid.uuid4().hex
        lock = hold(path)
        path.touch(0o600)

        def remove() -> None:
            with suppress(OSError):
                path.unlink()
            lock.release()

        weakref.finalize(self, remove)
        return path


def remove_abandoned_videos() -> None:
    """Delete the named copies that no running process holds."""
    with suppress(OSError):
        for path in cache_folder("embedded").iterdir():
            with suppress(FramewitnessError, OSError):
                hold(path).release()
                path.unlink()
