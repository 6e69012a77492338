"""The window with nothing open."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QPushButton, QWidget

from framewitness.storage import data_folder
from framewitness_desktop.preferences import recent_files
from framewitness_desktop.widgets import column, label, row

SAMPLE = Path(str(files("framewitness_resources") / "samples" / "synthetic-portrait.mp4"))
"""A short clip of our own making, for someone who has no video at hand."""
_MAX_LISTED = 5
"""Of autosaves, and of recent files: both lists together must fit on a screen 768 pixels high."""


class Welcome(QWidget):
    browse_requested = Signal()
    open_requested = Signal(object)
    """Carries a path."""
    recovery_requested = Signal(object)
    """Carries the path of a crashed window's autosave."""

    def __init__(self) -> None:
        super().__init__()
        texts = (
            label("Drop a video here", scale=2.2, bold=True),
            label("Or a picture, a saved case, or a folder of videos to triage.", scale=1.1),
            label("Nothing leaves this computer, and the file is never changed.", dim=True),
        )
        for text in texts:
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.open_button = self._button("Open a video or case…", self.browse_requested.emit)
        self.sample_button = self._button("Try a synthetic sample", lambda: self.open_requested.emit(SAMPLE))
        self.file_buttons = column(spacing=2)
        buttons = row(None, self.open_button, self.sample_button, None)
        self.setLayout(column(None, *texts, buttons, row(None, self.file_buttons, None), None, spacing=14))

    def _button(self, text: str, action: Callable[[], object], flat: bool = False) -> QPushButton:
        button = QPushButton(text.replace("&", "&&"), flat=flat)
        button.setMinimumSize(220, 28 if flat else 38)
        button.clicked.connect(lambda: action())
        return button

    def refresh(self) -> None:
        """List the work that can be recovered, and the recent files."""
        while (item := self.file_buttons.takeAt(0)) and (widget := item.widget()):
            widget.deleteLater()
        if any(data_folder("recovery").iterdir()):  # Checked first, because the import is slow.
            from framewitness.case.recovery import orphans

            for path in orphans()[:_MAX_LISTED]:
                when = datetime.fromtimestamp(path.stat().st_mtime)
                text = f"Recover unsaved work from {when:%d %B, %H:%M}"
                self.file_buttons.addWidget(self._button(text, partial(self.recovery_requested.emit, path)))
        if paths := recent_files():
            self.file_buttons.addWidget(label("Recent", dim=True), alignment=Qt.AlignmentFlag.AlignCenter)
        for path in paths[:_MAX_LISTED]:
            self.file_buttons.addWidget(self._button(path.name, partial(self.open_requested.emit, path), flat=True))
