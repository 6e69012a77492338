"""The list of keyboard shortcuts, and the short guide."""

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QMenu, QMessageBox, QTreeWidget, QTreeWidgetItem, QWidget

from framewitness.present.wording import NOT_EXAMINED, WEIGHTS_TERMS
from framewitness.version import __version__
from framewitness_desktop.dialogs.messages import Button, message_box
from framewitness_desktop.widgets import column, make

GUIDE = f"""Framewitness {__version__}

1. Read the verdict. It is a likelihood ratio, not a probability, and it never says that a video is authentic.
2. Press F to visit flagged stretches, and look for yourself: Z zooms to the face, H hides the heat.
3. Press 1, 2, 3 and so on to switch each kind of evidence off and on. The default verdict stays on record.
4. Press N for a note, write your conclusion in the Case panel, then save and export the report.

{NOT_EXAMINED}

{WEIGHTS_TERMS}"""


def show_guide(parent: QWidget) -> None:
    message_box(parent, QMessageBox.Icon.NoIcon, GUIDE, Button.Ok).open()


def show_shortcuts(parent: QWidget, menus: dict[str, QMenu]) -> QDialog:
    dialog = make(QDialog, parent, windowTitle="Keyboard shortcuts")
    table = make(QTreeWidget, accessibleName="Keyboard shortcuts")
    table.setHeaderLabels(["Command", "Keys"])
    for name, menu in menus.items():
        if actions := [action for action in menu.actions() if action.shortcuts()]:
            section = QTreeWidgetItem(table, [name])
            for action in actions:
                keys = " or ".join(key.toString(QKeySequence.SequenceFormat.NativeText) for key in action.shortcuts())
                QTreeWidgetItem(section, [action.text().replace("&", ""), keys])
    table.expandAll()
    table.resizeColumnToContents(0)
    dialog.setLayout(column(table, margin=6))
    dialog.resize(520, 600)
    dialog.show()
    return dialog
