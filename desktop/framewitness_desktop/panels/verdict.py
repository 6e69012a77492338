"""The verdict, what each modality adds to it, and the analyst's switches."""

from PySide6.QtCore import QRectF, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QFrame, QLabel, QPushButton, QScrollArea, QSizePolicy, QWidget

from framewitness.case.model import Case
from framewitness.case.state import MAX_WEIGHT
from framewitness.declaration import Analyzer
from framewitness.fusion.verdict import NO_SIGNS_AT, SIGNS_AT, has_skill
from framewitness.present import wording
from framewitness.present.answers import answers, verdict_on
from framewitness.present.colours import BLUE, GREY, ORANGE, OUTCOME_COLOURS
from framewitness.present.figures import STRONG_ABOVE, signed
from framewitness.records import Settings, Subject
from framewitness_desktop.panels.base import Panel
from framewitness_desktop.panels.findings import FindingsList
from framewitness_desktop.session import Session
from framewitness_desktop.widgets import column, label, make, row

_CHECKBOX_PIXELS = 28
"""What a checkbox adds to its text's width. All switches get one width, so that their bars line up."""


class RatioBar(QWidget):
    """A log10 LR: blue to the left of zero, orange to the right. Strong support fills its side."""

    def __init__(self, ticks: tuple[float, ...] = ()) -> None:
        super().__init__()
        self.value: float | None = None
        self._ticks = (0, *ticks)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(50, 14)

    def set(self, value: float | None) -> None:
        self.value = value
        self.update()

    def paintEvent(self, _: QPaintEvent) -> None:
        half, value = self.width() / 2, self.value or 0
        with QPainter(self) as painter:
            painter.fillRect(QRectF(0, 2, self.width(), 10), self.palette().base())
            painter.fillRect(
                QRectF(half, 2, half * value / STRONG_ABOVE, 10).normalized(), QColor(ORANGE if value > 0 else BLUE)
            )
            for tick in self._ticks:
                painter.fillRect(QRectF(half * (1 + tick / STRONG_ABOVE), 0, 1, 14), QColor(GREY))


class ModalityRow(QWidget):
    """One kind of evidence: its switch, its part of the verdict, its weight, and what it measures."""

    def __init__(self, session: Session, analyzer: Analyzer, switch_pixels: int) -> None:
        super().__init__()
        self._session, self._analyzer = session, analyzer
        title = analyzer.title
        self.switch = make(QCheckBox, title.replace("&", "&&"), accessibleName=f"Count {title} evidence")
        self.switch.setMinimumWidth(switch_pixels)
        self.weight = make(
            QDoubleSpinBox, prefix="×", decimals=1, singleStep=0.1, maximum=MAX_WEIGHT, keyboardTracking=False
        )
        self.weight.setAccessibleName(f"Weight of {title} evidence")
        self.weight.setToolTip("Any weight but 1 makes your verdict uncalibrated.")
        self.bar, self.figure, self.note = RatioBar(), label(wrap=False), label(scale=0.9, dim=True)
        self.figure.setFixedWidth(self.fontMetrics().horizontalAdvance("+0.00") + 2)
        self.setLayout(column(row(self.switch, self.bar, self.figure, self.weight), self.note, spacing=1))
        self.switch.clicked.connect(self._switch)
        self.weight.valueChanged.connect(self._weigh)

    def _switch(self, on: bool) -> None:
        if self._session.case:
            self._session.case.switch(self._analyzer.name, on)

    def _weigh(self, weight: float) -> None:
        if self._session.case:
            self._session.case.weigh(self._analyzer.name, round(weight, 1))

    def show_evidence(self, case: Case, question: str, subject: Subject | None) -> None:
        name, settings = self._analyzer.name, case.state.settings
        calibration, answer = case.analysis.calibrations.get(question), answers(case.analysis, case.verdict)[question]
        contribution = verdict_on(subject, answer).contributions.get(name) if subject else None
        self.switch.setChecked(name not in settings.off)
        with QSignalBlocker(self.weight):
            self.weight.setValue(settings.weights.get(name, 1))
        self.weight.setEnabled(calibration is not None and has_skill(calibration, name))
        self.bar.set(contribution)
        self.figure.setText("" if contribution is None else signed(contribution))
        reason = subject.evidence_of(name).reason if subject else None
        standing = wording.as_sentence(f"not assessed: {reason}") if reason else wording.trust(calibration, name)
        self.note.setText(f"{self._analyzer.measures} {standing}")


class VerdictPanel(Panel):
    """The headline with its caveats, the findings, and then each question's modalities under a heading."""

    title = "Verdict"
    watches = frozenset({"analysis", "settings"})

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.headline, self.figure = label(scale=1.5, bold=True), label(dim=True, wrap=False)
        self.explanation, self.default, self.credentials = label(), label(bold=True), label(bold=True)
        self.history, self.caveats = label(scale=0.9), label(scale=0.9)
        self.scale = RatioBar((NO_SIGNS_AT, SIGNS_AT))
        self.scale.setToolTip("The marks are the limits for “no signs found”, zero, and “signs of manipulation”.")
        self.findings, self._findings_heading = FindingsList(session), label("Findings", bold=True)
        self._findings_heading.setToolTip(wording.ABOUT_FINDINGS)
        self.reset = make(QPushButton, "Reset", accessibleName="Return to the default settings")
        self.reset.clicked.connect(lambda: session.case.reset() if session.case else None)
        self.rows: dict[str, ModalityRow] = {}
        self._headings: dict[str, QLabel] = {}
        self._evidence = QWidget()
        top = column(self.headline, row(self.scale, self.figure), self.explanation, self.default, self.credentials)
        notes = self.history, self.caveats, self._findings_heading, self.findings
        self._layout, content = column(top, *notes, self._evidence, None, margin=8, spacing=4), QWidget()
        content.setLayout(self._layout)
        scroll = make(QScrollArea, widgetResizable=True, frameShape=QFrame.Shape.NoFrame)
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroll.setWidget(content)
        self.setMinimumWidth(16 * self.fontMetrics().height())
        self.setLayout(column(scroll))
        self._list_modalities()
        session.modalities_changed.connect(self._list_modalities)

    def _list_modalities(self) -> None:
        analyzers = self.session.modalities.values()
        switch_pixels = max(self.fontMetrics().horizontalAdvance(each.title) for each in analyzers) + _CHECKBOX_PIXELS
        self.rows = {each.name: ModalityRow(self.session, each, switch_pixels) for each in analyzers}
        self._headings = {each.question.name: label(bold=True, wrap=False) for each in analyzers if each.question}
        layout = column(spacing=4)
        for position, (question, heading) in enumerate(self._headings.items()):
            layout.addLayout(row(heading, None, self.reset) if position == 0 else row(heading))
            for each in analyzers:
                if each.question and each.question.name == question:
                    layout.addWidget(self.rows[each.name])
        old, self._evidence = self._evidence, QWidget()
        self._evidence.setLayout(layout)
        self._layout.replaceWidget(old, self._evidence)
        old.hide()
        old.deleteLater()

    def refresh(self) -> None:
        case = self.session.case
        self.setEnabled(case is not None)
        self.findings.refresh()
        self._findings_heading.setVisible(self.findings.count() > 0)
        if case is None:
            texts = self.headline, self.figure, self.explanation, self.default, self.credentials, self.history
            for text in *texts, self.caveats, *(each.figure for each in self.rows.values()):
                text.clear()
            for bar in self.scale, *(each.bar for each in self.rows.values()):
                bar.set(None)
            return
        self._show_headline(case)
        for name, analyzer in self.session.modalities.items():
            if question := analyzer.question:
                subject = self.session.subject(question.name)
                heading = f"Evidence for {subject.label}" if subject else f"{question.title} evidence"
                self._headings[question.name].setText(heading)
                self.rows[name].show_evidence(case, question.name, subject)

    def _show_headline(self, case: Case) -> None:
        verdict, analysis, altered = case.verdict, case.analysis, case.state.settings != Settings()
        title = wording.TITLES[verdict.outcome]
        self.headline.setText(title if analysis.complete else f"So far: {title.lower()}")
        palette, colour = self.headline.palette(), OUTCOME_COLOURS[verdict.outcome]
        palette.setColor(palette.ColorRole.WindowText, QColor(colour))
        self.headline.setPalette(type(palette)() if colour == GREY else palette)
        self.scale.set(verdict.log10_lr)
        self.figure.setText(wording.figure(verdict))
        self.explanation.setText(wording.explanation(verdict, analysis))
        for widget, words in (
            (self.default, f"Default settings: {wording.brief(case.default_verdict)}" * altered),
            (self.credentials, wording.credentials_line(analysis)),
            (self.history, " ".join(case.state.history_notes)),
            (self.caveats, " ".join(wording.caveats(analysis, verdict))),
        ):
            widget.setText(words)
            widget.setVisible(bool(words))
        self.reset.setEnabled(altered)
