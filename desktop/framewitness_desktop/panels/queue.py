"""A folder of videos being analysed one after another. Any row can be opened meanwhile."""

import hashlib
import math
import os
from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QIcon
from PySide6.QtWidgets import QHeaderView, QProgressBar, QPushButton, QTreeWidget, QTreeWidgetItem, QWidget

from framewitness.batch import Batch, Row, local_runner
from framewitness.isolation import Worker
from framewitness.present.figures import signed
from framewitness.present.wording import TITLES
from framewitness.records import Options
from framewitness.storage import data_folder
from framewitness_desktop.analyser import NICENESS
from framewitness_desktop.background import Background
from framewitness_desktop.widgets import column, make, pixmap, row

_LR_COLUMN = 3
_COLUMN_PIXELS = 280, 80, 160, 80
"""The starting widths of all columns but the last, which takes the rest."""
_THUMBNAIL_SIZE = QSize(56, 32)
"""In pixels: about two lines of text, in the shape of most videos."""


class _Item(QTreeWidgetItem):
    """A line of the table. Its likelihood ratio sorts as a number."""

    row: Row

    def __lt__(self, other: QTreeWidgetItem) -> bool:
        sorted_by = self.treeWidget().sortColumn()
        if sorted_by == _LR_COLUMN and isinstance(other, _Item):
            mine, theirs = (-math.inf if item.row.log10_lr is None else item.row.log10_lr for item in (self, other))
            return mine < theirs
        return self.text(sorted_by).casefold() < other.text(sorted_by).casefold()


class QueuePanel(QWidget):
    open_requested = Signal(object)
    """The path of a row's case or, until it has one, of its video."""
    problem = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.out = data_folder("batches")
        self.table = make(QTreeWidget, rootIsDecorated=False, uniformRowHeights=True, accessibleName="Queue of videos")
        self.table.setHeaderLabels(["File", "Progress", "Outcome", "log10 LR", "Note"])
        self.table.setIconSize(_THUMBNAIL_SIZE)
        self.table.header().setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        for position, width in enumerate(_COLUMN_PIXELS):
            self.table.setColumnWidth(position, width)
        self.table.setSortingEnabled(True)
        self.table.sortByColumn(_LR_COLUMN, Qt.SortOrder.DescendingOrder)
        self.table.itemActivated.connect(lambda item: self.open_requested.emit(item.row.case or item.row.video))
        self.progress = make(QProgressBar, format="%v of %m files", accessibleName="Progress of the queue")
        self.stop_button, reveal = QPushButton("Stop"), QPushButton("Show cases and CSV")
        self.stop_button.clicked.connect(self.stop)
        reveal.clicked.connect(lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(self.out)))
        self.setLayout(column(self.table, row(self.progress, self.stop_button, reveal), margin=4))
        self._items: dict[Path, _Item] = {}
        self._thread, self._worker = Background(self), Worker(NICENESS)

    def start(self, folder: Path) -> None:
        """Analyse a folder. One that was started before goes on where it stopped."""
        self.stop()
        self.table.clear()
        self._items, self._folder = {}, folder
        self.progress.setRange(0, 0)
        self.stop_button.setEnabled(True)
        out = self.out = data_folder("batches") / hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:12]
        worker = self._worker = Worker(NICENESS)

        def rows() -> Iterator[list[Row]]:
            batch = Batch(folder, out, Options())
            yield list(batch.rows.values())
            yield from ([each] for each in batch.run(local_runner(worker)))

        self._thread.start(rows, self._show, self._ended)

    def stop(self) -> None:
        self._thread.cancel()
        self._worker.close()
        self.stop_button.setEnabled(False)

    def _ended(self, problem: str | None) -> None:
        self.stop_button.setEnabled(False)
        self.progress.setMaximum(max(1, len(self._items)))
        if problem:
            self.problem.emit(problem)

    def _show(self, rows: list[Row]) -> None:
        for each in rows:
            item = self._items.get(each.video) or _Item()
            item.row = each
            texts = (
                each.video.relative_to(self._folder).as_posix(),
                "Done" if each.done else f"{each.progress:.0%}" if each.progress else "Waiting",
                TITLES[each.outcome] if each.outcome else "Could not be read" * each.failed,
                "" if each.log10_lr is None else signed(each.log10_lr),
                each.note,
            )
            for position, text in enumerate(texts):
                item.setText(position, text)
            item.setSizeHint(0, QSize(0, _THUMBNAIL_SIZE.height() + 2))
            if each.thumbnail is not None:
                item.setIcon(0, QIcon(pixmap(each.thumbnail)))
            if each.video not in self._items:
                self._items[each.video] = item
                self.table.addTopLevelItem(item)
        self.progress.setMaximum(len(self._items))
        self.progress.setValue(sum(item.row.done for item in self._items.values()))
