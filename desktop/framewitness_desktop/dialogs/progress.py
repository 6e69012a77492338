"""Waiting for slow work behind a progress dialog, while the window stays drawn."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

from PySide6.QtCore import QEventLoop, Qt
from PySide6.QtWidgets import QProgressDialog, QWidget

Result = TypeVar("Result")
Progress = Callable[[int, int], None]
"""Takes the amount done and the total, in any one unit."""

SHOW_AFTER_SECONDS = 0.4
"""Quicker work shows no dialog, which would only flash."""
_POLL_SECONDS = 0.01
"""Under one screen refresh, so that the window repaints without a visible lag."""


class Cancelled(Exception):
    """Raised inside the work, by its next report of progress, once the analyst has pressed Cancel."""


def wait_for(parent: QWidget, title: str, work: Callable[[Progress], Result], cancellable: bool = False) -> Result:
    """Run `work` on a thread, and return its result or raise its error."""
    cancelled, loop = threading.Event(), QEventLoop()
    dialog: QProgressDialog | None = None
    show_at, fraction = time.monotonic() + SHOW_AFTER_SECONDS, None

    def report(done: int, total: int) -> None:
        nonlocal fraction
        fraction = done / total if total else None  # A count of bytes would overflow Qt's 32-bit range.
        if cancelled.is_set():
            raise Cancelled

    with ThreadPoolExecutor(1) as executor:
        future = executor.submit(work, report)
        while not wait([future], timeout=_POLL_SECONDS).done:
            if dialog is None and time.monotonic() > show_at:
                dialog = QProgressDialog(title, "Cancel", 0, 0, parent, autoReset=False)
                dialog.setWindowModality(Qt.WindowModality.WindowModal)
                dialog.canceled.connect(cancelled.set)
                if not cancellable:
                    dialog.setCancelButton(None)
                dialog.show()
            if dialog and (shown := fraction) is not None:
                dialog.setMaximum(100)
                dialog.setValue(round(100 * shown))
            # Without the dialog in front, a click or a key could start something else in the middle of this.
            flags = QEventLoop.ProcessEventsFlag
            loop.processEvents(flags.AllEvents if dialog and dialog.isVisible() else flags.ExcludeUserInputEvents)
    if dialog:
        dialog.hide()
        dialog.deleteLater()
        parent.window().activateWindow()
    return future.result()
