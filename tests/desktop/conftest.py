from types import SimpleNamespace

import pytest
from PySide6.QtWidgets import QFileDialog, QMessageBox

from framewitness.case.file import save_case
from framewitness_desktop.window import MainWindow


@pytest.fixture
def answer(monkeypatch):
    """`button` is what the analyst presses in any message box. `asked` collects the boxes' texts."""
    answer = SimpleNamespace(button=QMessageBox.StandardButton.Discard, asked=[])

    def ask(box):
        answer.asked.append(box.text())
        return answer.button

    monkeypatch.setattr(QMessageBox, "exec", ask)
    return answer


@pytest.fixture
def typed(monkeypatch):
    """The paths that the analyst types into the coming file dialogs, in order. Once they run out, they cancel."""
    paths = []

    def next_path(*_, **__):
        return str(paths.pop(0)) if paths else ""

    monkeypatch.setattr(QFileDialog, "getExistingDirectory", next_path)
    for name in "getSaveFileName", "getOpenFileName":
        monkeypatch.setattr(QFileDialog, name, lambda *_, **__: (next_path(), ""))
    return paths


@pytest.fixture
def new_window(qtbot, answer):
    windows = []

    def make():
        windows.append(window := MainWindow())
        window.resize(1366, 768)
        with qtbot.waitActive(window):
            window.show()
            window.activateWindow()
        return window

    yield make
    answer.button = QMessageBox.StandardButton.Discard
    for window in windows:
        window.close()
        window.deleteLater()


@pytest.fixture
def window(new_window):
    return new_window()


@pytest.fixture
def show_case(window, tmp_path, qtbot):
    """Save a case, open it in the window, and return the workbench once it shows the first frame."""

    def show(case, name="open.fwcase", **options):
        window.open(save_case(case, tmp_path / name, **options))
        qtbot.waitUntil(lambda: window.session.image is not None)
        return window.workbench

    return show


@pytest.fixture
def workbench(show_case, case):
    """With the two-person clip's case open."""
    return show_case(case)
