"""Turns the commands into Qt actions, puts those in the menus, and keeps them enabled only when they apply."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from framewitness_desktop import theme
from framewitness_desktop.commands import analysis, edit, export, file, play, view
from framewitness_desktop.commands.base import Command, Menu
from framewitness_desktop.playback.viewer import Tool
from framewitness_desktop.workbench import Workbench

MENUS: dict[str, Menu] = {
    "File": file.MENU,
    "Export": export.MENU,
    "Edit": edit.MENU,
    "Play": play.MENU,
    "Analysis": analysis.MENU,
    "View": view.MENU,
}


class Actions(QObject):
    """`actions["save"]` is the action of the command of that name."""

    def __init__(self, workbench: Workbench, menus: Mapping[str, QMenu]) -> None:
        super().__init__(workbench)
        self.by_name: dict[str, QAction] = {}
        self._workbench, self._menus = workbench, menus
        self._commands: dict[str, Command] = {}
        self._switches: list[Command] = []
        for title, commands in MENUS.items():
            for command in commands:
                self._add(menus[title], command)
        workbench.add_toolbars(self.by_name)
        workbench.people.list.addActions([self[name] for name in ("exclude", "split", "merge")])
        workbench.view.addActions([self["copy"], self["frame"]])
        for widget in workbench.view, workbench.timeline, workbench.face, *workbench.evidence.values():
            self._offer_snapshots(widget)
        session = workbench.session
        for signal in session.opened, session.changed, workbench.analyser.running_changed, workbench.player.changed:
            signal.connect(self._enable)
        session.modalities_changed.connect(self._list_switches)
        workbench.panel_added.connect(self._offer_snapshots)
        workbench.view.tool_changed.connect(self._check_tool)
        workbench.view.drawn.connect(partial(edit.finish_drawing, workbench))
        self.load_icons()
        self._list_switches()

    def __getitem__(self, name: str) -> QAction:
        return self.by_name[name]

    def load_icons(self) -> None:
        """In the present theme's colour."""
        for name, command in self._commands.items():
            if command.icon:
                self[name].setIcon(theme.icon(command.icon))
        self._play_icon, self._pause_icon = theme.icon("play"), theme.icon("pause")
        self._enable()

    def _add(self, menu: QMenu, command: Command | None) -> None:
        """Ahead of the entries that the window keeps at the menu's end."""
        action = QAction(self)
        end = next((each for each in menu.actions() if each.objectName() == "end"), None)
        menu.insertAction(end, action)  # type: ignore[arg-type]
        if command is None:
            action.setSeparator(True)
            return
        keys = QKeySequence.listFromString(command.keys) if command.keys else []
        action.setText(command.text)
        action.setShortcuts(keys)
        action.setToolTip(f"{action.toolTip()} ({keys[0].toString()})" if keys else action.toolTip())
        action.setCheckable(command.checked is not None)
        action.setChecked(bool(command.checked))
        action.triggered.connect(partial(self._run, command))
        self._commands[command.name], self.by_name[command.name] = command, action

    def _run(self, command: Command, *_: object) -> None:
        state = [] if command.checked is None else [self[command.name].isChecked()]
        command.run(self._workbench, *state)

    def _list_switches(self) -> None:
        menu = self._menus["Analysis"]
        for command in self._switches:
            del self._commands[command.name]
            menu.removeAction(action := self.by_name.pop(command.name))
            action.deleteLater()
        self._switches = analysis.switch_commands(self._workbench.session.modalities)
        for command in self._switches:
            self._add(menu, command)
        self._enable()

    def _offer_snapshots(self, widget: QWidget) -> None:
        widget.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        widget.addAction("Copy as shown", partial(export.copy_widget, self._workbench, widget))
        widget.addAction("Save as shown…", partial(export.save_widget, self._workbench, widget))

    def _check_tool(self) -> None:
        for tool in Tool:
            self[tool].setChecked(tool == self._workbench.view.tool)

    def _enable(self) -> None:
        for name, command in self._commands.items():
            self[name].setEnabled(command.when(self._workbench))
        icon = self._pause_icon if self._workbench.player.direction else self._play_icon
        if self["play"].icon().cacheKey() != icon.cacheKey():
            self["play"].setIcon(icon)
