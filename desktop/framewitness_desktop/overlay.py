"""Labels, shapes and the heat legend, drawn over a picture."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from framewitness.media.heat import PALETTE
from framewitness_desktop.widgets import qimage

INK = QColor("#f0e442")
PLATE = QColor(0, 0, 0, 180)
_WRAPPED = Qt.AlignmentFlag.AlignLeft | Qt.TextFlag.TextWordWrap


def draw_label(painter: QPainter, corner: QPointF, text: str, above: bool = False) -> float:
    """Kept inside the widget. Returns its height."""
    room, text = QRectF(painter.window()), text[:300]
    painter.setLayoutDirection(Qt.LayoutDirection.LayoutDirectionAuto)
    plate = painter.boundingRect(QRectF(0, 0, 0.7 * room.width(), 1000), _WRAPPED, text).adjusted(0, 0, 9, 4)
    top = corner.y() - plate.height() if above else corner.y()
    plate.moveTo(
        max(0, min(corner.x(), room.width() - plate.width())), max(0, min(top, room.height() - plate.height()))
    )
    painter.fillRect(plate, PLATE)
    painter.setPen(QColor("white"))
    painter.drawText(plate.adjusted(4, 2, -4, 0), _WRAPPED, text)
    return plate.height()


def draw_shape(painter: QPainter, shape: str, start: QPointF, end: QPointF) -> None:
    painter.setPen(QPen(INK, 2, c=Qt.PenCapStyle.RoundCap))
    if shape == "box":
        painter.drawRect(QRectF(start, end))
    elif shape == "arrow":
        painter.drawLine(start, end)
        for turn in -25, 25:
            painter.drawLine(QLineF.fromPolar(14, QLineF(end, start).angle() + turn).translated(end))


def draw_legend(painter: QPainter, waiting: bool) -> None:
    metrics = painter.fontMetrics()
    left, right = "Heat: computing…" if waiting else "Heat: none", "strong"
    bar, ends = 70, [metrics.horizontalAdvance(text) + 10 for text in (left, right)]
    plate = QRectF(painter.window().width() - bar - sum(ends) - 6, 6, bar + sum(ends), metrics.height() + 4)
    painter.fillRect(plate, PLATE)
    painter.drawImage(plate.adjusted(ends[0], 5, -ends[1], -5), qimage(np.ascontiguousarray(PALETTE[None])))
    painter.setPen(QColor("white"))
    for text, side in (left, Qt.AlignmentFlag.AlignLeft), (right, Qt.AlignmentFlag.AlignRight):
        painter.drawText(plate.adjusted(5, 0, -5, 0), side | Qt.AlignmentFlag.AlignVCenter, text)
