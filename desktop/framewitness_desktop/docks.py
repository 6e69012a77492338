"""Where the panels sit around the picture, and how large they start."""

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow, QMenu, QTabWidget, QWidget

from framewitness_desktop.panels.base import Panel
from framewitness_desktop.preferences import preferences
from framewitness_desktop.widgets import make

Area = Qt.DockWidgetArea
_COLUMN_WIDTHS = (11, 0.12), (20, 0.21), (19, 0.20)
"""For the faces, the tabs and the verdict: the least that is legible, in lines of text, and a share of the window."""
_TIMELINE_SHARE = 0.25
"""Of the window's height: on a 768-pixel screen, one line of text for each lane."""
_TAB_PADDING_PIXELS = 14
"""What the style sheet adds to a tab's title."""


class Docks:
    """Faces on the left, tabs and the verdict on the right, the timeline below. The analyst may rearrange them."""

    def __init__(
        self,
        window: QMainWindow,
        menu: QMenu,
        faces: list[QWidget],
        tabs: list[QWidget],
        verdict: QWidget,
        timeline: QWidget,
    ) -> None:
        self.by_panel: dict[QWidget, QDockWidget] = {}
        self._window, self._menu, self._tabs = window, menu, list[QWidget]()
        self._columns, self._timeline = [faces[0], tabs[0], verdict], timeline
        self._default_layout: QByteArray | None = None
        self._menu_end = menu.addSeparator()
        menu.addAction("&Reset the layout", lambda: self._default_layout and window.restoreState(self._default_layout))
        window.setDockNestingEnabled(True)
        window.setTabPosition(Area.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        for panel in faces:
            self._add(panel, Area.LeftDockWidgetArea, Qt.Orientation.Vertical)
        for panel in tabs:
            self.add_tab(panel)
        self._add(verdict, Area.RightDockWidgetArea)
        self._add(timeline, Area.BottomDockWidgetArea)

    def add_tab(self, panel: QWidget) -> None:
        dock = self._add(panel, Area.RightDockWidgetArea)
        if self._tabs:
            self._window.tabifyDockWidget(self.by_panel[self._columns[1]], dock)
        self._tabs.append(panel)

    def remove_tab(self, panel: QWidget) -> None:
        self._tabs.remove(panel)
        dock = self.by_panel.pop(panel)
        self._menu.removeAction(dock.toggleViewAction())
        self._window.removeDockWidget(dock)
        dock.deleteLater()

    def start_closed(self, panels: list[QWidget]) -> None:
        """Close these tabs, and bring the first of the others to the front."""
        for panel in panels:
            self.by_panel[panel].hide()
        self._columns[1] = next(tab for tab in self._tabs if tab not in panels)
        self.reveal(self._columns[1])

    def reveal(self, panel: QWidget) -> None:
        self.by_panel[panel].show()
        self.by_panel[panel].raise_()

    def share_out_space(self) -> None:
        """Give the panels their starting sizes, then those that the analyst left. The window must have its own."""
        if self._default_layout is not None:
            return
        window, metrics, size = self._window, self._window.fontMetrics(), self._window.window().size()
        widths = [round(max(lines * metrics.height(), share * size.width())) for lines, share in _COLUMN_WIDTHS]
        titles = [tab.accessibleName() for tab in self._tabs if not self.by_panel[tab].isHidden()]
        widths[1] = max(widths[1], sum(metrics.horizontalAdvance(title) + _TAB_PADDING_PIXELS for title in titles))
        window.resizeDocks([self.by_panel[panel] for panel in self._columns], widths, Qt.Orientation.Horizontal)
        height = round(_TIMELINE_SHARE * size.height())
        window.resizeDocks([self.by_panel[self._timeline]], [height], Qt.Orientation.Vertical)
        self._default_layout = window.saveState()
        if isinstance(saved := preferences().value("layout"), QByteArray):
            window.restoreState(saved)

    def remember_layout(self) -> None:
        if self._default_layout is not None:
            preferences().setValue("layout", self._window.saveState())

    def _add(self, panel: QWidget, area: Area, direction: Qt.Orientation = Qt.Orientation.Horizontal) -> QDockWidget:
        title = panel.accessibleName()
        dock = self.by_panel[panel] = make(QDockWidget, title, self._window, objectName=title)
        dock.setWidget(panel)
        self._window.addDockWidget(area, dock, direction)
        if isinstance(panel, Panel):
            dock.visibilityChanged.connect(panel.set_exposed)
        self._menu.insertAction(self._menu_end, dock.toggleViewAction())
        return dock
