"""The shortcut sheet and the short guide."""

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QMenu, QMessageBox, QTreeWidget, QTreeWidgetItem, QWidget

from framewitness.present.wording import NOT_EXAMINED, WEIGHTS_TERMS
from framewitness.version import __version__
from framewitness_desktop.widgets import column, make, message

GUIDE = f"""Framewitness {__version__}

1. Read the verdict. It is a likelihood ratio, not a probability, and it never says that a video is authentic.
2. Press F to visit flagged stretches, and look for yourself: Z zooms to the face, H hides the heat.
3. Press 1 to 5 to see what the verdict rests on. The default verdict stays on record.
4. Press N for a note, write your conclusion in the Case panel, then save and export the report.

{NOT_EXAMINED}

{WEIGHTS_TERMS}"""


def show_guide(parent: QWidget) -> None:
    message(parent, QMessageBox.Icon.NoIcon, GUIDE, QMessageBox.StandardButton.Ok).open()


def show_shortcuts(parent: QWidget, menus: dict[str, QMenu]) -> QDialog:
    dialog, sheet = (
        make(QDialog, parent, windowTitle="Keyboard shortcuts"),
        make(QTreeWidget, accessibleName="Keyboard shortcuts"),
    )
    sheet.setHeaderLabels(["Command", "Keys"])
    for name, menu in menus.items():
        if actions := [action for action in menu.actions() if action.shortcuts()]:
            section = QTreeWidgetItem(sheet, [name])
            for action in actions:
                keys = " or ".join(key.toString(QKeySequence.SequenceFormat.NativeText) for key in action.shortcuts())
                QTreeWidgetItem(section, [action.text().replace("&", ""), keys])
    sheet.expandAll()
    sheet.resizeColumnToContents(0)
    dialog.setLayout(column(sheet, margin=6))
    dialog.resize(520, 600)
    dialog.show()
    return dialog
