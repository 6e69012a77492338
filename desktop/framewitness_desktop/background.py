"""Slow work off the window's thread."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any, TypeVar

from PySide6.QtCore import QEventLoop, QObject, Qt, Signal
from PySide6.QtWidgets import QProgressDialog, QWidget

from framewitness.errors import sentence

Item = TypeVar("Item")


def _yield_to_the_window() -> None:
    if sys.platform == "linux":  # There niceness belongs to a thread, and the decoder's threads inherit it.
        os.nice(1)


class Background(QObject):
    """One thread on which the newest task supersedes the older. Callbacks run on the window's thread."""

    _deliver = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._executor = ThreadPoolExecutor(1, initializer=_yield_to_the_window)
        self._current: object = None
        self._deliver.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def start(
        self,
        work: Callable[[], Iterator[Item]],
        each: Callable[[Item], object] = lambda _: None,
        ended: Callable[[str | None], object] = lambda _: None,
    ) -> None:
        """`each` gets every item, and `ended` gets None or the cause of a failure."""
        token = self._current = object()

        def send(callback: Callable[[Any], object], value: Any) -> None:
            with suppress(RuntimeError):  # The window has gone.
                self._deliver.emit((token, callback, value))

        def run() -> None:
            try:
                for item in work() if token is self._current else ():
                    send(each, item)
                    if token is not self._current:
                        return
            except Exception as error:
                send(ended, sentence(error))
            else:
                send(ended, None)

        self._executor.submit(run)

    def cancel(self) -> None:
        self._current = None

    def wait(self) -> None:
        self._executor.submit(int).result()

    def _call(self, message: tuple[object, Callable[[Any], object], Any]) -> None:
        token, callback, value = message
        if token is self._current:
            callback(value)


class Cancelled(Exception):
    pass


def wait_for(
    parent: QWidget, title: str, work: Callable[[Callable[[int, int], None]], Item], cancellable: bool = False
) -> Item:
    """Run `work` on a thread while the window stays drawn, and return its result. It may report progress."""
    stop, state, loop = threading.Event(), [0, 0], QEventLoop()
    dialog: QProgressDialog | None = None
    patience = time.monotonic() + 0.4

    def progress(done: int, total: int) -> None:
        state[:] = done, total
        if stop.is_set():
            raise Cancelled

    with ThreadPoolExecutor(1) as executor:
        future = executor.submit(work, progress)
        while not wait([future], timeout=0.01).done:
            if dialog is None and time.monotonic() > patience:
                dialog = QProgressDialog(title, "Cancel", 0, 0, parent, autoReset=False)
                dialog.setWindowModality(Qt.WindowModality.WindowModal)
                dialog.canceled.connect(stop.set)
                if not cancellable:
                    dialog.setCancelButton(None)
                dialog.show()
            if dialog and state[1]:
                dialog.setMaximum(state[1])
                dialog.setValue(state[0])
            # Without the dialog in front, a click or a key could start something else in the middle of this.
            flags = QEventLoop.ProcessEventsFlag
            loop.processEvents(flags.AllEvents if dialog and dialog.isVisible() else flags.ExcludeUserInputEvents)
    if dialog:
        dialog.hide()
        dialog.deleteLater()
        parent.window().activateWindow()
    return future.result()
