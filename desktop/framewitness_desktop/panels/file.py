"""The file's hash, metadata and Content Credentials."""

from PySide6.QtWidgets import QPlainTextEdit

from framewitness.present.facts import file_facts
from framewitness_desktop.panels.base import Panel
from framewitness_desktop.session import Session
from framewitness_desktop.widgets import column, label, make


class FilePanel(Panel):
    title = "File"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.facts = make(QPlainTextEdit, readOnly=True, tabChangesFocus=True, accessibleName="Facts about the file")
        warning = label("Anyone can rewrite metadata, so none of this moves the verdict.", scale=0.9, dim=True)
        self.setLayout(column(self.facts, warning, margin=6))

    def refresh(self) -> None:
        facts = file_facts(self.session.case.analysis) if self.session.case else {}
        if (text := "\n".join(f"{name}: {value}" for name, value in facts.items())) != self.facts.toPlainText():
            self.facts.setPlainText(text)
