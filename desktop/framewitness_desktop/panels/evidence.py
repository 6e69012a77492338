"""The spectrum, pulse and sync panels."""

from dataclasses import replace

import cv2
import numpy as np

from framewitness.faces.align import stabilised
from framewitness.faces.skin import REGIONS
from framewitness.faces.spectra import FREQUENCIES, spectrum_of
from framewitness.modalities import MODALITIES
from framewitness.present.charts import ORANGE, Chart, Curve, charts
from framewitness.present.wording import as_sentence
from framewitness.records import Evidence
from framewitness_desktop.panels.base import Panel
from framewitness_desktop.panels.chart import ChartView
from framewitness_desktop.panels.picture import Picture
from framewitness_desktop.session import Session
from framewitness_desktop.widgets import column, label, row


class EvidencePanel(Panel):
    """A sentence, perhaps a picture, and the modality's charts."""

    def __init__(self, session: Session, modality: str, picture: Picture | None = None) -> None:
        self.title = MODALITIES[modality].title
        super().__init__(session)
        self._modality, self._charts = modality, list[Chart]()
        self.words, self.views = label(), [ChartView(), ChartView()]
        layout = column(row(picture, self.words) if picture else self.words, margin=6)
        for view in self.views:
            layout.addWidget(view, 100)
        layout.addStretch(1)
        self.setLayout(layout)

    def figures(self, evidence: Evidence) -> str:
        return ""

    def completed(self, chart: Chart) -> Chart:
        """With any curves that belong to the frame on screen."""
        return chart

    def refresh(self) -> None:
        case, person = self.session.case, self.session.person
        self._charts = charts(case.analysis, person, self._modality) if case and person else []
        for view, chart in zip(self.views, [*self._charts, None, None], strict=False):
            view.show_chart(chart and self.completed(chart))
        if person is None:
            self.words.setText("There is no face to measure.")
            return
        evidence = person.evidence[self._modality]
        finding = evidence.remark if evidence.measured else as_sentence(f"not assessed: {evidence.reason}")
        self.words.setText(f"{finding} {self.figures(evidence)}")

    def follow(self) -> None:
        for view in self.views:
            view.show_moment(float(self.session.times[self.session.shown_frame]))


class SpectrumPanel(EvidencePanel):
    def __init__(self, session: Session) -> None:
        self.picture = Picture("2D spectrum of the face", 140)
        self.picture.setToolTip("Coarse shapes lie in the middle and fine detail at the edges.")
        super().__init__(session, "spectrum", self.picture)
        self._profile = np.zeros(0)

    def completed(self, chart: Chart) -> Chart:
        now = Curve("This frame", FREQUENCIES[: len(self._profile)], self._profile, ORANGE)
        return replace(chart, curves=[*chart.curves, now])

    def figures(self, evidence: Evidence) -> str:
        if not evidence.features:
            return ""
        peak, usual = evidence.features["peak_db"], evidence.features["usual_peak_db"]
        return f"Strongest repeating pattern: {peak:.0f} dB, where {usual:.0f} is usual."

    def follow(self) -> None:
        person, position, image = self.session.person, self.session.row, self.session.image
        self._profile = np.zeros(0)
        if person is None or position is None or image is None or self.session.video is None:
            self.picture.show_image(None)
        else:
            spectrum = spectrum_of(image, person.track.boxes[position])
            levels = np.interp(spectrum.picture, [-6, 1], [0, 255]).astype(np.uint8)
            self.picture.show_image(cv2.applyColorMap(levels, cv2.COLORMAP_VIRIDIS)[..., ::-1])
            self._profile = spectrum.profile
        for chart in self._charts:
            self.views[0].show_chart(self.completed(chart))
            self.views[0].plot.setYRange(chart.curves[0].y.min() - 0.3, chart.curves[1].y.max(), padding=0)


class PulsePanel(EvidencePanel):
    def __init__(self, session: Session) -> None:
        self.picture = Picture("Patches of skin that are measured", 100, REGIONS)
        super().__init__(session, "pulse", self.picture)

    def figures(self, evidence: Evidence) -> str:
        snr = evidence.features.get("snr_db")
        return "" if snr is None or "bpm" in evidence.features else f"The best peak is {snr:.0f} dB above the noise."

    def follow(self) -> None:
        super().follow()
        person, position, image = self.session.person, self.session.row, self.session.image
        if person is None or position is None or image is None:
            self.picture.show_image(None)
        else:
            self.picture.show_image(stabilised(image, person.track.landmarks[position]))


class SyncPanel(EvidencePanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "sync")

    def figures(self, evidence: Evidence) -> str:
        level = evidence.features.get("rms_db")
        sound = (
            ""
            if level is None
            else f"Level {level:.0f} dBFS; speech {evidence.features['speech_share']:.0%} of the time. "
        )
        return f"{sound}Cloned voices are not detected."
