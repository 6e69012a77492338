"""The selected person's most and least suspect frames."""

from collections.abc import Iterator

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from framewitness.case.keyframes import extremes
from framewitness.case.locate import open_video
from framewitness.fusion.verdict import frame_lrs
from framewitness.media import pictures
from framewitness.media.crop import crop, upright_view
from framewitness.present.figures import signed
from framewitness_desktop.background import Background
from framewitness_desktop.panels.base import Panel
from framewitness_desktop.session import Session
from framewitness_desktop.widgets import column, label, make, pixmap

_FRAMES_PER_LIST = 6
"""Two rows of three in the panel's usual width."""
_ICON_PIXELS = 68
"""The side of a face. It is cropped at twice this, for dense screens."""
_CROP_SCALE = 1.2
"""The crop's side relative to the face's box, which leaves the jaw and hairline in sight."""


class GalleryPanel(Panel):
    title = "Frames"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._thread = Background(self)
        self.most, self.least = self._list("Most suspect frames"), self._list("Least suspect frames")
        self._heading = label(bold=True)
        self.setLayout(
            column(self._heading, self.most, label("Least suspect", bold=True), self.least, margin=6, spacing=3)
        )

    def _list(self, name: str) -> QListWidget:
        widget = make(QListWidget, iconSize=QSize(_ICON_PIXELS, _ICON_PIXELS), accessibleName=name)
        widget.setViewMode(QListWidget.ViewMode.IconMode)
        widget.setMovement(QListWidget.Movement.Static)
        widget.setResizeMode(QListWidget.ResizeMode.Adjust)
        widget.setGridSize(QSize(_ICON_PIXELS + 26, _ICON_PIXELS + self.fontMetrics().height() + 8))
        for signal in widget.itemClicked, widget.itemActivated:
            signal.connect(lambda item: self.session.seek(item.data(Qt.ItemDataRole.UserRole)))
        return widget

    def refresh(self) -> None:
        case, person = self.session.case, self.session.person
        self._thread.cancel()
        self.most.clear()
        self.least.clear()
        ready = case is not None and case.analysis.complete
        self._heading.setText("Most suspect (frame: log10 LR)" if ready else "Shown when the analysis ends")
        if not (ready and case and person):
            return
        lrs, items = frame_lrs(case.analysis, person), []
        for widget, suspect in (self.most, True), (self.least, False):
            for row in extremes(case.analysis, person, _FRAMES_PER_LIST, suspect):
                frame = int(person.track.frames[row])
                item = QListWidgetItem(f"{frame}: {signed(float(lrs[row]))}", widget)
                item.setData(Qt.ItemDataRole.UserRole, frame)
                items.append((frame, row, item))
        items.sort(key=lambda entry: entry[0])
        snapshot = case.fork()

        def face(image: np.ndarray, row: int) -> np.ndarray:
            shrink = image.shape[1] / snapshot.analysis.source.size_at(int(person.track.frames[row]))[0]
            view = upright_view(image, person.track.boxes[row] * shrink, person.track.rolls[row])
            return crop(*view, _CROP_SCALE, 2 * _ICON_PIXELS)

        def faces() -> Iterator[tuple[int, np.ndarray]]:
            """From the video, or without it from the key frames that the case keeps."""
            if snapshot.video:
                with open_video(snapshot) as video:
                    for position, (frame, row, _) in enumerate(items):
                        yield position, face(video.read(frame).image, row)
            else:
                for position, (frame, row, _) in enumerate(items):
                    if frame in snapshot.pictures:
                        yield position, face(pictures.decode(snapshot.pictures[frame]), row)

        def show(found: tuple[int, np.ndarray]) -> None:
            item = items[found[0]][2]
            item.setIcon(QIcon(pixmap(found[1])))
            item.listWidget().doItemsLayout()

        self._thread.start(faces, show)
