"""The window with nothing open."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QPushButton, QWidget

from framewitness.storage import data_folder
from framewitness_desktop.recent import recent
from framewitness_desktop.widgets import column, label, row

SAMPLE = Path(str(files("framewitness_resources") / "samples" / "synthetic-portrait.mp4"))


class Welcome(QWidget):
    browse = Signal()
    chosen = Signal(object)
    recover = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        texts = (
            label("Drop a video here", scale=2.2, bold=True),
            label("Or a picture, a saved case, or a folder of videos to triage.", scale=1.1),
            label("Nothing leaves this computer, and the file is never changed.", dim=True),
        )
        for text in texts:
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.open_button = self._button("Open a video or case…", self.browse.emit)
        self.sample_button = self._button("Try a synthetic sample", lambda: self.chosen.emit(SAMPLE))
        self.shortcuts = column(spacing=2)
        buttons = row(None, self.open_button, self.sample_button, None)
        self.setLayout(column(None, *texts, buttons, row(None, self.shortcuts, None), None, spacing=14))

    def _button(self, text: str, action: Callable[[], object], flat: bool = False) -> QPushButton:
        button = QPushButton(text.replace("&", "&&"), flat=flat)
        button.setMinimumSize(220, 28 if flat else 38)
        button.clicked.connect(lambda: action())
        return button

    def refresh(self) -> None:
        while (item := self.shortcuts.takeAt(0)) and (widget := item.widget()):
            widget.deleteLater()
        if any(data_folder("recovery").iterdir()):
            from framewitness.case.recovery import orphans

            for path in orphans()[:5]:
                when = datetime.fromtimestamp(path.stat().st_mtime)
                text = f"Recover unsaved work from {when:%d %B, %H:%M}"
                self.shortcuts.addWidget(self._button(text, partial(self.recover.emit, path)))
        if paths := recent():
            self.shortcuts.addWidget(label("Recent", dim=True), alignment=Qt.AlignmentFlag.AlignCenter)
        for path in paths[:6]:
            self.shortcuts.addWidget(self._button(path.name, partial(self.chosen.emit, path), flat=True))
