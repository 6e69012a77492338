"""Doing to a window what an analyst does, and reading what it shows."""

import numpy as np
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QLabel

LEFT = Qt.MouseButton.LeftButton
SLOW = 120_000
"""Milliseconds to wait for a worker process on a busy machine."""


def drop(window, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    window.dropEvent(QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier))


def drag(qtbot, view, start, end):
    """Between two points of the picture."""
    qtbot.mousePress(view, LEFT, pos=view.placement().map(QPoint(*start)))
    qtbot.mouseRelease(view, LEFT, pos=view.placement().map(QPoint(*end)))


def click_item(qtbot, items, position):
    qtbot.mouseClick(items.viewport(), LEFT, pos=items.visualItemRect(items.item(position)).center())


def settle(qtbot, window):
    """Wait until the analysis has ended and the playhead's frame is on screen."""
    session, analyser = window.session, window.workbench.analyser
    qtbot.waitUntil(
        lambda: not analyser.running and session.image is not None and session.shown_frame == session.frame,
        timeout=SLOW,
    )


def texts(widget):
    return " ".join(label.text() for label in widget.findChildren(QLabel) if label.isVisible())


def pixels(widget):
    """What the widget shows, as (height, width, 4) integers."""
    image = widget.grab().toImage()
    return np.array(image.constBits(), np.uint8).reshape(image.height(), -1, 4).astype(int)
