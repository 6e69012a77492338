"""The Edit menu: undo, notes, and the tools that draw on the picture."""

from dataclasses import replace
from functools import partial
from textwrap import shorten
from typing import Literal

from PySide6.QtWidgets import QInputDialog

from framewitness.records import Box, Seed
from framewitness_desktop.commands.base import SEPARATOR, Command, Condition, Menu, has_case, has_either
from framewitness_desktop.commands.export import copy_frame
from framewitness_desktop.playback.viewer import Tool
from framewitness_desktop.workbench import Workbench

_MAX_STATUS_CHARACTERS = 150
"""What fits in the status bar of a small screen."""
_TOOL_HINTS = {
    Tool.REGION: "Drag over the part of the picture to analyse.",
    Tool.FACE: "Drag a box around the face, from forehead to chin.",
    Tool.TEXT: "Click where the text should stand.",
}


def step_history(direction: Literal["undo", "redo"], workbench: Workbench) -> None:
    if case := workbench.session.case:
        if case.replaces_analysis(direction):
            workbench.analyser.cancel()
        description, step = (case.undoable, case.undo) if direction == "undo" else (case.redoable, case.redo)
        step()
        workbench.announce(shorten(f"{direction.capitalize()}: {description}", _MAX_STATUS_CHARACTERS))


def start_note(workbench: Workbench) -> None:
    workbench.player.pause()
    workbench.docks.reveal(workbench.notes)
    workbench.notes.entry.setFocus()


def select_tool(tool: Tool, workbench: Workbench, _checked: bool = True) -> None:
    workbench.view.set_tool(tool)
    if tool != Tool.PAN:
        workbench.player.pause()
    workbench.host.statusBar().showMessage(_TOOL_HINTS.get(tool, ""))


def tool_command(tool: Tool, text: str, keys: str, icon: str, when: Condition = has_case) -> Command:
    return Command(tool, text, partial(select_tool, tool), keys, icon, when, checked=tool == Tool.PAN)


def finish_drawing(workbench: Workbench, tool: Tool, points: Box) -> None:
    """Act on a drag across the picture. `points` are its start and end, in picture pixels."""
    select_tool(Tool.PAN, workbench)
    session = workbench.session
    if session.case is None:
        return
    x0, y0, x1, y1 = points
    box = min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)
    if tool == Tool.REGION:
        workbench.analyser.start(replace(session.options, region=box))
    elif tool == Tool.FACE:
        seeds = (*session.options.seeds, Seed(session.shown_frame, box))
        workbench.analyser.start(replace(session.options, seeds=seeds))
    else:
        first, last = session.frames_to_annotate
        question = "Text:" if tool == Tool.TEXT else "Label (may be empty):"
        text, accepted = QInputDialog.getText(workbench.host, "Annotate", question)
        if accepted and (text.strip() or tool != Tool.TEXT):
            session.case.annotate(first, text.strip(), last, tool.value, points)  # type: ignore[arg-type]


def _can_undo(workbench: Workbench) -> bool:
    return bool(workbench.session.case and workbench.session.case.undoable)


def _can_redo(workbench: Workbench) -> bool:
    return bool(workbench.session.case and workbench.session.case.redoable)


MENU: Menu = [
    Command("undo", "&Undo", partial(step_history, "undo"), "Ctrl+Z", when=_can_undo),
    Command("redo", "&Redo", partial(step_history, "redo"), "Ctrl+Shift+Z; Ctrl+Y", when=_can_redo),
    Command("copy", "&Copy frame", copy_frame, "Ctrl+C", when=has_either),
    SEPARATOR,
    Command("note", "Add a &note", start_note, "N"),
    tool_command(Tool.PAN, "&Select and pan", "V; Esc", "cursor-default-outline", has_either),
    tool_command(Tool.BOX, "Draw a &box", "B", "rectangle-outline"),
    tool_command(Tool.ARROW, "Draw an &arrow", "A", "arrow-top-right"),
    tool_command(Tool.TEXT, "Place &text", "T", "format-text"),
]
