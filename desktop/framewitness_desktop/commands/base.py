"""What a command is, and the conditions under which one can be used."""

from collections.abc import Callable
from typing import NamedTuple

from framewitness_desktop.workbench import Workbench

Condition = Callable[[Workbench], bool]


def always(_: Workbench) -> bool:
    return True


def has_case(workbench: Workbench) -> bool:
    return workbench.session.case is not None


def has_video(workbench: Workbench) -> bool:
    return workbench.session.video is not None


def has_either(workbench: Workbench) -> bool:
    """A video has no case until its analysis starts, and a case's video may be lost."""
    return has_case(workbench) or has_video(workbench)


def has_both(workbench: Workbench) -> bool:
    return has_case(workbench) and has_video(workbench)


def has_person(workbench: Workbench) -> bool:
    return workbench.session.person is not None


class Command(NamedTuple):
    """One thing that the analyst can do. Its menu entry, keys and toolbar button all follow from this record."""

    name: str
    text: str
    """For the menu, with & before the letter that Alt selects."""
    run: Callable[..., object]
    """Takes the workbench and, if the command is checkable, its new state."""
    keys: str = ""
    """Shortcuts, separated by semicolons."""
    icon: str = ""
    """The name of a Material Design icon."""
    when: Condition = has_case
    checked: bool | None = None
    """The starting state of a checkable command."""


SEPARATOR = None
Menu = list[Command | None]
