"""Light and dark themes, and icons that follow them."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication

Role = QPalette.ColorRole
_COLOURS = {
    (Role.Window,): ("#f1f3f5", "#22262b"),
    (Role.Base, Role.ToolTipBase): ("#ffffff", "#181b1f"),
    (Role.AlternateBase,): ("#f6f7f9", "#1f2328"),
    (Role.Button,): ("#fafbfc", "#30353c"),
    (Role.WindowText, Role.Text, Role.ButtonText, Role.ToolTipText): ("#1c2126", "#e6e9ec"),
    (Role.PlaceholderText,): ("#59626b", "#a2aab3"),
    (Role.Mid, Role.Dark): ("#cfd4da", "#3c434b"),
    (Role.Light, Role.Midlight): ("#ffffff", "#3c434b"),
    (Role.Highlight, Role.Link, Role.Accent): ("#1769aa", "#2b78b8"),
    (Role.HighlightedText,): ("#ffffff", "#ffffff"),
}
"""The light and the dark theme's colour for each group of palette roles."""
THEMES = ("System", "Light", "Dark")


def apply(theme: str) -> None:
    """A system that states no preference gets the dark theme, in which a picture is easier to judge."""
    scheme = QApplication.styleHints().colorScheme()
    dark = theme == "Dark" or (theme == "System" and scheme != Qt.ColorScheme.Light)
    palette = QPalette()
    for roles, colours in _COLOURS.items():
        for role in roles:
            palette.setColor(role, QColor(colours[dark]))
    for role in Role.WindowText, Role.Text, Role.ButtonText:
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor("#808890"))
    QApplication.setStyle("Fusion")
    QApplication.setPalette(palette)


def icon(name: str) -> QIcon:
    """A Material Design icon in the theme's text colour."""
    import qtawesome

    return qtawesome.icon(f"mdi6.{name}", color=QApplication.palette().color(Role.ButtonText))
