"""Message boxes. Their text is shown as typed, never as markup, because it often holds a file's name."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

Button = QMessageBox.StandardButton


def message_box(parent: QWidget, icon: QMessageBox.Icon, text: str, buttons: Button) -> QMessageBox:
    box = QMessageBox(icon, "Framewitness", text, buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    return box


def inform(parent: QWidget, text: str) -> None:
    message_box(parent, QMessageBox.Icon.Information, text, Button.Ok).exec()


def confirm(parent: QWidget, question: str) -> bool:
    """Enter and Escape both answer No."""
    box = message_box(parent, QMessageBox.Icon.Question, question, Button.Yes | Button.No)
    box.setDefaultButton(Button.No)
    return box.exec() == Button.Yes
