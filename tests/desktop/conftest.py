import pytest
from PySide6.QtWidgets import QMessageBox

from framewitness.case.file import save_case
from framewitness_desktop.window import MainWindow


@pytest.fixture
def answer(monkeypatch):
    """What the analyst answers when asked whether to save. `asked` counts the questions."""

    class Answer:
        button, asked = QMessageBox.StandardButton.Discard, 0

    def ask(_):
        Answer.asked += 1
        return Answer.button

    monkeypatch.setattr(QMessageBox, "exec", ask)
    return Answer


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
def bench(window, case, tmp_path, qtbot):
    """With the two-person clip's case open."""
    save_case(case, tmp_path / "open.fwcase")
    window.open(tmp_path / "open.fwcase")
    qtbot.waitUntil(lambda: window.session.image is not None)
    return window.bench
