"""The findings: facts that stand beside the verdict, each a click from its moment."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QListWidget

from framewitness.present.wording import finding_line
from framewitness.records import Finding
from framewitness_desktop.session import Session

_MAX_HEIGHT_LINES = 10
"""In lines of text. A longer list scrolls, so that the switches below it stay within reach."""


class FindingsList(QListWidget):
    """As tall as its findings need, and hidden while there are none."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._findings = session, list[Finding]()
        self.setAccessibleName("Findings")
        self.setWordWrap(True)
        self.setAlternatingRowColors(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        for signal in self.itemClicked, self.itemActivated:
            signal.connect(lambda item: session.seek_seconds(self._findings[self.row(item)].start))

    def refresh(self) -> None:
        case = self._session.case
        findings = sorted(case.analysis.findings, key=lambda finding: finding.start) if case else []
        if findings != self._findings:
            self._findings = findings
            self.clear()
            self.addItems([finding_line(finding, case.analysis) for finding in findings] if case else [])
            self._fit_height()
        self.setVisible(bool(findings))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_height()

    def _fit_height(self) -> None:
        """Only the laid-out rows know their height, which depends on where their text wraps."""
        self.doItemsLayout()
        rows = range(min(self.count(), _MAX_HEIGHT_LINES))
        needed = sum(self.visualItemRect(self.item(row)).height() for row in rows) + 2 * self.frameWidth()
        self.setFixedHeight(min(needed, _MAX_HEIGHT_LINES * self.fontMetrics().height()))
