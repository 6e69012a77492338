"""Keep two windows or commands on this computer from working on one case."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from framewitness.errors import ErrorCode, FramewitnessError
from framewitness.storage import data_folder


def _lock_file(path: Path) -> Path:
    return data_folder("locks") / hashlib.sha256(os.fsencode(path.resolve())).hexdigest()


def hold(path: Path) -> BaseFileLock:
    """Claim a file until the lock is released or this process ends, however it ends."""
    lock = FileLock(_lock_file(path), thread_local=False)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise FramewitnessError(
            f"{path} is open in another window; close it there first.", ErrorCode.CASE_IN_USE
        ) from None
    return lock


@contextmanager
def holding(path: Path, held: BaseFileLock | None = None) -> Iterator[None]:
    """Claim a file for the block, unless `held` is the caller's own claim to that same file."""
    if held is not None and held.is_locked and Path(held.lock_file) == _lock_file(path):
        yield
        return
    lock = hold(path)
    try:
        yield
    finally:
        lock.release()
