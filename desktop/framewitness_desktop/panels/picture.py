"""A square picture in a panel."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from framewitness.present.colours import GREEN
from framewitness.records import Box
from framewitness_desktop.widgets import qimage


class Picture(QWidget):
    def __init__(self, name: str, side: int) -> None:
        """`side` is its preferred size in pixels."""
        super().__init__()
        self.image: np.ndarray | None = None
        self._side = side
        self._outlines: Mapping[str, Box] = {}
        self.setAccessibleName(name)
        self.setMinimumSize(side // 2, side // 2)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)

    def sizeHint(self) -> QSize:
        return QSize(self._side, self._side)

    def show_image(self, image: np.ndarray | None, outlines: Mapping[str, Box] | None = None) -> None:
        """`outlines` are boxes to draw on it, in fractions of its side."""
        self.image, self._outlines = image, outlines or {}
        self.update()

    def paintEvent(self, _: QPaintEvent) -> None:
        side = min(self.width(), self.height())
        area = QRectF((self.width() - side) / 2, (self.height() - side) / 2, side, side)
        with QPainter(self) as painter:
            if self.image is None:
                painter.fillRect(area, self.palette().base())
                painter.setPen(self.palette().placeholderText().color())
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, "No face to show")
                return
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(area, qimage(self.image))
            painter.setPen(QColor(GREEN).lighter(140))
            for left, top, right, bottom in self._outlines.values():
                outline = QRectF(left * side, top * side, (right - left) * side, (bottom - top) * side)
                painter.drawRect(outline.translated(area.topLeft()))
