"""Recently opened files."""

from pathlib import Path

from framewitness_desktop.widgets import preferences

MOST = 8


def recent() -> list[Path]:
    names = preferences().value("recent", [], list)
    return [Path(name) for name in names if name] if isinstance(names, list) else []


def add_recent(path: Path) -> None:
    paths = dict.fromkeys([path.absolute(), *recent()])
    preferences().setValue("recent", [str(each) for each in paths][:MOST])


def clear_recent() -> None:
    preferences().remove("recent")
