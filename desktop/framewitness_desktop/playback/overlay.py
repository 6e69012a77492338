"""Paints what lies over a picture. What to draw is described once, in `framewitness.present.overlay`."""

from collections.abc import Iterable

import numpy as np
from PySide6.QtCore import QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF, QTransform

from framewitness.media.heat import PALETTE
from framewitness.present.overlay import Overlay, Stroke
from framewitness_desktop.widgets import qimage

MARGIN_PIXELS = 6
"""Between the viewer's edge and a caption or the legend."""
_PLATE_COLOUR = QColor(0, 0, 0, 180)
"""Behind text: dark enough for white letters on any picture, which still shows through."""
_MAX_LABEL_SHARE = 0.7
"""A label wraps at this share of the viewer's width, so that it never covers the whole picture."""
_LABEL_REACH = QMarginsF(4, 4, 4, 4)
"""In screen pixels. A label that is anchored this near to a shape belongs to it."""
_LEGEND_BAR_PIXELS = 70
"""The length of the heat legend's colour scale."""
_WRAPPED = Qt.AlignmentFlag.AlignLeft | Qt.TextFlag.TextWordWrap
_PEN_STYLES = {"solid": Qt.PenStyle.SolidLine, "dotted": Qt.PenStyle.DotLine, "dashed": Qt.PenStyle.DashLine}


def _polygon(stroke: Stroke) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in stroke.points])


def draw_strokes(painter: QPainter, strokes: Iterable[Stroke], placement: QTransform) -> None:
    """`placement` maps the picture's pixels to the widget's."""
    for stroke in strokes:
        painter.setPen(QPen(QColor(stroke.colour), stroke.width, _PEN_STYLES[stroke.style], Qt.PenCapStyle.RoundCap))
        painter.drawPolyline(placement.map(_polygon(stroke)))


def draw_overlay(painter: QPainter, overlay: Overlay, placement: QTransform) -> None:
    """A label is kept in view only while its shape is, or it would seem to name whatever lies at the edge."""
    draw_strokes(painter, overlay.strokes, placement)
    window = QRectF(painter.window())
    shapes = [placement.map(_polygon(stroke)).boundingRect() + _LABEL_REACH for stroke in overlay.strokes]
    labelled = [window, *(shape for shape in shapes if shape.intersects(window))]
    floor = window.height() - MARGIN_PIXELS
    for label in overlay.labels:
        if label.anchor is None:
            floor -= draw_label(painter, QPointF(MARGIN_PIXELS, floor), label.text, above=True) + 2
        elif any(area.contains(placement.map(QPointF(*label.anchor))) for area in labelled):
            draw_label(painter, placement.map(QPointF(*label.anchor)), label.text, label.above)


def draw_label(painter: QPainter, corner: QPointF, text: str, above: bool = False) -> float:
    """Write on a dark plate below or above `corner`, kept inside the widget. Returns the plate's height."""
    window = QRectF(painter.window())
    painter.setLayoutDirection(Qt.LayoutDirection.LayoutDirectionAuto)
    room = QRectF(0, 0, _MAX_LABEL_SHARE * window.width(), window.height())
    plate = painter.boundingRect(room, _WRAPPED, text).adjusted(0, 0, 9, 4)
    top = corner.y() - plate.height() if above else corner.y()
    plate.moveTo(
        max(0, min(corner.x(), window.width() - plate.width())), max(0, min(top, window.height() - plate.height()))
    )
    painter.fillRect(plate, _PLATE_COLOUR)
    painter.setPen(QColor("white"))
    painter.drawText(plate.adjusted(4, 2, -4, 0), _WRAPPED, text)
    return plate.height()


def draw_heat_legend(painter: QPainter, computing: bool) -> None:
    metrics = painter.fontMetrics()
    left, right = "Heat: computing…" if computing else "Heat: none", "strong"
    ends = [metrics.horizontalAdvance(text) + 10 for text in (left, right)]
    width = _LEGEND_BAR_PIXELS + sum(ends)
    plate = QRectF(painter.window().width() - width - MARGIN_PIXELS, MARGIN_PIXELS, width, metrics.height() + 4)
    painter.fillRect(plate, _PLATE_COLOUR)
    painter.drawImage(plate.adjusted(ends[0], 5, -ends[1], -5), qimage(np.ascontiguousarray(PALETTE[None])))
    painter.setPen(QColor("white"))
    for text, side in (left, Qt.AlignmentFlag.AlignLeft), (right, Qt.AlignmentFlag.AlignRight):
        painter.drawText(plate.adjusted(5, 0, -5, 0), side | Qt.AlignmentFlag.AlignVCenter, text)
