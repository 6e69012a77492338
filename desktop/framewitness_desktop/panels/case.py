"""The case's number, examiner and conclusion, and its audit log."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QFormLayout, QLineEdit, QPlainTextEdit

from framewitness.case.state import Details
from framewitness_desktop.panels.base import Panel
from framewitness_desktop.session import Session
from framewitness_desktop.widgets import column, label, make

_TYPING_PAUSE_MILLISECONDS = 4000
"""Typing becomes one edit when it pauses this long or the focus leaves, rather than a log entry for each key."""


class CasePanel(Panel):
    title = "Case"
    watches = frozenset({"*"})

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.number, self.examiner = (
            make(QLineEdit, accessibleName="Case number"),
            make(QLineEdit, accessibleName="Examiner"),
        )
        self.conclusion = make(QPlainTextEdit, tabChangesFocus=True, accessibleName="Conclusion")
        self.conclusion.setPlaceholderText("Your conclusion, for the report's first page")
        self.log = make(QPlainTextEdit, readOnly=True, tabChangesFocus=True, accessibleName="Audit log")
        form = QFormLayout()
        form.addRow("Case number", self.number)
        form.addRow("Examiner", self.examiner)
        self.setLayout(column(form, self.conclusion, label("Audit log", bold=True), self.log, margin=6))
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self.commit)
        self._filling = self._uncommitted = False
        for signal in self.number.textChanged, self.examiner.textChanged, self.conclusion.textChanged:
            signal.connect(self._typed)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self.commit)

    def _typed(self) -> None:
        if not self._filling:
            self._pause.start()
            self._uncommitted = True

    def commit(self) -> None:
        """Put what has been typed into the case."""
        self._pause.stop()
        if self._uncommitted and self.session.case:
            texts = self.number.text(), self.examiner.text(), self.conclusion.toPlainText()
            self.session.case.describe(number=texts[0], examiner=texts[1], conclusion=texts[2])
        self._uncommitted = False

    def refresh(self) -> None:
        case = self.session.case
        details = case.state.details if case else Details()
        self.setEnabled(case is not None)
        self.log.setPlainText("\n".join(f"{e.time[11:19]}  {e.words}" for e in (case.log if case else ())))
        if not self._uncommitted:
            self._filling = True
            for field, text in (self.number, details.number), (self.examiner, details.examiner):
                if field.text() != text:
                    field.setText(text)
            if self.conclusion.toPlainText() != details.conclusion:
                self.conclusion.setPlainText(details.conclusion)
            self._filling = False
