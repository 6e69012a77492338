"""The timeline: every lane on one zoomable time axis. Click or drag to seek; with Shift, to mark a range."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from PySide6.QtCore import QEvent, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPixmap, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from framewitness.media.index import frame_at, frame_step
from framewitness.modalities import questions
from framewitness.present.lanes import lanes_of
from framewitness_desktop.session import Session
from framewitness_desktop.timeline.painter import Axis, TimelinePainter
from framewitness_desktop.widgets import WHEEL_NOTCH

_FIXED_LINES = 6
"""Lines of text that the ruler, the thumbnails, the marks and the lanes of detectors and integrity take."""
_MIN_VISIBLE_FRAMES = 12
"""The deepest zoom, at which each frame is already a wide block."""
_WHEEL_ZOOM_STEP, _WHEEL_SCROLL_SHARE = 1.3, 0.1
"""One notch of the wheel zooms by this factor or, with Shift, scrolls by this share of what is visible."""
_LEAD_IN_SHARE = 0.1
"""When the playhead leaves the view, the view jumps so that this share of it lies before the playhead."""
_RANGE_COLOUR, _FRAME_COLOUR = QColor(61, 155, 224, 55), QColor(140, 147, 155, 70)
"""Translucent tints over the marked range and over the frame at the playhead."""


class Timeline(QWidget):
    """Painted in layers that are kept, so that moving the playhead redraws no lane and a switch no thumbnail."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._view: tuple[float, float] | None = None
        self._lanes_layer: QPixmap | None = None
        self._ruler_layer: tuple[QPixmap, float] | None = None
        self._edges, self._anchor = np.array([0.0, 1.0]), 0
        self.setAccessibleName("Timeline")
        self.setToolTip(
            "Orange points to manipulation, blue away from it; a gap was not assessed.\n"
            "Grey lines are cuts, pink is damage, yellow marks are notes.\n"
            "Integrity dips where a black, frozen or smeared frame is given less weight.\n"
            "Wheel: zoom. Shift+wheel: scroll. Shift+drag: mark a range."
        )
        self._make_room_for_lanes()
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        session.opened.connect(self.fit)
        session.modalities_changed.connect(self._make_room_for_lanes)
        session.changed.connect(self._on_change)
        session.subject_selected.connect(self._redraw_lanes)
        session.moved.connect(self._follow_playhead)

    def sizeHint(self) -> QSize:
        return QSize(800, self.minimumHeight())

    def _make_room_for_lanes(self) -> None:
        """A line of text for each modality, and two for each question's own lane."""
        analyzers = self._session.modalities.values()
        lines = _FIXED_LINES + len(analyzers) + 2 * len({analyzer.question for analyzer in analyzers})
        self.setMinimumHeight(lines * self.fontMetrics().height())

    @property
    def axis(self) -> Axis:
        options = self._session.options
        titles = [analyzer.title for analyzer in self._session.modalities.values()]
        names = "Flags, notes", *titles, *(f" {name}" for name in (*options.models, *options.uncalibrated))
        left = max(map(self.fontMetrics().horizontalAdvance, names)) + 14
        start, end = self._view or (0, self._edges[-1])
        return Axis(start, end, left, max(left + 10, self.width() - 4))

    def fit(self) -> None:
        self._view = None
        self._redraw()

    def zoom(self, factor: float, about: float | None = None) -> None:
        """Zoom in by a factor. The second `about`, by default the playhead's, stays in its place."""
        axis = self.axis
        about = float(self._edges[self._session.frame]) if about is None else about
        length = max((axis.end - axis.start) / factor, _MIN_VISIBLE_FRAMES * self._edges[-1] / len(self._edges))
        self._set_view(about - (about - axis.start) / (axis.end - axis.start) * length, length)

    def _set_view(self, start: float, length: float) -> None:
        start = float(np.clip(start, 0, max(0, self._edges[-1] - length)))
        self._view = (start, start + length) if length < self._edges[-1] else None
        self._lanes_layer = self._ruler_layer = None
        self.update()

    def _on_change(self, fields: set[str]) -> None:
        self._redraw() if "analysis" in fields else self._redraw_lanes()

    def _redraw_lanes(self) -> None:
        self._lanes_layer = None
        self.update()

    def _redraw(self) -> None:
        self._ruler_layer = None
        times = self._session.times
        self._edges, self._lanes_layer = np.append(times, times[-1] + (frame_step(times) or 1)), None
        self.update()

    def _follow_playhead(self) -> None:
        axis, now = self.axis, self._session.times[self._session.frame]
        if not axis.start <= now <= axis.end and self._view:
            self._set_view(now - _LEAD_IN_SHARE * (axis.end - axis.start), axis.end - axis.start)
        self.update()

    @contextmanager
    def _painting(self, picture: QPixmap, top: float = 0) -> Iterator[TimelinePainter]:
        font = self.font()
        font.setPointSizeF(font.pointSizeF() * 0.9)
        with QPainter(picture) as painter:
            painter.setFont(font)
            yield TimelinePainter(painter, self.palette(), self.axis, self._edges, self.height(), top)

    def _paint_ruler(self) -> tuple[QPixmap, float]:
        """A layer with the ruler and the thumbnails, and the height at which they end."""
        picture = QPixmap(self.size() * self.devicePixelRatioF())
        picture.setDevicePixelRatio(self.devicePixelRatioF())
        picture.fill(self.palette().base().color())
        with self._painting(picture) as painter:
            painter.ruler()
            if self._session.case:
                painter.thumbnails(self._session.case.analysis)
        return picture, painter.top

    def _paint_lanes(self) -> QPixmap:
        backdrop, top = self._ruler_layer = self._ruler_layer or self._paint_ruler()
        picture, case, person = backdrop.copy(), self._session.case, self._session.person
        if case:
            with self._painting(picture, top) as painter:
                painter.marks(case.state, list(filter(None, map(self._session.subject, questions(case.analysis)))))
                painter.lanes(lanes_of(case.state, person))
        return picture

    def paintEvent(self, _: QPaintEvent) -> None:
        self._lanes_layer = self._lanes_layer or self._paint_lanes()
        axis, session = self.axis, self._session

        def span(first: int, last: int) -> QRectF:
            left = axis.x(self._edges[first])
            return QRectF(left, 0, axis.x(self._edges[last + 1]) - left, self.height())

        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._lanes_layer)
            painter.setClipRect(QRectF(axis.left, 0, self.width(), self.height()))
            if session.marked_range:
                painter.fillRect(span(*session.marked_range), _RANGE_COLOUR)
            playhead = span(session.frame, session.frame)
            painter.fillRect(playhead, _FRAME_COLOUR)
            playhead.setWidth(1.5)
            painter.fillRect(playhead, self.palette().text())

    def resizeEvent(self, _: QResizeEvent) -> None:
        self._lanes_layer = self._ruler_layer = None

    def changeEvent(self, _: QEvent) -> None:
        self._lanes_layer = self._ruler_layer = None

    def _frame_under(self, event: QMouseEvent) -> int:
        axis = self.axis
        return frame_at(self._session.times, float(np.clip(axis.seconds(event.position().x()), axis.start, axis.end)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._anchor = self._frame_under(event)
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        frame = self._frame_under(event)
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._session.mark_range(*sorted((self._anchor, frame)))
        self._session.seek(frame)

    def wheelEvent(self, event: QWheelEvent) -> None:
        axis, turn = self.axis, event.angleDelta()
        if abs(turn.x()) > abs(turn.y()) or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            notches, length = (turn.x() or turn.y()) / WHEEL_NOTCH, axis.end - axis.start
            self._set_view(axis.start - notches * _WHEEL_SCROLL_SHARE * length, length)
        else:
            self.zoom(_WHEEL_ZOOM_STEP ** (turn.y() / WHEEL_NOTCH), axis.seconds(event.position().x()))
