"""A picture that can be zoomed down to its own pixels, panned, and drawn on."""

import cv2
import numpy as np
from PySide6.QtCore import QObject, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QTransform, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from framewitness_desktop.overlay import draw_label, draw_shape
from framewitness_desktop.widgets import qimage

MOST_ZOOM = 256


class Zoom(QObject):
    """Viewers that share one show the same part of their pictures."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.factor, self.centre = 1.0, QPointF(0.5, 0.5)

    def set(self, factor: float = 1.0, centre: QPointF | None = None) -> None:
        """`factor` is relative to a picture that just fits; `centre` is in fractions of the picture."""
        self.factor = float(np.clip(factor, 0.1, MOST_ZOOM))
        centre, edge = self.centre if centre is None else centre, 0.5 if self.factor <= 1 else 0
        self.centre = QPointF(*(float(np.clip(value, edge, 1 - edge)) for value in (centre.x(), centre.y())))
        self.changed.emit()


class Viewer(QWidget):
    drawn = Signal(str, object)
    """The tool, and the two points of the drag in picture pixels."""
    clicked = Signal(float, float)

    def __init__(self, zoom: Zoom, name: str) -> None:
        super().__init__()
        self.zoom, self.tool, self.caption, self.absent = zoom, "pan", "", ""
        self.image: np.ndarray | None = None
        self._kept: tuple[tuple[QRect, float], QImage] | None = None
        self._press: QPointF | None = None
        self._pointer = QPointF()
        self.setAccessibleName(name)
        self.setMinimumSize(200, 120)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        zoom.changed.connect(self.update)

    def show_image(self, image: np.ndarray | None, caption: str = "") -> None:
        self.image, self.caption, self._kept = image, caption, None
        self.update()

    def use(self, tool: str) -> None:
        self.tool = tool
        self.setCursor(Qt.CursorShape.ArrowCursor if tool == "pan" else Qt.CursorShape.CrossCursor)

    @property
    def _size(self) -> tuple[int, int]:
        return (16, 9) if self.image is None else (self.image.shape[1], self.image.shape[0])

    def placement(self) -> QTransform:
        """From picture pixels to the widget."""
        (width, height), centre = self._size, self.zoom.centre
        scale = self.zoom.factor * min(self.width() / width, self.height() / height)
        shift = self.width() / 2 - scale * centre.x() * width, self.height() / 2 - scale * centre.y() * height
        return QTransform(scale, 0, 0, scale, *shift)

    def actual_size(self) -> None:
        self.zoom.set(self.zoom.factor / self.placement().m11() / self.devicePixelRatioF())

    def overlay(self, painter: QPainter, placement: QTransform) -> None:
        """Subclasses draw on the picture here."""

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor("#101214"))
            if self.image is None:
                painter.setPen(QColor("#c4cad0"))
                words = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(20, 0, -20, 0), words, self.absent)
                return
            placement = self.placement()
            seen = placement.inverted()[0].mapRect(QRectF(self.rect())).intersected(QRectF(0, 0, *self._size))
            if not (part := seen.toAlignedRect()).isEmpty():
                scale = placement.m11() * self.devicePixelRatioF()
                painter.drawImage(placement.mapRect(QRectF(part)), self._scaled(self.image, part, scale))
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            self.overlay(painter, placement)
            if self._press is not None and self.tool not in ("pan", "text"):
                draw_shape(painter, "arrow" if self.tool == "arrow" else "box", self._press, self._pointer)
            if self.caption:
                draw_label(painter, QPointF(6, 6), self.caption)

    def _scaled(self, image: np.ndarray, part: QRect, scale: float) -> QImage:
        """Kept between paints. From twice its size on, pixels stay square blocks: smoothing would invent detail."""
        if self._kept is None or self._kept[0] != (part, scale):
            pixels = image[part.top() : part.bottom() + 1, part.left() : part.right() + 1]
            if scale < 2:
                width, height = max(1, round(scale * part.width())), max(1, round(scale * part.height()))
                while len(pixels) >= 2 * height and pixels.shape[1] >= 2 * width:
                    pixels = cv2.resize(pixels, (pixels.shape[1] // 2, len(pixels) // 2))
                pixels = cv2.resize(pixels, (width, height))
            self._kept = (part, scale), qimage(pixels).convertToFormat(QImage.Format.Format_RGB32)
        return self._kept[1]

    def wheelEvent(self, event: QWheelEvent) -> None:
        before = self._in_picture(event.position())
        self.zoom.set(max(1.0, self.zoom.factor * 1.25 ** (event.angleDelta().y() / 120)))
        self._pan(before - self._in_picture(event.position()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position()
        self._press = event.position() if event.button() == Qt.MouseButton.LeftButton else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.tool == "pan" or self._press is None:
            self._pan(self._in_picture(self._pointer) - self._in_picture(event.position()))
        self._pointer = event.position()
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        press, self._press = self._press, None
        self.update()
        if press is None or self.image is None:
            return
        start, end = self._in_picture(press), self._in_picture(event.position())
        dragged = (press - event.position()).manhattanLength() > 4
        if self.tool == "pan" and not dragged:
            self.clicked.emit(start.x(), start.y())
        elif self.tool == "text" or (self.tool != "pan" and dragged):
            points = np.clip([start.x(), start.y(), end.x(), end.y()], 0, self._size * 2)
            self.drawn.emit(self.tool, tuple(points.round(1).tolist()))

    def mouseDoubleClickEvent(self, _: QMouseEvent) -> None:
        self.zoom.set()

    def _in_picture(self, point: QPointF) -> QPointF:
        return self.placement().inverted()[0].map(point)

    def _pan(self, by: QPointF) -> None:
        self.zoom.set(self.zoom.factor, self.zoom.centre + QPointF(by.x() / self._size[0], by.y() / self._size[1]))
