"""One chart, drawn by pyqtgraph."""

import html

import numpy as np
import pyqtgraph
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QWidget

from framewitness.present.charts import Chart
from framewitness_desktop.widgets import column, label

WINDOW_SECONDS = 8.0
"""How much of a long series is shown around the playhead: about ten heartbeats, which can still be counted."""


class ChartView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.chart: Chart | None = None
        self.title, self.plot = label(scale=0.9, bold=True), pyqtgraph.PlotWidget(enableMenu=False)
        self.plot.setMinimumHeight(80)
        self.plot.setMouseEnabled(x=False, y=False)
        self.plot.hideButtons()
        self._legend = self.plot.addLegend(offset=(-2, 1), verSpacing=-8, labelTextSize="8pt")
        self._curves: list[pyqtgraph.PlotDataItem] = []
        self._playhead = pyqtgraph.InfiniteLine()
        self._page = -1
        self.plot.addItem(self._playhead, ignoreBounds=True)
        self.setLayout(column(self.title, self.plot, spacing=2))
        self._recolour()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._recolour()

    def _recolour(self) -> None:
        text_colour = self.palette().placeholderText().color()
        self.plot.setBackground(self.palette().base().color())
        self._playhead.setPen(self.palette().text().color())
        backing = self.palette().base().color()
        backing.setAlpha(150)
        self._legend.setBrush(backing)
        self._legend.setLabelTextColor(text_colour)
        for side in "left", "bottom":
            self.plot.getAxis(side).setPen(text_colour)
            self.plot.getAxis(side).setTextPen(text_colour)
            self.plot.getAxis(side).enableAutoSIPrefix(False)
        self._style(self.chart)

    def show_chart(self, chart: Chart | None) -> None:
        def looks(each: Chart | None) -> list[tuple[str, str, str]]:
            return [(each.title, curve.name, curve.colour) for curve in each.curves] if each else []

        restyle, self.chart, self._page = looks(chart) != looks(self.chart), chart, -1
        self.setVisible(chart is not None)
        if restyle:
            self._style(chart)
        if chart and not chart.over_time:
            for item, curve in zip(self._curves, chart.curves, strict=True):
                item.setData(curve.x, curve.y)

    def _style(self, chart: Chart | None) -> None:
        for item in self._curves:
            self.plot.removeItem(item)
        self._curves, self._page = [], -1
        if chart:
            self.title.setText(chart.title)
            self.plot.setLabel("bottom", chart.x_label)
            self.plot.setAccessibleName(chart.title)
            self._playhead.setVisible(chart.over_time)
            for curve in chart.curves:
                pen = pyqtgraph.mkPen(
                    curve.colour,
                    width=self.devicePixelRatioF(),
                    style=Qt.PenStyle.DashLine if curve.dashed else Qt.PenStyle.SolidLine,
                )
                points = () if chart.over_time else (curve.x, curve.y)
                name = html.escape(curve.name) or None  # The legend takes markup, and a case may name any model.
                self._curves.append(self.plot.plot(*points, pen=pen, name=name, connect="finite", antialias=True))

    def show_moment(self, seconds: float) -> None:
        """Only the stretch around the playhead is plotted, so a long video costs no more than a short one."""
        if self.chart is None or not self.chart.over_time:
            return
        self._playhead.setValue(seconds)
        if (page := int(seconds // (WINDOW_SECONDS / 2))) != self._page:
            self._page, times = page, self.chart.curves[0].x
            start = float(max(times[0], min((page - 0.5) * WINDOW_SECONDS / 2, times[-1] - WINDOW_SECONDS)))
            rows = slice(*np.searchsorted(times, [start, start + WINDOW_SECONDS + 0.1]))
            for item, curve in zip(self._curves, self.chart.curves, strict=True):
                item.setData(*((curve.x[rows], curve.y[rows]) if np.isfinite(curve.y[rows]).any() else ([], [])))
            self.plot.setXRange(start, min(start + WINDOW_SECONDS, times[-1]), padding=0)
