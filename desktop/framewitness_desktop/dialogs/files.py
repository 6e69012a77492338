"""Asking where to write a file."""

from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QFileDialog, QWidget

from framewitness_desktop.dialogs.messages import confirm, inform


class Destination(NamedTuple):
    path: Path
    overwrite: bool = False
    """Whether the analyst agreed to replace this very file. If not, the overwrite rule of `storage` decides."""


def ask_destination(
    parent: QWidget, title: str, suggestion: Path, kind: str, may_replace: bool = True
) -> Destination | None:
    """A name that lacks the suggestion's extension gets it added. None if the analyst gives up.

    The question whether to replace a file is ours, not the dialog's: a system's dialog asks about the name as typed,
    and the extension that is added afterwards may lead to another file.
    """
    options = QFileDialog.Option.DontConfirmOverwrite
    while name := QFileDialog.getSaveFileName(
        parent, title, str(suggestion), f"{kind} (*{suggestion.suffix})", options=options
    )[0]:
        path = Path(name)
        if path.suffix.lower() != suggestion.suffix.lower():
            path = path.with_name(f"{path.name}{suggestion.suffix}")
        if not path.exists():
            return Destination(path)
        if not may_replace:
            inform(parent, f"{path} already exists, and such a file is never replaced. Choose another name.")
        elif confirm(parent, f"{path} already exists. Replace it? What it holds now will be lost."):
            return Destination(path, overwrite=True)
        suggestion = path
    return None
