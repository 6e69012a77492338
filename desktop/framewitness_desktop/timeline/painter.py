"""Paints the timeline, all but the playhead."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPalette

from framewitness.case.state import State
from framewitness.present.answers import flagged_segments
from framewitness.present.colours import BLUE, GREY, ORANGE, PINK, YELLOW
from framewitness.present.figures import timecode
from framewitness.present.lanes import Lane
from framewitness.records import Analysis, Subject
from framewitness.series import stretches
from framewitness_desktop.widgets import qimage

_LEFT_ALIGNED = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RULER_STEPS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 7200)
"""Round numbers of seconds. The ruler takes the first that leaves room for its labels."""
_LABEL_WIDTH = 5.5
"""The room that a ruler's label needs, in heights of a line of text."""
_THUMBNAIL_HEIGHT = 1.9
"""In lines of text: the least at which a face can be told."""


@dataclass
class Axis:
    """Maps the seconds from `start` to `end` onto the pixels from `left` to `right`."""

    start: float
    end: float
    left: float
    right: float

    def x(self, seconds: float) -> float:
        return self.left + (seconds - self.start) / (self.end - self.start) * (self.right - self.left)

    def seconds(self, x: float) -> float:
        return self.start + (x - self.left) / (self.right - self.left) * (self.end - self.start)


def _translucent(colour: str | QColor, alpha: int) -> QColor:
    """`alpha` runs from 0, which is invisible, to 255."""
    result = QColor(colour)
    result.setAlpha(alpha)
    return result


class TimelinePainter:
    """Each public method paints one or more rows, below those painted before."""

    def __init__(
        self, painter: QPainter, palette: QPalette, axis: Axis, edges: np.ndarray, height: int, top: float = 0
    ) -> None:
        """`edges` are the frames' times and, last, the end of the video. Painting starts at `top`."""
        self._painter, self._palette, self._axis, self._edges, self._height = painter, palette, axis, edges, height
        self._line_height = painter.fontMetrics().height()
        self.top = top

    def _next_row(self, height: float, name: str = "", dim: bool = False) -> QRectF:
        """Begin a row below the last: write its name in the margin, and return the area beside that."""
        painter, axis = self._painter, self._axis
        painter.setClipping(False)
        painter.setPen(self._palette.placeholderText().color() if dim else self._palette.text().color())
        painter.drawText(QRectF(6, self.top, axis.left - 8, height), _LEFT_ALIGNED, name)
        area, self.top = QRectF(axis.left, self.top, axis.right - axis.left, height), self.top + height
        painter.fillRect(QRectF(0, round(self.top) - 1, axis.right, 1), _translucent(GREY, 50))
        painter.setClipRect(QRectF(axis.left, 0, axis.right - axis.left, self._height))
        return area

    def _span(self, first: int, last: int, top: float, height: float, min_width: float = 2) -> QRectF:
        """The rectangle over a range of frames."""
        left, right = self._axis.x(self._edges[first]), self._axis.x(self._edges[last + 1])
        return QRectF(left, top, max(min_width, right - left), height)

    def ruler(self) -> None:
        area, axis = self._next_row(self._line_height + 2), self._axis
        step = next(
            (s for s in _RULER_STEPS if axis.x(axis.start + s) - axis.left > _LABEL_WIDTH * self._line_height),
            _RULER_STEPS[-1],
        )
        self._painter.setPen(self._palette.placeholderText().color())
        for moment in np.arange(np.floor(axis.start / step), axis.end / step) * step:
            self._painter.fillRect(QRectF(axis.x(moment), 2, 1, area.height() - 2), QColor(GREY))
            text = timecode(moment)[: -2 if step < 1 else -4]
            self._painter.drawText(QRectF(axis.x(moment) + 4, 0, 100, area.height()), _LEFT_ALIGNED, text)

    def thumbnails(self, analysis: Analysis) -> None:
        area = self._next_row(_THUMBNAIL_HEIGHT * self._line_height)
        if len(analysis.thumbnails):
            width = max(8, area.height() * analysis.thumbnails.shape[2] / analysis.thumbnails.shape[1])
            moments = analysis.times[analysis.thumbnail_frames]
            for x in np.arange(area.left(), min(area.right(), self._axis.x(self._edges[analysis.reached])), width):
                nearest = analysis.thumbnails[np.abs(moments - self._axis.seconds(x + width / 2)).argmin()]
                self._painter.drawImage(QRectF(x, area.top(), width - 1, area.height() - 1), qimage(nearest))

    def marks(self, state: State, selected: list[Subject]) -> None:
        """Flagged stretches, damage, cuts and notes. Only the `selected` subjects' stretches tint their lanes."""
        analysis, painter = state.analysis, self._painter
        area = self._next_row(self._line_height, "Flags, notes")
        top, below = area.top() + 2, self._height - area.top() - 2
        for subject, segment in flagged_segments(analysis, state.verdict):
            own = subject in selected
            if segment.first is not None and segment.last is not None:
                tint, bar = (self._span(segment.first, segment.last, top, height) for height in (below, 5))
                painter.fillRect(tint, _translucent(ORANGE, 28 * own))
                painter.fillRect(bar, _translucent(ORANGE, 255 if own else 120))
        damaged = np.zeros(len(analysis.times), bool)
        damaged[analysis.damaged] = True
        for first, last in stretches(damaged):
            painter.fillRect(self._span(first, last, top, below), _translucent(PINK, 90))
        for x in np.unique(np.round([self._axis.x(self._edges[cut]) for cut in analysis.cuts])):
            painter.fillRect(QRectF(x, top, 1, below), _translucent(GREY, 170))
        painter.setPen(QColor("#5c5600"))
        painter.setBrush(QColor(YELLOW))
        for note in state.annotations:
            painter.drawRoundedRect(self._span(note.first, note.last, top + 6, area.height() - 10, min_width=7), 2, 2)
        painter.setBrush(Qt.BrushStyle.NoBrush)

    def lanes(self, lanes: list[Lane]) -> None:
        unit = (self._height - self.top) / max(1, sum(lane.height for lane in lanes))
        for lane in lanes:
            area = self._next_row(unit * lane.height, lane.name, lane.dim)
            if lane.values is not None and len(lane.values):
                self._bars(lane, lane.values, area)
                self._painter.setPen(self._palette.text().color())
            self._painter.drawText(area.adjusted(4, 0, 0, 0), _LEFT_ALIGNED, lane.reason)

    def _bars(self, lane: Lane, values: np.ndarray, area: QRectF) -> None:
        """Each column of pixels shows the extremes of its frames, so that a short spike survives zooming out."""
        ratio = self._painter.device().devicePixelRatioF()
        width, height = max(1, int(area.width() * ratio)), max(3, int((area.height() - 2) * ratio))
        moments = np.linspace(self._axis.start, self._axis.end, width + 1)
        starts = np.clip(np.searchsorted(self._edges, moments, "right") - 1, 0, len(values) - 1)
        seen = values[: starts[-1] + 1]
        high, low = (extreme.reduceat(seen, starts[:-1]) / lane.reach for extreme in (np.fmax, np.fmin))
        middle, rows = height // 2, np.arange(height, dtype=np.int16)[:, None]
        top = np.nan_to_num(middle - np.clip(high, 0, 1) * middle, nan=height).round().astype(np.int16)
        bottom = np.nan_to_num(middle - np.clip(low, -1, 0) * middle).round().astype(np.int16)
        colours = [GREY] * 2 if lane.dim else [BLUE, ORANGE] if lane.signed else [lane.colour] * 2
        strongest = np.nan_to_num(np.where(high >= 0, high, low))
        solid = np.array([QColor(colour).getRgb() for colour in colours], np.uint8)[(strongest >= 0).astype(int)]
        # A lane is only a few pixels tall, so a tint behind the bars repeats their size.
        tint = solid.copy()
        tint[:, 3] = np.abs(strongest).clip(0, 1) * 130 * lane.signed
        pixels = np.where((rows >= top) & (rows <= bottom), solid.view(np.uint32).T, tint.view(np.uint32).T)
        image = qimage(pixels.view(np.uint8).reshape(height, width, 4))
        image.setDevicePixelRatio(ratio)
        self._painter.drawImage(QPointF(area.left(), area.top() + 0.5), image)
