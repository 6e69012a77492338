"""A picture that can be zoomed down to its own pixels, panned, and drawn on."""

from enum import StrEnum

import cv2
import numpy as np
from PySide6.QtCore import QObject, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QTransform, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from framewitness.present.overlay import shape_strokes
from framewitness.records import Box
from framewitness_desktop.playback.overlay import MARGIN_PIXELS, draw_label, draw_strokes
from framewitness_desktop.widgets import WHEEL_NOTCH, qimage

MIN_ZOOM, MAX_ZOOM = 0.1, 256
"""Relative to a picture that just fits: a tiny picture at its actual size, and a few pixels of a large one."""
_WHEEL_ZOOM_STEP = 1.25
"""The factor for one notch of the wheel: three notches double the size."""
_DRAG_PIXELS = 4
"""A click wanders by up to this much on the screen without being meant as a drag."""
_BLOCKY_FROM_SCALE = 2
"""From this many screen pixels to a picture pixel, pixels are square blocks: smoothing would invent detail."""
_BOX_SHARE = 0.7
"""How much of the viewer's shorter side a box fills when zoomed to, which leaves a face's edges in sight."""


class Tool(StrEnum):
    """What a drag on the picture does. Each value is also the name of the command that selects the tool."""

    PAN = "pan"
    BOX = "box"
    ARROW = "arrow"
    TEXT = "text"
    REGION = "region"
    FACE = "face"


class Zoom(QObject):
    """Viewers that share one show the same part of their pictures."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.factor, self.centre = 1.0, QPointF(0.5, 0.5)

    def set(self, factor: float = 1.0, centre: QPointF | None = None) -> None:
        """`factor` is relative to a picture that just fits; `centre` is in fractions of the picture."""
        self.factor = float(np.clip(factor, MIN_ZOOM, MAX_ZOOM))
        centre, edge = self.centre if centre is None else centre, 0.5 if self.factor <= 1 else 0
        self.centre = QPointF(*(float(np.clip(value, edge, 1 - edge)) for value in (centre.x(), centre.y())))
        self.changed.emit()

    def magnify(self, factor: float) -> None:
        """Zoom in or out by a factor, but never further out than fits."""
        self.set(max(1.0, self.factor * factor))


class Viewer(QWidget):
    drawn = Signal(object, object)
    """The tool, and the two points of the drag in picture pixels."""
    clicked = Signal(float, float)
    """In picture pixels."""
    tool_changed = Signal()

    def __init__(self, zoom: Zoom, name: str) -> None:
        super().__init__()
        self.zoom, self.tool, self.caption = zoom, Tool.PAN, ""
        self.placeholder = ""
        """Shown while there is no picture."""
        self.image: np.ndarray | None = None
        self._scaled_cache: tuple[tuple[QRect, float], QImage] | None = None
        self._press: QPointF | None = None
        self._pointer = QPointF()
        self.setAccessibleName(name)
        self.setMinimumSize(200, 120)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        zoom.changed.connect(self.update)

    def show_image(self, image: np.ndarray | None, caption: str = "") -> None:
        self.image, self.caption, self._scaled_cache = image, caption, None
        self.update()

    def set_tool(self, tool: Tool) -> None:
        self.tool = tool
        self.setCursor(Qt.CursorShape.ArrowCursor if tool == Tool.PAN else Qt.CursorShape.CrossCursor)
        self.tool_changed.emit()

    @property
    def _size(self) -> tuple[int, int]:
        return (16, 9) if self.image is None else (self.image.shape[1], self.image.shape[0])

    def placement(self) -> QTransform:
        """The transform from the picture's pixels to the widget's."""
        (width, height), centre = self._size, self.zoom.centre
        scale = self.zoom.factor * min(self.width() / width, self.height() / height)
        shift = self.width() / 2 - scale * centre.x() * width, self.height() / 2 - scale * centre.y() * height
        return QTransform(scale, 0, 0, scale, *shift)

    def zoom_to_actual_size(self) -> None:
        self.zoom.set(self.zoom.factor / self.placement().m11() / self.devicePixelRatioF())

    def zoom_to_box(self, box: Box) -> None:
        (width, height), (left, top, right, bottom) = self._size, box
        share = self.placement().m11() * (bottom - top) / min(self.width(), self.height())
        centre = QPointF((left + right) / 2 / width, (top + bottom) / 2 / height)
        self.zoom.set(self.zoom.factor * _BOX_SHARE / share, centre)

    def paint_overlay(self, painter: QPainter, placement: QTransform) -> None:
        """Subclasses draw on the picture here."""

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor("#101214"))
            if self.image is None:
                painter.setPen(QColor("#c4cad0"))
                words = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(20, 0, -20, 0), words, self.placeholder)
                return
            placement = self.placement()
            seen = placement.inverted()[0].mapRect(QRectF(self.rect())).intersected(QRectF(0, 0, *self._size))
            if not (part := seen.toAlignedRect()).isEmpty():
                scale = placement.m11() * self.devicePixelRatioF()
                painter.drawImage(placement.mapRect(QRectF(part)), self._scaled(self.image, part, scale))
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            self.paint_overlay(painter, placement)
            if self._press is not None and self.tool not in (Tool.PAN, Tool.TEXT):
                drag = self._press.x(), self._press.y(), self._pointer.x(), self._pointer.y()
                strokes = shape_strokes("arrow" if self.tool == Tool.ARROW else "box", drag, 1)
                draw_strokes(painter, strokes, QTransform())
            if self.caption:
                draw_label(painter, QPointF(MARGIN_PIXELS, MARGIN_PIXELS), self.caption)

    def _scaled(self, image: np.ndarray, part: QRect, scale: float) -> QImage:
        """The visible part of the picture, ready to paint. It is halved in steps, which is quick and does not alias."""
        if self._scaled_cache is None or self._scaled_cache[0] != (part, scale):
            pixels = image[part.top() : part.bottom() + 1, part.left() : part.right() + 1]
            if scale < _BLOCKY_FROM_SCALE:
                width, height = max(1, round(scale * part.width())), max(1, round(scale * part.height()))
                while len(pixels) >= 2 * height and pixels.shape[1] >= 2 * width:
                    pixels = cv2.resize(pixels, (pixels.shape[1] // 2, len(pixels) // 2))
                pixels = cv2.resize(pixels, (width, height))
            self._scaled_cache = (part, scale), qimage(pixels).convertToFormat(QImage.Format.Format_RGB32)
        return self._scaled_cache[1]

    def wheelEvent(self, event: QWheelEvent) -> None:
        before = self._in_picture(event.position())
        self.zoom.magnify(_WHEEL_ZOOM_STEP ** (event.angleDelta().y() / WHEEL_NOTCH))
        self._pan(before - self._in_picture(event.position()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position()
        self._press = event.position() if event.button() == Qt.MouseButton.LeftButton else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.tool == Tool.PAN or self._press is None:
            self._pan(self._in_picture(self._pointer) - self._in_picture(event.position()))
        self._pointer = event.position()
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        press, self._press = self._press, None
        self.update()
        if press is None or self.image is None:
            return
        start, end = self._in_picture(press), self._in_picture(event.position())
        dragged = (press - event.position()).manhattanLength() > _DRAG_PIXELS
        if self.tool == Tool.PAN and not dragged:
            self.clicked.emit(start.x(), start.y())
        elif self.tool == Tool.TEXT or (self.tool != Tool.PAN and dragged):
            points = np.clip([start.x(), start.y(), end.x(), end.y()], 0, self._size * 2)
            self.drawn.emit(self.tool, tuple(points.round(1).tolist()))

    def mouseDoubleClickEvent(self, _: QMouseEvent) -> None:
        self.zoom.set()

    def _in_picture(self, point: QPointF) -> QPointF:
        return self.placement().inverted()[0].map(point)

    def _pan(self, by: QPointF) -> None:
        self.zoom.set(self.zoom.factor, self.zoom.centre + QPointF(by.x() / self._size[0], by.y() / self._size[1]))
