"""The main window. It appears at once with only the welcome page, and builds the workbench just after."""

import gc
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtGui import QActionGroup, QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QDockWidget, QFileDialog, QMainWindow, QMessageBox, QStackedWidget

from framewitness import cache
from framewitness.errors import FramewitnessError, sentence
from framewitness_desktop import theme
from framewitness_desktop.dialogs.help import show_guide, show_shortcuts
from framewitness_desktop.dialogs.messages import Button, message_box
from framewitness_desktop.preferences import clear_recent_files, preferences, recent_files
from framewitness_desktop.session import Session
from framewitness_desktop.welcome import Welcome
from framewitness_desktop.widgets import STATUS_MILLISECONDS, make

if TYPE_CHECKING:
    from framewitness_desktop.panels.queue import QueuePanel
    from framewitness_desktop.workbench import Workbench

_LARGEST_START = QSize(1700, 1000)
"""In pixels. A first start fills a laptop's screen, but not a large monitor."""


class MainWindow(QMainWindow):
    """The workbench, its commands and the queue are imported when first needed, because they are slow to load."""

    def __init__(self) -> None:
        super().__init__()
        theme.apply(str(preferences().value("theme", "System")))
        self.session = Session(self)
        self.welcome, self.pages = Welcome(), QStackedWidget()
        self.error_box = message_box(self, QMessageBox.Icon.Warning, "", Button.Ok)
        self.pages.addWidget(self.welcome)
        self.setCentralWidget(self.pages)
        self.setAcceptDrops(True)
        self._add_menus()
        self.welcome.browse_requested.connect(self.browse)
        self.welcome.open_requested.connect(self.open)
        self.welcome.recovery_requested.connect(partial(self.open, recovered=True))
        self.session.opened.connect(self._show_page)
        self.session.problem.connect(self.show_error)
        self.resize(self.screen().availableSize().boundedTo(_LARGEST_START))
        if isinstance(saved := preferences().value("geometry"), QByteArray):
            self.restoreGeometry(saved)
        self._show_page()

    def _add_menus(self) -> None:
        titles = "&File", "&Edit", "&Play", "&Analysis", "&View", "E&xport", "&Help"
        self.menus = {title.replace("&", ""): self.menuBar().addMenu(title) for title in titles}
        file, view, help_menu = self.menus["File"], self.menus["View"], self.menus["Help"]
        file.addAction("&Open…", QKeySequence.StandardKey.Open, self.browse)
        file.addAction("Triage a &folder…", QKeySequence("Ctrl+Shift+O"), self.browse_folder)
        self._recent_menu = file.addMenu("Open &recent")
        self._recent_menu.aboutToShow.connect(self._list_recent_files)
        file.addSeparator()
        for menu in file, view:
            menu.addSeparator().setObjectName("end")  # The workbench's commands go before this.
        file.addAction("Cac&he…", self.show_cache)
        file.addAction("&Quit", QKeySequence("Ctrl+Q"), self.close)
        self.menus["Panels"], themes, group = view.addMenu("Pa&nels"), view.addMenu("&Theme"), QActionGroup(self)
        for name in theme.THEMES:
            action = group.addAction(themes.addAction(name, partial(self.set_theme, name)))
            action.setCheckable(True)
            action.setChecked(name == preferences().value("theme", "System"))
        help_menu.addAction("&Keyboard shortcuts", QKeySequence("F1"), lambda: show_shortcuts(self, self.menus))
        help_menu.addAction("&About, and how to begin", lambda: show_guide(self))

    def _list_recent_files(self) -> None:
        self._recent_menu.clear()
        for path in recent_files():
            self._recent_menu.addAction(str(path).replace("&", "&&"), partial(self.open, path))
        self._recent_menu.addSeparator()
        self._recent_menu.addAction("Clear this list", self._forget_recent_files)

    def _forget_recent_files(self) -> None:
        clear_recent_files()
        self.welcome.refresh()

    @cached_property
    def workbench(self) -> "Workbench":
        from framewitness_desktop.analyser import Analyser
        from framewitness_desktop.commands.actions import Actions
        from framewitness_desktop.workbench import Workbench

        workbench = Workbench(self, self.session, Analyser(self.session), self.menus["Panels"])
        self.commands = Actions(workbench, self.menus)
        self.pages.addWidget(workbench)
        workbench.document.changed.connect(self._update_title)
        gc.freeze()  # Or each full collection walks all the loaded modules, and the window stutters.
        return workbench

    @cached_property
    def queue(self) -> "QueuePanel":
        from framewitness_desktop.panels.queue import QueuePanel

        queue, self._queue_dock = QueuePanel(), make(QDockWidget, "Queue", self, objectName="Queue")
        self._queue_dock.setWidget(queue)
        self.addDockWidget(Qt.DockWidgetArea.TopDockWidgetArea, self._queue_dock)
        self.menus["Panels"].insertAction(self.menus["Panels"].actions()[0], self._queue_dock.toggleViewAction())
        queue.open_requested.connect(self.open)
        queue.problem.connect(self.show_error)
        return queue

    def start(self, path: Path | None = None) -> None:
        """Get ready, once the window is on screen, and open `path` if there is one."""
        self.repaint()
        from framewitness_desktop.dialogs.models import offer_backbones

        self.workbench.analyser.runner.warm_up()
        try:
            offer_backbones(self)
        except (FramewitnessError, OSError) as error:
            self.show_error(sentence(error))
        if path:
            self.open(path)

    def open(self, path: Path, recovered: bool = False) -> None:
        """A case, a video, a picture or a folder. `recovered` says that it is the autosave of a crashed window."""
        from framewitness_desktop.commands.file import open_file

        workbench = self.workbench
        try:
            if path.is_dir():
                self.queue.start(path)
                self._queue_dock.show()
            else:
                open_file(workbench, path, recovered)
        except (FramewitnessError, OSError) as error:
            self.show_error(sentence(error))

    def browse(self) -> None:
        """The dialog hides no file, because a file's content decides whether it opens, not its name."""
        folder = next((str(path.parent) for path in recent_files()), "")
        if name := QFileDialog.getOpenFileName(self, "Open a video, picture or case", folder)[0]:
            self.open(Path(name))

    def browse_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Folder to triage"):
            self.open(Path(name))

    def show_cache(self) -> None:
        box = message_box(self, QMessageBox.Icon.Information, cache.describe(), Button.Close)
        clear = box.addButton("Clear the cache", QMessageBox.ButtonRole.DestructiveRole)
        box.exec()
        if box.clickedButton() == clear:
            cache.clear()

    def show_error(self, text: str) -> None:
        self.error_box.setText(text)
        self.error_box.open()

    def set_theme(self, name: str) -> None:
        preferences().setValue("theme", name)
        theme.apply(name)
        self.workbench.restyle()
        self.commands.load_icons()

    def _show_page(self) -> None:
        if self.session.video or self.session.case:
            self.pages.setCurrentWidget(self.workbench)
        else:
            self.welcome.refresh()
            self.pages.setCurrentWidget(self.welcome)
            self.setWindowTitle("Framewitness")

    def _update_title(self) -> None:
        document, case, video = self.workbench.document, self.session.case, self.session.path
        name = document.path.name if document.path else case.analysis.source.name if case else video and video.name
        self.setWindowTitle(f"{name}{' (unsaved)' * document.unsaved} – Framewitness" if name else "Framewitness")

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        event.setDropAction(Qt.DropAction.CopyAction)  # Never a move, after which the source would delete the file.
        event.accept()
        self.open(paths[0])
        if len(paths) > 1:
            text = "Only the first file was opened. Drop a folder to triage many."
            self.statusBar().showMessage(text, STATUS_MILLISECONDS)

    def closeEvent(self, event: QCloseEvent) -> None:
        if "workbench" in vars(self):
            from framewitness_desktop.commands.file import close_file

            if not close_file(self.workbench):
                event.ignore()
                return
            self.workbench.shut_down()
        if "queue" in vars(self):
            self.queue.stop()
        preferences().setValue("geometry", self.saveGeometry())
        event.accept()
