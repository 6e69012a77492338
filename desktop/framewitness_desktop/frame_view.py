"""The evidence's frame, with faces, heat and annotations on it."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QTransform

from framewitness.faces.quality import WORDS
from framewitness.records import FaceQuality, Person
from framewitness_desktop.heatmaps import Heatmaps
from framewitness_desktop.overlay import draw_label, draw_legend, draw_shape
from framewitness_desktop.session import Session
from framewitness_desktop.viewer import Viewer, Zoom
from framewitness_desktop.widgets import qimage


class FrameView(Viewer):
    def __init__(self, session: Session, heatmaps: Heatmaps, zoom: Zoom) -> None:
        super().__init__(zoom, "Video frame")
        self.boxes = True
        self._session, self._heatmaps = session, heatmaps
        for signal in session.opened, session.shown:
            signal.connect(self._refresh)
        for signal in session.chose, heatmaps.changed:
            signal.connect(self._repaint)
        session.changed.connect(self._on_change)
        self._excluded: tuple[int, ...] = ()
        self.clicked.connect(self._choose_at)

    def show_boxes(self, shown: bool) -> None:
        self.boxes = shown
        self.update()

    def _on_change(self, fields: set[str]) -> None:
        excluded = self._session.case.state.settings.excluded if self._session.case else ()
        if fields != {"settings"} or excluded != self._excluded:
            self._excluded = excluded
            self.update()

    def _repaint(self) -> None:
        self.update()

    def _refresh(self) -> None:
        lost = self._session.case is not None and self._session.video is None
        self.absent = "The video was not found, so only key frames can be shown. Use File > Locate video." * lost
        self.show_image(self._session.image, "Key frame kept in the case" * lost)

    def _present(self) -> list[tuple[Person, int]]:
        people = self._session.case.analysis.people if self._session.case else ()
        return [(person, row) for person in people if (row := person.track.row(self._session.shown_frame)) is not None]

    def _choose_at(self, x: float, y: float) -> None:
        for person, row in self._present():
            left, top, right, bottom = person.track.boxes[row]
            if left <= x <= right and top <= y <= bottom:
                self._session.choose(person.id)

    def overlay(self, painter: QPainter, placement: QTransform) -> None:
        case, frame, chosen = self._session.case, self._session.shown_frame, self._session.person
        if case is None:
            return

        def placed(points: tuple[float, ...]) -> tuple[QPointF, QPointF]:
            return placement.map(QPointF(*points[:2])), placement.map(QPointF(*points[2:]))

        if region := case.analysis.options.region:
            painter.setPen(QPen(QColor("white"), 1, Qt.PenStyle.DashLine))
            painter.drawRect(QRectF(*placed(region)))
        present = self._present()
        for person, row in present:
            if heat := self._heatmaps.of(person):
                left, top, side = heat.square
                painter.setOpacity(self._heatmaps.opacity)
                painter.drawImage(placement.mapRect(QRectF(left, top, side, side)), qimage(heat.rgba(96)))
                painter.setOpacity(1)
            box, unfit = QRectF(*placed(tuple(person.track.boxes[row].tolist()))), FaceQuality(person.track.unfit[row])
            if self.boxes and box.intersects(QRectF(self.rect())):
                excluded = person.id in case.state.settings.excluded
                style = Qt.PenStyle.DotLine if unfit or excluded else Qt.PenStyle.SolidLine
                painter.setPen(QPen(QColor("white"), 2.2 if person is chosen else 0.9, style))
                painter.drawRect(box)
                note = ": excluded" if excluded else f": {WORDS[unfit]}" if unfit else ""
                draw_label(painter, box.topLeft(), person.label + note, above=True)
        if present and self._heatmaps.visible:
            draw_legend(painter, self._heatmaps.pending)
        floor = float(self.height() - 6)
        for annotation in case.state.annotations:
            if annotation.first <= frame <= annotation.last and annotation.points:
                start, end = placed(annotation.points)
                draw_shape(painter, annotation.shape, start, end)
                corner = QRectF(start, end).normalized().bottomLeft() if annotation.shape == "box" else start
                if annotation.text:
                    draw_label(painter, corner, annotation.text, annotation.shape == "arrow" and end.y() > start.y())
            elif annotation.first <= frame <= annotation.last:
                floor -= draw_label(painter, QPointF(6, floor), annotation.text, above=True) + 2
