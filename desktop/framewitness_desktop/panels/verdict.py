"""The verdict, what each modality adds to it, and the analyst's switches."""

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QFrame, QPushButton, QScrollArea, QSizePolicy, QWidget

from framewitness.case.model import MAX_WEIGHT, Case
from framewitness.fusion.verdict import NO_SIGNS_AT, SIGNS_AT, has_skill
from framewitness.modalities import MODALITIES
from framewitness.present import wording
from framewitness.present.charts import BLUE, GREY, ORANGE, OUTCOME_COLOURS
from framewitness.records import Person, Settings
from framewitness_desktop.panels.base import Panel
from framewitness_desktop.session import Session
from framewitness_desktop.widgets import column, label, make, row

_REACH = 2.0


class Bar(QWidget):
    """A log10 LR: blue to the left of zero, orange to the right."""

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
                QRectF(half, 2, half * value / _REACH, 10).normalized(), QColor(ORANGE if value > 0 else BLUE)
            )
            for tick in self._ticks:
                painter.fillRect(QRectF(half * (1 + tick / _REACH), 0, 1, 14), QColor(GREY))


class ModalityRow(QWidget):
    def __init__(self, session: Session, name: str) -> None:
        super().__init__()
        modality = MODALITIES[name]
        self._session, self._name = session, name
        self.switch = make(QCheckBox, modality.title, accessibleName=f"Count {name} evidence")
        self.switch.setMinimumWidth(self.fontMetrics().horizontalAdvance("Spectrum") + 28)
        self.weight = make(
            QDoubleSpinBox, prefix="×", decimals=1, singleStep=0.1, maximum=MAX_WEIGHT, keyboardTracking=False
        )
        self.weight.setAccessibleName(f"Weight of {name} evidence")
        self.weight.setToolTip("Any weight but 1 makes your verdict uncalibrated.")
        self.bar, self.figure, self.note = Bar(), label(wrap=False), label(scale=0.9, dim=True)
        self.figure.setFixedWidth(self.fontMetrics().horizontalAdvance("+0.00") + 2)
        self.setLayout(column(row(self.switch, self.bar, self.figure, self.weight), self.note, spacing=1))
        self.switch.clicked.connect(self._switched)
        self.weight.valueChanged.connect(self._weighed)

    def _switched(self, on: bool) -> None:
        if self._session.case:
            self._session.case.switch(self._name, on)

    def _weighed(self, weight: float) -> None:
        if self._session.case:
            self._session.case.weigh(self._name, round(weight, 1))

    def show_evidence(self, case: Case, person: Person | None, part: float | None) -> None:
        name, settings, calibration = self._name, case.state.settings, case.analysis.calibration
        evidence = person.evidence[name] if person else None
        self.switch.setChecked(name not in settings.off)
        self.weight.blockSignals(True)
        self.weight.setValue(settings.weights.get(name, 1))
        self.weight.blockSignals(False)
        self.weight.setEnabled(has_skill(calibration, name))
        self.bar.set(part)
        self.figure.setText("" if part is None else wording.signed(part))
        standing = (
            f"Not assessed: {evidence.reason}." if evidence and evidence.reason else wording.trust(calibration, name)
        )
        self.note.setText(f"{MODALITIES[name].measures} {standing}")


class VerdictPanel(Panel):
    title = "Verdict"
    watches = frozenset({"analysis", "settings"})

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.headline, self.figure = label(scale=1.5, bold=True), label(dim=True, wrap=False)
        self.explanation, self.default, self.credentials = label(), label(bold=True), label(bold=True)
        self.caveats, self.whose = label(scale=0.9), label(bold=True, wrap=False)
        self.scale = Bar((NO_SIGNS_AT, SIGNS_AT))
        self.scale.setToolTip("The marks are the limits for “no signs found”, zero, and “signs of manipulation”.")
        self.reset = make(QPushButton, "Reset", accessibleName="Return to the default settings")
        self.reset.clicked.connect(lambda: session.case.reset() if session.case else None)
        self.rows = {name: ModalityRow(session, name) for name in MODALITIES}
        top = column(self.headline, row(self.scale, self.figure), self.explanation, self.default, self.credentials)
        content = QWidget()
        heading = row(self.whose, None, self.reset)
        content.setLayout(column(top, self.caveats, heading, *self.rows.values(), None, margin=8, spacing=4))
        scroll = make(QScrollArea, widgetResizable=True, frameShape=QFrame.Shape.NoFrame)
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroll.setWidget(content)
        self.setMinimumWidth(16 * self.fontMetrics().height())
        self.setLayout(column(scroll))

    def refresh(self) -> None:
        case, person = self.session.case, self.session.person
        self.setEnabled(case is not None)
        if case is None:
            for text in self.headline, self.figure, self.explanation, self.default, self.credentials, self.caveats:
                text.clear()
            for bar in self.scale, *(each.bar for each in self.rows.values()):
                bar.set(None)
            return
        verdict, analysis, altered = case.verdict, case.analysis, case.state.settings != Settings()
        title = wording.TITLES[verdict.outcome]
        self.headline.setText(title if analysis.complete else f"So far: {title.lower()}")
        palette, colour = self.headline.palette(), OUTCOME_COLOURS[verdict.outcome]
        palette.setColor(palette.ColorRole.WindowText, QColor(colour))
        self.headline.setPalette(type(palette)() if colour == GREY else palette)
        self.scale.set(verdict.log10_lr)
        self.figure.setText(wording.figure(verdict))
        self.explanation.setText(wording.explanation(verdict))
        default = f"Default settings: {wording.brief(case.default_verdict)}"
        for widget, words in (
            (self.default, default * altered),
            (self.credentials, analysis.provenance.summary * (analysis.provenance.status != "absent")),
            (self.caveats, " ".join(wording.caveats(analysis, verdict))),
        ):
            widget.setText(words)
            widget.setVisible(bool(words))
        self.reset.setEnabled(altered)
        own = verdict.people.get(person.id) if person else None
        self.whose.setText(f"Evidence for {person.label}" if person else "Evidence")
        for name, each in self.rows.items():
            each.show_evidence(case, person, own.contributions.get(name) if own else None)
