"""Run work in a process of its own, so that a crash in a decoder or a model ends only that work."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar

from framewitness.errors import ErrorCode, FramewitnessError, code_of, sentence

Item = TypeVar("Item")


class Crashed(FramewitnessError):
    """The worker's process ended without a word."""


def _die_with_parent() -> None:
    """A killed parent cannot stop its worker, so the worker watches for that itself."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _serve(pipe: Connection, niceness: int) -> None:
    """The worker's main loop. Ctrl+C is left to the parent, which decides what to stop."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    if niceness and hasattr(os, "nice"):
        os.nice(niceness)
    while True:
        try:
            work, arguments = pipe.recv()
            try:
                for item in work(*arguments):
                    pipe.send(("item", item))
            except Exception as error:
                pipe.send(("error", (sentence(error), code_of(error))))
            else:
                pipe.send(("end", None))
        except (EOFError, OSError):
            return


class Worker:
    """Runs one generator function at a time. The process starts when first needed, and again after it has died."""

    def __init__(self, niceness: int = 0) -> None:
        self._niceness = niceness
        self._process: BaseProcess | None = None
        self._closed = False

    def stream(self, work: Callable[..., Iterator[Item]], *arguments: Any) -> Iterator[Item]:
        """The items of `work(*arguments)`. Its error comes back as a `FramewitnessError`, and a crash as `Crashed`."""
        if self._process is None or not self._process.is_alive():
            context = multiprocessing.get_context("spawn")
            self._pipe, far_end = context.Pipe()
            process = context.Process(target=_serve, args=(far_end, self._niceness), daemon=True)
            process.start()
            self._process = process
            far_end.close()
        kind = "item"
        try:
            if self._closed:
                raise EOFError
            self._pipe.send((work, arguments))
            while True:
                kind, value = self._pipe.recv()
                if kind == "error":
                    raise FramewitnessError(*value)
                if kind == "end":
                    return
                yield value
        except (EOFError, OSError):
            message = "The analysis stopped abruptly: a decoder or model crashed, or memory ran out."
            raise Crashed(message, ErrorCode.CRASHED) from None
        finally:
            if kind == "item":  # Left in mid-stream.
                self.stop()

    def stop(self) -> None:
        """End whatever is running. May be called from any thread."""
        if process := self._process:
            process.kill()
            process.join(5)

    def close(self) -> None:
        """Stop for good."""
        self._closed = True
        self.stop()
