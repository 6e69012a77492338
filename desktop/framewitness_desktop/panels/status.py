"""The progress of the running analysis, for the status bar."""

from PySide6.QtWidgets import QProgressBar, QPushButton, QWidget

from framewitness_desktop.analyser import Analyser
from framewitness_desktop.session import Session
from framewitness_desktop.widgets import make, row


class AnalysisProgress(QWidget):
    """A bar and a Stop button, seen only while an analysis runs."""

    def __init__(self, session: Session, analyser: Analyser) -> None:
        super().__init__()
        self._session, self._analyser = session, analyser
        self.bar = make(
            QProgressBar, format="Analysing: %p%", maximumWidth=260, accessibleName="Progress of the analysis"
        )
        self.stop_button = QPushButton("Stop")
        for widget in self.bar, self.stop_button:
            widget.setFixedHeight(self.fontMetrics().height() + 4)
        self.setLayout(row(self.bar, self.stop_button))
        self.stop_button.clicked.connect(analyser.cancel)
        analyser.progressed.connect(self._show_progress)
        analyser.running_changed.connect(self._show_or_hide)
        self._show_or_hide()

    def _show_progress(self, frames_done: int) -> None:
        self.bar.setMaximum(len(self._session.times))
        self.bar.setValue(frames_done)

    def _show_or_hide(self) -> None:
        self.setVisible(self._analyser.running)
