"""The analyst's annotations: a searchable list, and a line to add one."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog, QLineEdit, QListWidget, QListWidgetItem, QPushButton

from framewitness.case.state import Annotation
from framewitness.present.figures import timecode
from framewitness_desktop.panels.base import Panel
from framewitness_desktop.session import Session
from framewitness_desktop.widgets import column, make, row


class NotesPanel(Panel):
    title = "Notes"
    watches = frozenset({"annotations"})

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.entry = make(QLineEdit, accessibleName="New note")
        self.search = make(
            QLineEdit, placeholderText="Search notes", accessibleName="Search notes", clearButtonEnabled=True
        )
        self.list = make(QListWidget, wordWrap=True, alternatingRowColors=True, accessibleName="Annotations")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.add, self.edit, self.delete = QPushButton("Add"), QPushButton("Edit…"), QPushButton("Delete")
        buttons = row(self.search, self.edit, self.delete)
        self.setLayout(column(row(self.entry, self.add), self.list, buttons, margin=6))
        self.entry.returnPressed.connect(self.commit)
        self.add.clicked.connect(self.commit)
        self.search.textChanged.connect(self.refresh)
        self.list.itemClicked.connect(self._go_to_note)
        self.list.itemActivated.connect(self._go_to_note)
        self.list.currentRowChanged.connect(self.show_frame)
        self.edit.clicked.connect(self._edit)
        self.delete.clicked.connect(self._delete)
        session.moved.connect(self.show_frame)
        self._listed: list[Annotation] = []

    def commit(self) -> None:
        """Add what is typed in the entry line as a note."""
        if self.session.case and self.entry.text().strip():
            first, last = self.session.frames_to_annotate
            self.session.case.annotate(first, self.entry.text().strip(), last)
            self.entry.clear()
            self.entry.clearFocus()

    def refresh(self) -> None:
        notes = self.session.case.state.annotations if self.session.case else ()
        self.list.clear()
        self._listed = [note for note in notes if self.search.text().casefold() in note.text.casefold()]
        for note in self._listed:
            where = f"{timecode(self.session.times[note.first])}, {note.frames} ({note.shape})"
            QListWidgetItem(f"{where}\n{note.text}".strip(), self.list)

    def show_frame(self) -> None:
        first, last = self.session.frames_to_annotate
        self.entry.setPlaceholderText(f"Note on frame {first}" if first == last else f"Note on frames {first}-{last}")
        for button in self.edit, self.delete:
            button.setEnabled(self.list.currentRow() >= 0)

    def _go_to_note(self) -> None:
        self.session.seek(self._listed[self.list.currentRow()].first)

    def _edit(self) -> None:
        note = self._listed[self.list.currentRow()]
        text, accepted = QInputDialog.getMultiLineText(self, "Edit note", f"On {note.frames}:", note.text)
        if accepted and self.session.case:
            self.session.case.amend(replace(note, text=text))

    def _delete(self) -> None:
        if self.session.case:
            self.session.case.remove(self._listed[self.list.currentRow()])
