"""Keep a recovery copy of a case up to date in the background, while its owner goes on editing."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from framewitness.case.model import Case
from framewitness.case.recovery import Autosave
from framewitness.errors import sentence

DELAY_SECONDS = 0.2
"""Edits that come within this time share one write. It is also the most work that a crash can lose."""


class Autosaver:
    """Writes one recovery file on a thread of its own. `on_error` gets a sentence, on that thread, if a write fails.

    `path` takes over the recovery file that a crashed process left.
    """

    def __init__(self, on_error: Callable[[str], object], path: Path | None = None) -> None:
        self._on_error, self._file = on_error, Autosave(path)
        self._thread = ThreadPoolExecutor(1, "autosave")
        self._lock, self._hurry = threading.Lock(), threading.Event()
        self._pending: Case | None = None
        self._log_length = 0

    @property
    def path(self) -> Path:
        return self._file.path

    def update(self, case: Case) -> None:
        """Write the case as it is now, shortly. Every edit is logged, so a log that has not grown needs no write."""
        if len(case.log) == self._log_length:
            return
        self._log_length, snapshot = len(case.log), case.fork()
        with self._lock:
            scheduled, self._pending = self._pending is not None, snapshot
        if not scheduled:
            self._thread.submit(self._write_pending)

    def flush(self) -> None:
        """Return once the latest update is on disk."""
        self._hurry.set()
        self._thread.submit(self._hurry.clear).result()

    def discard(self) -> None:
        """Delete the recovery file, because its work was saved or given up. No write under way brings it back."""
        with self._lock:
            self._pending = None
        self.flush()
        self._file.clear()
        self._log_length = 0

    def release(self) -> None:
        """Finish writing and let go of the file, which `recovery.orphans` then offers if it still exists."""
        self.flush()
        self._file.release()

    def _write_pending(self) -> None:
        self._hurry.wait(DELAY_SECONDS)
        with self._lock:
            case, self._pending = self._pending, None
        try:
            if case:
                self._file.write(case)
        except Exception as error:
            self._log_length = 0  # So that the next update tries again.
            self._on_error(f"Autosave failed. {sentence(error)}")
