"""What the panels share: each redraws only while it can be seen."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from framewitness_desktop.session import Session


class Panel(QWidget):
    title = ""
    watches = frozenset({"analysis"})
    """The fields of the case that `refresh` shows."""
    follows_after_ms = 50

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self._stale, self._exposed = session, True, True
        self.setAccessibleName(self.title)
        session.changed.connect(self._on_change)
        session.chose.connect(self.invalidate)
        # The frame itself is drawn first; panels follow a moment later, and no faster than they can be read.
        self._soon = QTimer(self, singleShot=True, interval=self.follows_after_ms)
        self._soon.timeout.connect(self._on_frame)
        session.shown.connect(self._schedule)

    def refresh(self) -> None:
        """Show the case and the chosen person."""

    def follow(self) -> None:
        """Show the frame that is on screen."""

    def invalidate(self) -> None:
        self._stale = True
        self._on_frame()

    def _schedule(self) -> None:
        if not self._soon.isActive():
            self._soon.start()

    def _on_change(self, fields: set[str]) -> None:
        if fields & self.watches or "*" in self.watches:
            self.invalidate()

    def _on_frame(self) -> None:
        if self.isVisible() and self._exposed:
            self.catch_up()

    def expose(self, exposed: bool) -> None:
        """A panel behind another tab still counts as visible to Qt."""
        self._exposed = exposed
        self._on_frame()

    def catch_up(self) -> None:
        if self._stale:
            self._stale = False
            self.refresh()
        self.follow()

    def showEvent(self, _: QShowEvent) -> None:
        self.catch_up()
