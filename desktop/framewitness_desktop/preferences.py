"""What the window remembers between runs: its theme and layout, and the files opened lately."""

from pathlib import Path

from PySide6.QtCore import QSettings

from framewitness.storage import data_folder

MAX_RECENT_FILES = 8
"""Few enough to scan at a glance."""


def preferences() -> QSettings:
    return QSettings(str(data_folder("settings") / "window.ini"), QSettings.Format.IniFormat)


def recent_files() -> list[Path]:
    """Newest first."""
    names = preferences().value("recent", [], list)
    return [Path(name) for name in names if name] if isinstance(names, list) else []


def add_recent_file(path: Path) -> None:
    paths = dict.fromkeys([path.absolute(), *recent_files()])
    preferences().setValue("recent", [str(each) for each in paths][:MAX_RECENT_FILES])


def clear_recent_files() -> None:
    preferences().remove("recent")
