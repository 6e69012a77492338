"""The working view: the picture and the panels around it. Commands act on it, and it knows none of them."""

from collections.abc import Mapping

import cv2
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QMainWindow, QMenu, QSplitter, QWidget

from framewitness.case.document import CaseDocument
from framewitness_desktop.analyser import Analyser
from framewitness_desktop.docks import Docks
from framewitness_desktop.panels.case import CasePanel
from framewitness_desktop.panels.evidence import EvidencePanel
from framewitness_desktop.panels.face import FacePanel
from framewitness_desktop.panels.file import FilePanel
from framewitness_desktop.panels.gallery import GalleryPanel
from framewitness_desktop.panels.notes import NotesPanel
from framewitness_desktop.panels.people import PeoplePanel
from framewitness_desktop.panels.status import AnalysisProgress
from framewitness_desktop.panels.verdict import VerdictPanel
from framewitness_desktop.playback.compare import Compare
from framewitness_desktop.playback.controls import ToolBar, TransportBar
from framewitness_desktop.playback.frame_view import FrameView
from framewitness_desktop.playback.heatmaps import Heatmaps
from framewitness_desktop.playback.player import Player
from framewitness_desktop.playback.viewer import Tool, Zoom
from framewitness_desktop.session import Session
from framewitness_desktop.timeline.widget import Timeline
from framewitness_desktop.widgets import STATUS_MILLISECONDS, column

_CLOSED_AT_FIRST = "spatial", "temporal"
"""Modalities whose charts only repeat their lanes. Their panels wait in View > Panels, so that the tabs fit."""


class Workbench(QMainWindow):
    """Sits inside the main window, its `host`, which lends it the status bar and the menu that lists the panels."""

    panel_added = Signal(QWidget)
    """Carries the panel of a kind of evidence that the open case brought with it."""

    def __init__(self, host: QMainWindow, session: Session, analyser: Analyser, panels_menu: QMenu) -> None:
        super().__init__(host, Qt.WindowType.Widget)
        self.setWindowFlags(Qt.WindowType.Widget)
        cv2.setNumThreads(1)  # Its small jobs here would only wait for cores that the analysis is using.
        self.host, self.session, self.analyser = host, session, analyser
        self.document = CaseDocument(on_autosave_error=session.problem.emit)
        session.changed.connect(lambda _: self.document.track(session.case))

        self.player, self.heatmaps, self.zoom = Player(session), Heatmaps(session), Zoom(self)
        self.view, self.compare = FrameView(session, self.heatmaps, self.zoom), Compare(session, self.zoom)
        pictures = QSplitter(childrenCollapsible=False)
        pictures.addWidget(self.view)
        pictures.addWidget(self.compare)
        pictures.setSizes([10_000, 10_000])  # Only their ratio counts.
        self._centre = column(pictures, spacing=0)
        self._centre.setStretch(0, 1)
        self.setCentralWidget(centre := QWidget())
        centre.setLayout(self._centre)

        self.timeline, self.verdict, self.people = Timeline(session), VerdictPanel(session), PeoplePanel(session)
        self.face, self.gallery, self.file = FacePanel(session), GalleryPanel(session), FilePanel(session)
        self.notes, self.details = NotesPanel(session), CasePanel(session)
        self.evidence = {name: EvidencePanel(session, analyzer) for name, analyzer in session.modalities.items()}
        tabs: list[QWidget] = [*self.evidence.values(), self.gallery, self.notes, self.file, self.details]
        self.docks = Docks(self, panels_menu, [self.face, self.people], tabs, self.verdict, self.timeline)
        self.docks.start_closed([panel for name, panel in self.evidence.items() if name in _CLOSED_AT_FIRST])
        session.modalities_changed.connect(self._match_panels_to_modalities)

        self.progress = AnalysisProgress(session, analyser)
        host.statusBar().addPermanentWidget(self.progress)
        host.statusBar().setMinimumHeight(self.fontMetrics().height() + 10)
        session.opened.connect(self._reset_view)
        self.player.sound_unavailable.connect(lambda: self.announce("This computer has no sound output."))
        self.restyle()

    def add_toolbars(self, actions: Mapping[str, QAction]) -> None:
        """Put the bars above and below the picture, with the buttons of these commands."""
        self.toolbar = ToolBar(actions, self.session, self.heatmaps)
        self._centre.insertWidget(0, self.toolbar)
        self._centre.addWidget(TransportBar(actions, self.session, self.player))

    def announce(self, text: str) -> None:
        self.host.statusBar().showMessage(text, STATUS_MILLISECONDS)

    def commit_typing(self) -> None:
        """Put text that is still being typed into the case, before it is saved, exported or closed."""
        self.details.commit()
        self.notes.commit()

    def restyle(self) -> None:
        """Follow a change of theme."""
        self.setStyleSheet("")  # A style sheet holds on to the palette that it was set under.
        self.setStyleSheet("QMainWindow > QTabBar::tab { padding: 4px 4px; min-width: 0; }")

    def shut_down(self) -> None:
        self.docks.remember_layout()
        self.analyser.runner.close()
        self.heatmaps.close()
        self.document.release()

    def showEvent(self, _: QShowEvent) -> None:
        self.docks.share_out_space()

    def _match_panels_to_modalities(self) -> None:
        for name in self.evidence.keys() - self.session.modalities.keys():
            self.docks.remove_tab(self.evidence.pop(name))
        for name, analyzer in self.session.modalities.items():
            if name not in self.evidence:
                panel = self.evidence[name] = EvidencePanel(self.session, analyzer)
                self.docks.add_tab(panel)
                self.panel_added.emit(panel)

    def _reset_view(self) -> None:
        self.zoom.set()
        self.view.set_tool(Tool.PAN)
        self.view.setFocus()
        self.host.statusBar().clearMessage()
