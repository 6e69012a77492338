"""A case that is open for editing: its file, its lock, what is unsaved, and its autosave. It needs no window."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from filelock import BaseFileLock
from psygnal import Signal

from framewitness.case.archive import is_case
from framewitness.case.autosave import Autosaver
from framewitness.case.file import open_case, save_case
from framewitness.case.locate import open_video
from framewitness.case.lock import hold
from framewitness.case.model import Case
from framewitness.media import Video

WORTH_KEEPING_SECONDS = 60
"""The bare analysis of a shorter video is quick to make again, so it does not count as unsaved work."""


class LoadedFile(NamedTuple):
    """A file that has been read and is ready to be opened. A video has no case yet, and a case may lack its video."""

    path: Path
    case: Case | None
    video: Video | None
    lock: BaseFileLock | None

    def release(self) -> None:
        if self.lock:
            self.lock.release()


def load(path: Path) -> LoadedFile:
    """Read a case, and lock it, or read a video or picture. The content decides which, not the name."""
    if not is_case(path):
        return LoadedFile(path, None, Video(path), None)
    lock = hold(path)
    try:
        case = open_case(path)
        has_pictures = case.video and case.analysis.source.has_pictures
        return LoadedFile(path, case, open_video(case) if has_pictures else None, lock)
    except BaseException:
        lock.release()
        raise


class CaseDocument:
    """Holds one case at a time. Its owner calls `track` after every change, and unsaved work is then autosaved.

    `on_autosave_error` gets a sentence, on the autosave's own thread.
    """

    changed = Signal()
    """`path` or `unsaved` may have changed."""

    def __init__(self, on_autosave_error: Callable[[str], object]) -> None:
        self.case: Case | None = None
        self.path: Path | None = None
        """The case's file. None until a new or recovered case is saved."""
        self.autosaver = Autosaver(on_autosave_error)
        self._on_autosave_error = on_autosave_error
        self._lock: BaseFileLock | None = None
        self._saved_log_length = 0

    @property
    def unsaved(self) -> bool:
        """Whether closing now would lose work."""
        if self.case is None:
            return False
        actions = [entry.action for entry in self.case.log[self._saved_log_length :] if entry.action != "open"]
        quick_to_redo = self.path is None and self.case.analysis.source.duration < WORTH_KEEPING_SECONDS
        return bool(actions) and not (quick_to_redo and actions == ["analyse"])

    def is_at(self, path: Path) -> bool:
        return self.path is not None and self.path.resolve() == path.resolve()

    def suggested_path(self, ending: str) -> Path:
        """A name for something made from this case: beside the case, or else the video, or else in the home folder."""
        case = self.case
        beside = self.path or (case.video if case and case.embedded is None else None)
        name = self.path.stem if self.path else Path(case.analysis.source.name).stem if case else "case"
        return (beside.parent if beside else Path.home()) / f"{name}{ending}"

    def open(self, loaded: LoadedFile, recovered: bool = False) -> None:
        """Take over a loaded file, in place of what was open. A `recovered` autosave stays unsaved work."""
        self.close()
        if recovered:
            loaded.release()
            self.autosaver, replaced = Autosaver(self._on_autosave_error, loaded.path), self.autosaver
            replaced.release()
        elif loaded.case:
            self.path, self._lock, self._saved_log_length = loaded.path, loaded.lock, len(loaded.case.log)
        self.track(loaded.case)

    def track(self, case: Case | None) -> None:
        """Note that the case has changed, or that the open video now has one."""
        self.case = case
        if case and self.unsaved:
            self.autosaver.update(case)
        self.changed.emit()

    def save(
        self, path: Path, overwrite: bool = False, run: Callable[[Callable[[], Path]], Path] = lambda write: write()
    ) -> Path:
        """Save to `path`, and return the file written, which for a signed case is a new version beside it.

        `overwrite` says that the user agreed to replace what is there. `run` may do the writing on another thread;
        edits that are made meanwhile stay unsaved.
        """
        assert self.case is not None
        snapshot = self.case.fork()
        written = run(lambda: save_case(snapshot, path, overwrite=overwrite, lock=self._lock))
        if not self.is_at(written):
            self._take_lock(hold(written))
        self.path, self._saved_log_length = written, len(snapshot.log)
        self.autosaver.discard()
        self.track(self.case)
        return written

    def close(self) -> None:
        """Let go of the case, and give up any unsaved work."""
        self.autosaver.discard()
        self._take_lock(None)
        self.path, self._saved_log_length = None, 0
        self.track(None)

    def release(self) -> None:
        """Let go of every file for good. Unsaved work stays in the autosave, to be recovered."""
        self.autosaver.release()
        self._take_lock(None)

    def _take_lock(self, lock: BaseFileLock | None) -> None:
        if self._lock:
            self._lock.release()
        self._lock = lock
