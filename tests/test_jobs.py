"""Jobs, without a window."""

import queue
import shutil

import psutil
import pytest

from framewitness.case.model import Case
from framewitness.errors import ErrorCode
from framewitness.pipeline.jobs import AnalysisJob, JobRunner, JobState
from framewitness.records import Options


@pytest.fixture(scope="module")
def runner():
    """`runner.until(condition)` is an event loop: it applies the jobs' updates on this thread until that holds."""
    calls = queue.SimpleQueue()
    runner = JobRunner(calls.put)

    def until(condition):
        while not condition():
            calls.get(timeout=120)()

    runner.until = until
    yield runner
    runner.close()


def test_jobs_run_in_turn_and_one_ending_badly_spares_the_rest(runner, faceless_clip, tmp_path):
    (tmp_path / "empty.mp4").touch()
    paths = tmp_path / "empty.mp4", faceless_clip, faceless_clip
    failed, cancelled, done = jobs = [AnalysisJob(path, Options()) for path in paths]
    states = []
    done.changed.connect(lambda: states.append(done.state))
    for job in jobs:
        runner.submit(job)
    assert {job.state for job in jobs} == {JobState.QUEUED}
    runner.cancel(cancelled)
    runner.until(lambda: not done.active)
    assert [job.state for job in jobs] == [JobState.FAILED, JobState.CANCELLED, JobState.DONE]
    assert str(failed.error).endswith("empty.mp4 is empty.") and failed.case is cancelled.case is None
    assert set(states[:-1]) == {JobState.RUNNING} and done.frames_done == 30 and done.case.analysis.complete


def test_a_job_refuses_a_file_that_is_no_longer_its_cases(runner, case, faceless_clip, tmp_path):
    analysis = case.analysis
    runner.submit(job := AnalysisJob(shutil.copy(faceless_clip, tmp_path / "pair.mp4"), Options(), case))
    runner.until(lambda: not job.active)
    assert job.error.code == ErrorCode.WRONG_VIDEO and case.analysis is analysis


@pytest.mark.parametrize("ending", [JobState.CANCELLED, JobState.FAILED])
def test_an_ended_job_leaves_the_last_complete_analysis(runner, case, ending):
    analysis = case.analysis
    runner.submit(job := AnalysisJob(case.video, Options(), case))
    runner.until(lambda: not case.analysis.complete)
    runner.cancel(job) if ending == JobState.CANCELLED else psutil.Process(runner._worker._process.pid).kill()
    runner.until(lambda: not job.active)
    assert job.state == ending and case.analysis is analysis
    assert ending == JobState.CANCELLED or job.error.code == ErrorCode.CRASHED


def test_by_default_a_job_changes_on_the_runners_thread(faceless_clip):
    runner, job, states = JobRunner(), AnalysisJob(faceless_clip, Options()), queue.SimpleQueue()
    job.changed.connect(lambda: states.put(job.state))
    runner.submit(job)
    while states.get(timeout=120) == JobState.RUNNING:
        pass
    runner.close()
    assert job.state == JobState.DONE and isinstance(job.case, Case)
