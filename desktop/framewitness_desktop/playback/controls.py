"""The bars above and below the picture."""

from collections.abc import Mapping

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QSizePolicy, QSlider, QToolBar, QWidget

from framewitness.models.registry import DETECTORS, MODELS
from framewitness.present.figures import timecode
from framewitness.present.wording import model_label
from framewitness_desktop.playback.heatmaps import COMBINED, Heatmaps
from framewitness_desktop.playback.player import SPEEDS, Player
from framewitness_desktop.session import Session
from framewitness_desktop.widgets import label, make


class _Bar(QToolBar):
    """`names` lists its commands, separated by spaces, with | for a separator."""

    def __init__(self, name: str, actions: Mapping[str, QAction], names: str) -> None:
        super().__init__(name, iconSize=QSize(18, 18))
        self.setAccessibleName(name)
        for each in names.split():
            self.addSeparator() if each == "|" else self.addAction(actions[each])

    def stretch(self) -> None:
        spacer = QWidget()
        spacer.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(spacer)


class ToolBar(_Bar):
    def __init__(self, actions: Mapping[str, QAction], session: Session, heatmaps: Heatmaps) -> None:
        super().__init__("Tools", actions, "pan box arrow text | face region | pin fit")
        self.stretch()
        self.addAction(actions["heat"])
        self.model = make(QComboBox, accessibleName="Model for the heat map", toolTip="Model for the heat map")
        self.model.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._session, self._listed = session, list[tuple[str, str]]()
        self._list_models()
        session.changed.connect(self._list_models)
        self.opacity = make(QSlider, Qt.Orientation.Horizontal, maximum=100, value=round(100 * heatmaps.opacity))
        self.opacity.setAccessibleName("Opacity of the heat map")
        self.opacity.setToolTip("Opacity of the heat map")
        self.opacity.setFixedWidth(70)
        self.addWidget(self.model)
        self.addWidget(self.opacity)
        self.model.currentTextChanged.connect(lambda _: heatmaps.set(model=self.model.currentData()))
        self.opacity.valueChanged.connect(lambda value: heatmaps.set(opacity=value / 100))

    def _list_models(self, *_: object) -> None:
        """The combined map, the shipped detectors, and any other that has a lane, even one that this release lacks."""
        listed = {name: name for name in (COMBINED, *DETECTORS)}
        if (case := self._session.case) and (person := self._session.person):
            scored = [name for name, result in person.detectors.items() if result.lane is not None]
            listed |= {name: model_label(case.analysis, name) for name in scored}
        if list(listed.items()) != self._listed:
            self._listed, current = list(listed.items()), self.model.currentData()
            self.model.clear()
            for position, (name, text) in enumerate(self._listed):
                self.model.addItem(text, name)
                if name in MODELS:
                    self.model.setItemData(position, MODELS[name].description, Qt.ItemDataRole.ToolTipRole)
            self.model.setCurrentIndex(max(0, self.model.findData(current)))


class TransportBar(_Bar):
    def __init__(self, actions: Mapping[str, QAction], session: Session, player: Player) -> None:
        super().__init__("Playback", actions, "back play forward | next_flag loop mute")
        self._session, self._player = session, player
        self.speed = make(QComboBox, accessibleName="Playback speed", toolTip="Playback speed")
        self.speed.addItems([f"{speed:g}×" for speed in SPEEDS])
        self.position = label(wrap=False)
        self.position.setAccessibleName("Position")
        self.position.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.position.setFixedWidth(self.fontMetrics().horizontalAdvance("0:00:00.000   frame 000000 "))
        self.addWidget(self.speed)
        self.stretch()
        self.addWidget(self.position)
        self.speed.activated.connect(lambda position: player.set(speed=SPEEDS[position]))
        player.changed.connect(self._refresh)
        session.shown.connect(self._refresh)

    def _refresh(self) -> None:
        frame, times = self._session.shown_frame, self._session.times
        self.speed.setCurrentIndex(SPEEDS.index(self._player.speed))
        self.position.setText(f"{timecode(times[frame])}   frame {frame} ")
