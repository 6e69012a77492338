"""Analyses as jobs that wait their turn, report progress and can be cancelled. Nothing here needs a window."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from enum import StrEnum
from functools import partial
from pathlib import Path

from psygnal import Signal

from framewitness.case.model import Case
from framewitness.errors import ErrorCode, FramewitnessError, code_of, sentence
from framewitness.isolation import Worker
from framewitness.pipeline import live
from framewitness.records import Analysis, Options

Dispatch = Callable[[Callable[[], object]], object]
"""Runs a function on the thread that owns the jobs' cases, such as a window's event loop."""


class JobState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


class AnalysisJob:
    """One analysis of one file, whose results go into a case as they arrive.

    Given a `case`, the job analyses that case's file again and keeps its notes. Otherwise it makes a case from its
    first result. If it fails or is cancelled, the case returns to its last complete analysis, or, if there never
    was one, keeps what was measured. With `cache`, the stored analysis of a long video is used again.
    """

    changed = Signal()
    """Emitted after `state`, `frames_done` or `case` has changed."""

    def __init__(self, path: Path, options: Options, case: Case | None = None, cache: bool = False) -> None:
        self.path, self.options, self.case, self.cache = path, options, case, cache
        self.state = JobState.QUEUED
        self.frames_done = 0
        self.error: FramewitnessError | None = None
        """Why a failed job failed."""
        self._lock = threading.RLock()

    @property
    def active(self) -> bool:
        """Whether the job is still waiting or running."""
        return self.state in (JobState.QUEUED, JobState.RUNNING)

    def advance(self, update: Analysis | int) -> None:
        """Take the analysis so far, or the number of frames gone through. An ended job ignores late updates."""
        with self._lock:
            if not self.active:
                return
            if isinstance(update, int):
                self.state, self.frames_done = JobState.RUNNING, update
            elif self.case and update.source.sha256 != self.case.analysis.source.sha256:
                message = f"{update.source.name} has changed since this case was made from it."
                self.fail(FramewitnessError(message, ErrorCode.WRONG_VIDEO))
                return
            else:
                self._put_in_case(update)
                self.state, self.frames_done = JobState.DONE if update.complete else JobState.RUNNING, update.reached
            self.changed.emit()

    def fail(self, error: FramewitnessError) -> None:
        self._end(JobState.FAILED, error)

    def mark_cancelled(self) -> None:
        """`JobRunner.cancel` calls this, and also stops the work."""
        self._end(JobState.CANCELLED, None)

    def _put_in_case(self, analysis: Analysis) -> None:
        if self.case is None:
            self.case = Case(analysis, self.path)
        elif analysis.complete:
            self.case.conclude(analysis)
        else:
            self.case.show(analysis)

    def _end(self, state: JobState, error: FramewitnessError | None) -> None:
        with self._lock:
            if self.active:
                self.state, self.error = state, error
                if self.case:
                    self.case.abandon()
                self.changed.emit()


class JobRunner:
    """Runs jobs one at a time, in order, in a worker process, so that a crash in a decoder fails only that job.

    `dispatch` decides on which thread jobs and their cases change; by default it is the runner's own. `niceness`
    lowers the worker's scheduling priority, from 0 (normal) to 19.
    """

    def __init__(self, dispatch: Dispatch = lambda function: function(), niceness: int = 0) -> None:
        self._dispatch, self._worker = dispatch, Worker(niceness)
        self._thread = ThreadPoolExecutor(1, "jobs")
        self._lock = threading.Lock()
        self._jobs: list[AnalysisJob] = []
        self._running: AnalysisJob | None = None

    def warm_up(self) -> None:
        """Start the worker and load its networks, so that the next job's first result comes sooner."""

        def load() -> None:
            with suppress(FramewitnessError):  # The next job meets the same fault, and reports it.
                list(self._worker.stream(live.warm_up))

        self._thread.submit(load)

    def submit(self, job: AnalysisJob) -> None:
        """Queue a job. Connect to its `changed` first, because it may start at once."""
        with self._lock:
            self._jobs = [*(earlier for earlier in self._jobs if earlier.active), job]
        self._thread.submit(self._run, job)

    def cancel(self, job: AnalysisJob) -> None:
        """End a waiting or running job at once. Other jobs go on."""
        if job.active:
            job.mark_cancelled()
            with self._lock:
                if job is self._running:
                    self._worker.stop()

    def close(self) -> None:
        """Cancel every job and end the worker for good."""
        for job in reversed(self._jobs):
            self.cancel(job)
        self._worker.close()

    def _run(self, job: AnalysisJob) -> None:
        with self._lock:
            if not job.active:
                return
            self._running = job
        try:
            self._dispatch(partial(job.advance, 0))
            for update in self._worker.stream(live.follow, job.path, job.options, job.cache):
                if not job.active:
                    break
                self._dispatch(partial(job.advance, update))
        except Exception as error:
            self._dispatch(partial(job.fail, FramewitnessError(sentence(error), code_of(error))))
        finally:
            with self._lock:
                self._running = None
