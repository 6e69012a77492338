"""Small pieces that many views use. All text is shown as typed, never as markup."""

from typing import Any, TypeVar

import numpy as np
from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QImage, QPalette, QPixmap
from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QLabel, QLayout, QVBoxLayout, QWidget

Widget = TypeVar("Widget", bound=QObject)
WHEEL_NOTCH = 120
"""One notch of a mouse wheel, in the eighths of a degree that Qt reports."""
STATUS_MILLISECONDS = 8000
"""How long a message stays in the status bar: enough to look down and read a file's path."""


def make(kind: type[Widget], *arguments: Any, **properties: Any) -> Widget:
    """Construct a widget. Qt takes any property as a keyword, but PySide's type stubs leave out the inherited ones."""
    return kind(*arguments, **properties)


def qimage(array: np.ndarray) -> QImage:
    """A view of an RGB or RGBA array, valid for as long as the result is kept."""
    array = np.ascontiguousarray(array)
    layout = QImage.Format.Format_RGB888 if array.shape[2] == 3 else QImage.Format.Format_RGBA8888
    return QImage(array.data, array.shape[1], array.shape[0], array.strides[0], layout)


def pixmap(array: np.ndarray) -> QPixmap:
    return QPixmap.fromImage(qimage(array).copy())


def label(text: str = "", scale: float = 1.0, bold: bool = False, dim: bool = False, wrap: bool = True) -> QLabel:
    """A plain-text label. `scale` multiplies the font's size."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    font = widget.font()
    font.setPointSizeF(font.pointSizeF() * scale)
    font.setBold(bold)
    widget.setFont(font)
    if dim:
        widget.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    return widget


def _fill(layout: QBoxLayout, items: tuple[QWidget | QLayout | None, ...], margin: int, spacing: int) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout


def column(*items: QWidget | QLayout | None, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    """A vertical layout. None stands for space that stretches."""
    return _fill(QVBoxLayout(), items, margin, spacing)


def row(*items: QWidget | QLayout | None, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    """A horizontal layout. None stands for space that stretches."""
    return _fill(QHBoxLayout(), items, margin, spacing)
