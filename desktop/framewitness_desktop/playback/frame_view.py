"""The evidence's frame, with faces, heat and annotations on it."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QTransform

from framewitness.present.overlay import frame_overlay
from framewitness.records import Person
from framewitness_desktop.playback.heatmaps import Heatmaps
from framewitness_desktop.playback.overlay import draw_heat_legend, draw_overlay
from framewitness_desktop.playback.viewer import Viewer, Zoom
from framewitness_desktop.session import Session
from framewitness_desktop.widgets import qimage

_HEAT_PIXELS = 96
"""The side at which a heat map is coloured before Qt stretches it. The map itself has at most 35 cells a side."""


class FrameView(Viewer):
    """A click on a face selects that person."""

    def __init__(self, session: Session, heatmaps: Heatmaps, zoom: Zoom) -> None:
        super().__init__(zoom, "Video frame")
        self._session, self._heatmaps, self._boxes_shown = session, heatmaps, True
        self._excluded: tuple[int, ...] = ()
        for signal in session.opened, session.shown:
            signal.connect(self._show_frame)
        for signal in session.subject_selected, heatmaps.changed:
            signal.connect(self._repaint)
        session.changed.connect(self._on_case_change)
        self.clicked.connect(self._select_at)

    def show_boxes(self, shown: bool) -> None:
        self._boxes_shown = shown
        self.update()

    def _on_case_change(self, fields: set[str]) -> None:
        """Of the settings, only who is excluded shows on the picture, so a switch costs no repaint."""
        excluded = self._session.case.state.settings.excluded if self._session.case else ()
        if fields != {"settings"} or excluded != self._excluded:
            self._excluded = excluded
            self.update()

    def _repaint(self) -> None:
        self.update()

    def _show_frame(self) -> None:
        lost = self._session.video_is_lost
        self.placeholder = "The video was not found, so only key frames can be shown. Use File > Locate video." * lost
        if self._session.case and not self._session.case.analysis.source.has_pictures:
            self.placeholder = "This file holds only sound."
        self.show_image(self._session.image, "Key frame kept in the case" * lost)

    def _people_on_screen(self) -> list[tuple[Person, int]]:
        """Each with the row of their track."""
        people = self._session.case.analysis.people if self._session.case else ()
        return [(person, row) for person in people if (row := person.track.row(self._session.shown_frame)) is not None]

    def _select_at(self, x: float, y: float) -> None:
        for person, row in self._people_on_screen():
            left, top, right, bottom = person.track.boxes[row]
            if left <= x <= right and top <= y <= bottom:
                self._session.select(person.question, person.id)

    def paint_overlay(self, painter: QPainter, placement: QTransform) -> None:
        case, selected, on_screen = self._session.case, self._session.person, self._people_on_screen()
        if case is None:
            return
        painter.setOpacity(self._heatmaps.opacity)
        for person, _ in on_screen:
            if heat := self._heatmaps.of(person):
                left, top, side = heat.square
                painter.drawImage(placement.mapRect(QRectF(left, top, side, side)), qimage(heat.rgba(_HEAT_PIXELS)))
        painter.setOpacity(1)
        overlay = frame_overlay(
            case.state,
            self._session.shown_frame,
            1 / placement.m11(),
            self._boxes_shown,
            selected.id if selected else None,
        )
        draw_overlay(painter, overlay, placement)
        if on_screen and self._heatmaps.visible:
            draw_heat_legend(painter, self._heatmaps.computing)
