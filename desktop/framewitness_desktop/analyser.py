"""The window's view of its analysis job. The job itself is run by `framewitness.pipeline.jobs`."""

from PySide6.QtCore import QObject, Signal

from framewitness.pipeline.jobs import AnalysisJob, JobRunner
from framewitness.records import Options
from framewitness_desktop.background import MainThread
from framewitness_desktop.session import Session

NICENESS = 16
"""The scheduling priority of analyses, from 0 (normal) to 19 (lowest): playback and the window come first."""


class Analyser(QObject):
    progressed = Signal(int)
    """With the number of frames gone through."""
    running_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.runner = JobRunner(MainThread(self).post, NICENESS)
        self._session = session
        self._job: AnalysisJob | None = None

    @property
    def running(self) -> bool:
        return self._job is not None

    def start(self, options: Options, cache: bool = False) -> None:
        """Analyse the open file, in place of any analysis that is under way."""
        self.cancel()
        if path := self._session.path:
            self._job = AnalysisJob(path, options, self._session.case, cache)
            self._job.changed.connect(self._on_job_change)
            self.runner.submit(self._job)
            self.progressed.emit(0)
            self.running_changed.emit()

    def cancel(self) -> None:
        if self._job:
            self.runner.cancel(self._job)

    def _on_job_change(self) -> None:
        if (job := self._job) is None:
            return
        if job.case is not self._session.case:
            self._session.set_case(job.case)
        self.progressed.emit(job.frames_done)
        if not job.active:
            self._job = None
            self.running_changed.emit()
        if job.error:
            self._session.problem.emit(str(job.error))
