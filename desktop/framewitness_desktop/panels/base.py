"""What the panels share: each redraws only while it can be seen."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from framewitness_desktop.session import Session


class Panel(QWidget):
    """A subclass redraws in `refresh` when the case changes, and in `show_frame` when the frame on screen does."""

    title = ""
    watches = frozenset({"analysis"})
    """The fields of the case's state that `refresh` shows, or "*" for all."""
    delay_milliseconds = 50
    """The frame itself is drawn first. A panel follows this much later, and so no faster than it can be read."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self._stale, self._exposed = session, True, True
        self.setAccessibleName(self.title)
        session.changed.connect(self._on_change)
        session.subject_selected.connect(self.invalidate)
        self._delay = QTimer(self, singleShot=True, interval=self.delay_milliseconds)
        self._delay.timeout.connect(self._update_if_seen)
        session.shown.connect(self._schedule)

    def refresh(self) -> None:
        """Show the case and the selected person."""

    def show_frame(self) -> None:
        """Show the frame that is on screen."""

    def invalidate(self) -> None:
        self._stale = True
        self._update_if_seen()

    def _schedule(self) -> None:
        if not self._delay.isActive():
            self._delay.start()

    def _on_change(self, fields: set[str]) -> None:
        if fields & self.watches or "*" in self.watches:
            self.invalidate()

    def _update_if_seen(self) -> None:
        if self.isVisible() and self._exposed:
            self._update()

    def set_exposed(self, exposed: bool) -> None:
        """A panel behind another tab still counts as visible to Qt."""
        self._exposed = exposed
        self._update_if_seen()

    def _update(self) -> None:
        if self._stale:
            self._stale = False
            self.refresh()
        self.show_frame()

    def showEvent(self, _: QShowEvent) -> None:
        self._update()
