"""Keep two windows from working on one case."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from framewitness.errors import FramewitnessError
from framewitness.storage import data_folder


def hold(path: Path) -> BaseFileLock:
    """Claim a case file until the lock is released or this process ends, however it ends."""
    name = hashlib.sha256(os.fsencode(path.resolve())).hexdigest()
    lock = FileLock(data_folder("locks") / name, thread_local=False)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise FramewitnessError(f"{path} is open in another window; close it there first.") from None
    return lock


@contextmanager
def holding(path: Path) -> Iterator[None]:
    lock = hold(path)
    try:
        yield
    finally:
        lock.release()
