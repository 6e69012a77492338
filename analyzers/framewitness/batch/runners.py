"""Where a batch's videos are analysed: in one worker process here, or on a Dask cluster."""

import io
import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from framewitness.case.file import write_case
from framewitness.case.keyframes import capture
from framewitness.case.model import Case
from framewitness.errors import ErrorCode, FramewitnessError, sentence
from framewitness.isolation import Worker
from framewitness.pipeline.run import Run, usable_cores
from framewitness.pipeline.selection import fits
from framewitness.records import Calibration, Options

if TYPE_CHECKING:
    import distributed

CORES_PER_WORKER = 2
"""An analysis keeps about two cores busy: one decodes and tracks, and the other runs the networks."""
SCHEDULER_SECONDS = 10.0
"""How long a scheduler may take to accept a connection or to answer."""
NO_WORKERS_SECONDS = 30.0
"""How long a cluster may be without any worker. One that crashed is restarted well within this."""
_TRANSFER_SECONDS = 300.0
"""How long a finished case, of some hundred megabytes at most, may take to arrive."""
_POLL_SECONDS = 0.3
"""Between reports of progress, and between looks at a cluster."""


class Task(NamedTuple):
    key: str
    """A hash of the video and the settings."""
    video: Path
    sha256: str
    options: Options
    calibrations: dict[str, Calibration]
    """By question."""


Update = tuple[Task, float | bytes | str]
"""A task with the share of it that is done, its case file, or the cause of its failure."""
Runner = Callable[[Sequence[Task]], Iterator[Update]]


def _work(task: Task) -> Iterator[float | bytes]:
    """The case comes back as bytes, so that a worker needs only to read the video."""
    if not all(fits(each, question, task.options.models) for question, each in task.calibrations.items()):
        raise FramewitnessError(
            "The worker has other models than this computer; install the same release on both.",
            ErrorCode.CALIBRATION_MISMATCH,
        )
    run, shown = Run(task.video, task.options, task.calibrations), 0.0
    for reached in run.steps():
        if time.monotonic() - shown > _POLL_SECONDS:
            shown = time.monotonic()
            yield reached / max(len(run), 1)
    case = Case(run.snapshot(), task.video)
    if case.analysis.source.sha256 != task.sha256:
        raise FramewitnessError(
            f"{task.video} changed during the batch, or is another file on the worker.", ErrorCode.WRONG_VIDEO
        )
    write_case(case, file := io.BytesIO(), capture(case))
    yield file.getvalue()


def _result(task: Task) -> float | bytes | str:
    try:
        return list(_work(task))[-1]
    except Exception as error:
        return sentence(error)


def local_runner(worker: Worker | None = None) -> Runner:
    """One file after another in a worker process, so that a crash costs only that file."""

    def run(tasks: Sequence[Task]) -> Iterator[Update]:
        process = worker or Worker()
        try:
            for task in tasks:
                try:
                    yield from ((task, result) for result in process.stream(_work, task))
                except FramewitnessError as error:
                    yield task, str(error)
        finally:
            process.stop()

    return run


def cluster_runner(scheduler: str | None = None, workers: int = 2) -> Runner:
    """On the cluster at `scheduler`, or on `workers` processes here that listen on loopback only."""
    if find_spec("distributed") is None:
        raise FramewitnessError(
            "A cluster needs Dask: install Framewitness with its extra, as `.[cluster]`.", ErrorCode.MISSING_DEPENDENCY
        )

    def run(tasks: Sequence[Task]) -> Iterator[Update]:
        with _quiet_dask(), _connect(scheduler, workers) as client:
            yield from _collect(client, tasks, scheduler or "this computer")

    return run


@contextmanager
def _quiet_dask() -> Iterator[None]:
    """Dask logs a traceback for each failure that is reported here in a sentence."""
    import distributed  # Its import sets the levels of these two loggers.

    with ExitStack() as restore:
        for logger in map(logging.getLogger, (distributed.__name__, distributed.client.__name__)):
            restore.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL)
        yield


def _connect(scheduler: str | None, workers: int) -> "distributed.Client":
    import distributed

    try:
        if scheduler:
            return distributed.Client(scheduler, timeout=SCHEDULER_SECONDS)
        return distributed.Client(
            n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False}, silence_logs=logging.CRITICAL, memory_limit=0,
        )  # fmt: skip
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise FramewitnessError(
            f"Cannot reach a Dask scheduler at {scheduler or 'this computer'}: {error}.",
            ErrorCode.SCHEDULER_UNAVAILABLE,
        ) from error


def _collect(client: "distributed.Client", tasks: Sequence[Task], where: str) -> Iterator[Update]:
    """Each task's result as it arrives. Dask itself would wait for ever for a worker or for a silent scheduler."""

    def stopped(problem: str) -> FramewitnessError:
        return FramewitnessError(
            f"The Dask scheduler at {where} {problem}. The results so far are kept; run the same command to go on.",
            ErrorCode.SCHEDULER_UNAVAILABLE,
        )

    worker_seen = time.monotonic()
    try:
        waiting = {client.submit(_result, task, key=f"framewitness-{task.key}"): task for task in tasks}
        while waiting:
            if client.status != "running":
                raise ConnectionError
            if client.sync(client.scheduler.ncores, callback_timeout=SCHEDULER_SECONDS):
                worker_seen = time.monotonic()
            elif time.monotonic() - worker_seen > NO_WORKERS_SECONDS:
                raise stopped(f"has had no workers for {NO_WORKERS_SECONDS:g} seconds")
            ended = [future for future in waiting if future.done()]
            for future in ended:
                yield waiting.pop(future), _outcome(future)
                future.release()
            time.sleep(0 if ended else _POLL_SECONDS)
    except Exception as error:
        # A lost connection shows as an OSError, a timeout, a cancelled future or a closed client, by its timing.
        if isinstance(error, FramewitnessError):
            raise
        raise stopped("was lost") from error


def _outcome(future: "distributed.Future") -> float | bytes | str:
    import distributed

    if future.status != "error":
        return future.result(timeout=_TRANSFER_SECONDS)
    error = future.exception(timeout=SCHEDULER_SECONDS)
    return (
        "Every worker that tried this file crashed." if isinstance(error, distributed.KilledWorker) else sentence(error)
    )


def default_runner() -> Runner:
    """A cluster on this computer if it has Dask and the cores for two workers or more, and otherwise one process."""
    workers = usable_cores() // CORES_PER_WORKER
    return cluster_runner(workers=workers) if workers > 1 and find_spec("distributed") else local_runner()
