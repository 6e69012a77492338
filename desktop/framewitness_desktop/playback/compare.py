"""A pinned frame or a reference video beside the evidence."""

import numpy as np
from PySide6.QtWidgets import QDoubleSpinBox, QPushButton, QWidget

from framewitness.media import Video
from framewitness.media.index import frame_at, frame_step
from framewitness_desktop.playback.reader import FrameReader
from framewitness_desktop.playback.viewer import Viewer, Zoom
from framewitness_desktop.session import Session
from framewitness_desktop.widgets import column, row

_MAX_OFFSET_SECONDS = 86_400
"""A day: longer than any video that can be opened."""
_ROUNDING_SECONDS = 0.002
"""The offset is kept to the millisecond, so without this a step of one frame could fall just short of that frame."""


class Compare(QWidget):
    """A second viewer that shares the first one's zoom. A reference video follows the playhead, at an offset."""

    def __init__(self, session: Session, zoom: Zoom) -> None:
        super().__init__()
        self.viewer = Viewer(zoom, "Comparison")
        self.offset = QDoubleSpinBox(prefix="Offset ", suffix=" s", decimals=3)
        self.offset.setRange(-_MAX_OFFSET_SECONDS, _MAX_OFFSET_SECONDS)
        self.offset.setAccessibleName("Offset of the reference video")
        self.reader: FrameReader | None = None
        self._session = session
        close = QPushButton("Close comparison")
        self.setLayout(column(self.viewer, row(self.offset, None, close), spacing=2))
        close.clicked.connect(self.dismiss)
        self.offset.valueChanged.connect(self._follow)
        session.shown.connect(self._follow)
        session.opened.connect(self.dismiss)
        self.dismiss()

    def pin(self) -> None:
        self.dismiss()
        self.viewer.show_image(self._session.image, f"Pinned: frame {self._session.shown_frame}")
        self.show()

    def open(self, video: Video) -> None:
        self.dismiss()
        self.reader = FrameReader(video, self)
        self.reader.ready.connect(self._show)
        self.reader.failed.connect(self._session.problem)
        self.offset.setSingleStep(frame_step(video.times) or 1)
        self.offset.show()
        self.show()
        self._follow()

    def dismiss(self) -> None:
        if self.reader:
            self.reader.close()
            self.reader.deleteLater()
        self.reader = None
        self.offset.setValue(0)
        self.offset.hide()
        self.hide()

    def _follow(self) -> None:
        if self.reader:
            moment = self._session.shown_seconds + self.offset.value()
            self.reader.request(frame_at(self.reader.video.times, moment + _ROUNDING_SECONDS))

    def _show(self, frame: int, image: np.ndarray) -> None:
        if self.reader:
            self.viewer.show_image(image, f"{self.reader.video.path.name}: frame {frame}")
