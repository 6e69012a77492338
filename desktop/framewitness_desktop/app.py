"""Start the window."""

import sys
import traceback
from importlib.resources import files
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from framewitness.errors import FramewitnessError, sentence
from framewitness_desktop.window import MainWindow


def run(path: Path | None = None) -> int:
    """Show the window, with `path` open if there is one, and return the exit status once it is closed."""
    application = QApplication.instance() or QApplication(sys.argv[:1])
    assert isinstance(application, QApplication)
    application.setApplicationName("Framewitness")
    application.setDesktopFileName("framewitness")
    application.setWindowIcon(QIcon(str(files("framewitness_resources") / "icons" / "framewitness.svg")))
    window = MainWindow()

    def show_uncaught(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        """A command that fails raises. Its sentence goes into a message box, and the window stays open."""
        if isinstance(error, KeyboardInterrupt):
            window.close()
            return
        if not isinstance(error, FramewitnessError | OSError):
            traceback.print_exception(kind, error, trace)
        window.session.problem.emit(sentence(error))

    sys.excepthook = show_uncaught
    window.show()
    QTimer.singleShot(0, lambda: window.start(path))
    return application.exec()
