"""The panel of one kind of evidence. All that it shows follows from the analyzer's declaration."""

from dataclasses import replace

import numpy as np

from framewitness.declaration import Analyzer
from framewitness.present.charts import Chart, Curve, charts
from framewitness.present.colours import ORANGE
from framewitness.present.figures import signed
from framewitness.present.wording import as_sentence, evidence_text
from framewitness.records import Person, Subject
from framewitness_desktop.panels.base import Panel
from framewitness_desktop.panels.chart import ChartView
from framewitness_desktop.panels.picture import Picture
from framewitness_desktop.session import Session
from framewitness_desktop.widgets import column, label, row

_INSET_PIXELS = 120
"""The side of an inset picture: it leaves the sentence beside it room in the panel's usual width."""


class EvidencePanel(Panel):
    """A sentence about what was measured, the analyzer's inset picture if it has one, and its charts."""

    def __init__(self, session: Session, analyzer: Analyzer) -> None:
        self.title = analyzer.title
        super().__init__(session)
        self.analyzer, self.summary = analyzer, label()
        self.chart_views = [ChartView() for _ in analyzer.charts]
        self.inset: Picture | None = None
        self._charts: list[Chart] = []
        if analyzer.inset:
            self.inset = Picture(analyzer.inset.title, _INSET_PIXELS)
            self.inset.setToolTip(analyzer.inset.hint)
        layout = column(row(self.inset, self.summary) if self.inset else self.summary, margin=6)
        for view in self.chart_views:
            layout.addWidget(view, 100)
        layout.addStretch(1)  # Takes the space only when no chart does.
        self.setLayout(layout)

    @property
    def subject(self) -> Subject | None:
        return self.session.subject_of(self.analyzer)

    def refresh(self) -> None:
        case, subject, analyzer = self.session.case, self.subject, self.analyzer
        self._charts = charts(case.analysis, subject, analyzer.name) if case and subject else []
        for position, view in enumerate(self.chart_views):
            view.show_chart(self._charts[position] if position < len(self._charts) else None)
        if subject is None:
            self.summary.setText(as_sentence(analyzer.question.absent) if case and analyzer.question else "")
            return
        evidence = subject.evidence_of(analyzer.name)
        plain = f"{analyzer.measures} Uncalibrated score: {signed(evidence.score or 0)}."
        self.summary.setText(evidence_text(analyzer, evidence) or plain)

    def show_frame(self) -> None:
        self._show_inset()
        for view in self.chart_views:
            view.show_moment(self.session.shown_seconds)

    def _show_inset(self) -> None:
        if self.inset is None or self.analyzer.inset is None:
            return
        person, position, image = self.subject, self.session.row, self.session.image
        curve = None
        # A case's own key frames are shrunken, so what is worked out from one would not be what was measured.
        if isinstance(person, Person) and position is not None and image is not None and self.session.video:
            track = person.track
            picture, regions, curve = self.analyzer.inset.draw(
                image, track.boxes[position], track.landmarks[position], float(track.rolls[position])
            )
            self.inset.show_image(picture, regions)
        else:
            self.inset.show_image(None)
        if self._charts:
            self._show_frames_curve(curve)

    def _show_frames_curve(self, curve: tuple[np.ndarray, np.ndarray] | None) -> None:
        """Add this frame's own curve to the first chart, which keeps its scale so that it holds still in playback."""
        chart, view = self._charts[0], self.chart_views[0]
        if curve is not None:
            view.show_chart(replace(chart, curves=[*chart.curves, Curve("This frame", *curve, ORANGE)]))
            values = np.concatenate([each.y for each in chart.curves])
            view.plot.setYRange(np.nanmin(values), np.nanmax(values))
        elif view.chart is not chart:
            view.show_chart(chart)
