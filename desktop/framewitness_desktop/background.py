"""Slow work off the window's thread, and the way back to it."""

import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from framewitness.errors import sentence

Item = TypeVar("Item")


class MainThread(QObject):
    """Lets any thread have a function run on the window's thread, the only one that may touch widgets."""

    _posted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._posted.connect(self._run, Qt.ConnectionType.QueuedConnection)

    def post(self, function: Callable[[], object]) -> None:
        with suppress(RuntimeError):  # The window has gone.
            self._posted.emit(function)

    def _run(self, function: Callable[[], object]) -> None:
        function()


def _lower_priority() -> None:
    if sys.platform == "linux":  # There niceness belongs to a thread, and the decoder's threads inherit it.
        os.nice(1)


class Background:
    """One thread on which the newest task supersedes the older. Callbacks run on the window's thread."""

    def __init__(self, parent: QObject) -> None:
        self._executor = ThreadPoolExecutor(1, initializer=_lower_priority)
        self._main_thread = MainThread(parent)
        self._current: object = None

    def start(
        self,
        work: Callable[[], Iterator[Item]],
        on_item: Callable[[Item], object] = lambda _: None,
        on_end: Callable[[str | None], object] = lambda _: None,
    ) -> None:
        """`on_item` gets everything that `work` yields, and `on_end` gets None or the cause of a failure."""
        token = self._current = object()

        def send(callback: Callable[[Any], object], value: Any) -> None:
            self._main_thread.post(lambda: callback(value) if token is self._current else None)

        def run() -> None:
            try:
                for item in work() if token is self._current else ():
                    send(on_item, item)
                    if token is not self._current:
                        return
            except Exception as error:
                send(on_end, sentence(error))
            else:
                send(on_end, None)

        self._executor.submit(run)

    def cancel(self) -> None:
        """The task stops at its next item, and none of its callbacks runs any more."""
        self._current = None

    def wait(self) -> None:
        """Return once the thread is idle."""
        self._executor.submit(lambda: None).result()
