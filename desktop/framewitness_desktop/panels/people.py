"""Everyone in the clip, each with their own verdict."""

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from framewitness.present import wording
from framewitness.present.figures import signed
from framewitness_desktop.panels.base import Panel
from framewitness_desktop.session import Session
from framewitness_desktop.widgets import column, make, pixmap


class PeoplePanel(Panel):
    title = "People"
    watches = frozenset({"analysis", "settings"})

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.list = make(QListWidget, iconSize=QSize(44, 44), wordWrap=True, accessibleName="People in the clip")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.list.currentRowChanged.connect(self._select)
        self.setLayout(column(self.list, margin=2))
        self._portraits: list[np.ndarray | None] = []

    def refresh(self) -> None:
        case = self.session.case
        people = case.analysis.people if case else ()
        self.list.blockSignals(True)
        while self.list.count() > len(people):
            self.list.takeItem(len(people))
        self._portraits = [*self._portraits, *[None] * len(people)][: len(people)]
        for position, person in enumerate(people):
            item = self.list.item(position) or QListWidgetItem(self.list)
            verdict = case.verdict.people.get(person.id) if case else None
            figure = "" if verdict is None or verdict.log10_lr is None else f"  {signed(verdict.log10_lr)}"
            item.setText(f"{person.label}{figure}\n{wording.TITLES[verdict.outcome] if verdict else 'Excluded'}")
            if self._portraits[position] is not person.portrait:
                self._portraits[position], icon = person.portrait, QIcon(pixmap(person.portrait))
                icon.addPixmap(pixmap(person.portrait), QIcon.Mode.Selected)
                item.setIcon(icon)
            if person is self.session.person:
                self.list.setCurrentRow(position)
        self.list.blockSignals(False)

    def _select(self, position: int) -> None:
        if self.session.case and position >= 0:
            person = self.session.case.analysis.people[position]
            self.session.select(person.question, person.id)
            if person.track.row(self.session.frame) is None:
                self.session.seek(int(person.track.frames[0]))
