"""The window replaces nothing unasked, and leaves nothing behind that should be private."""

import os
import shutil
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtWidgets import QInputDialog, QMessageBox

from framewitness import FramewitnessError, open_case
from framewitness.case.file import save_case
from framewitness.case.signing import create_key
from framewitness.media import Video, pictures
from framewitness_desktop.commands import export

Button = QMessageBox.StandardButton
FIXTURES = Path(__file__).parents[1] / "fixtures"
WRITERS = {
    "save_as": ".fwcase",
    "report": ".pdf",
    "embedded": ".fwcase",
    "csv": ".csv",
    "json": ".json",
    "mp4": ".mp4",
    "frame": ".png",
    "still": ".png",
}


def test_a_name_that_gains_its_extension_replaces_no_file_without_a_yes(window, workbench, typed, answer, tmp_path):
    for command, extension in WRITERS.items():
        (theirs := tmp_path / f"{command}.final{extension}").write_text("Somebody's work")
        for answer.button in Button.No, Button.Yes:
            typed.append(tmp_path / f"{command}.final")
            window.commands[command].trigger()
            assert str(theirs) in answer.asked.pop()
            assert (theirs.read_bytes() == b"Somebody's work") == (answer.button == Button.No), command
    assert (tmp_path / "report.final.pdf").read_bytes().startswith(b"%PDF")
    assert open_case(tmp_path / "embedded.final.fwcase").embedded
    assert np.array_equal(pictures.decode((tmp_path / "frame.final.png").read_bytes()), window.session.image)


def test_not_even_a_yes_replaces_a_file_that_is_being_examined(workbench, typed, answer, faceless_clip, tmp_path):
    answer.button = Button.Yes
    workbench.compare.open(Video(reference := Path(shutil.copy(faceless_clip, tmp_path))))
    copy = Path(shutil.copy(workbench.session.path, tmp_path / "copy.mp4"))
    writers = dict.fromkeys([workbench.session.path, copy, reference], export.export_video)
    for path, write in {**writers, workbench.document.path: export.export_case}.items():
        before = path.read_bytes()
        typed.append(path)
        with pytest.raises(FramewitnessError, match="being examined"):
            write(workbench)
        assert path.read_bytes() == before


def test_choosing_a_folder_or_naming_a_new_key_replaces_nothing(workbench, typed, answer, tmp_path, monkeypatch):
    (folder := tmp_path / "stills").mkdir()
    typed += [folder, folder]
    export.export_stills(workbench)
    (still := next(folder.iterdir())).write_text("Retouched by hand")
    with pytest.raises(FramewitnessError):
        export.export_stills(workbench)
    assert still.read_text() == "Retouched by hand"

    create_key(key := tmp_path / "examiner.pem")
    answer.button, before = Button.Yes, key.read_bytes()
    monkeypatch.setattr(QInputDialog, "getText", lambda *_: ("", True))
    typed.append(tmp_path / "examiner")
    export.create_key(workbench)
    assert key.read_bytes() == before and "never replaced" in answer.asked[-1]


def test_saving_a_signed_case_writes_a_new_version_and_says_so(window, show_case, case, answer, tmp_path):
    show_case(case, "a.fwcase", key=create_key(tmp_path / "key.pem"))
    signed = (tmp_path / "a.fwcase").read_bytes()
    for text in "first", "second":
        window.session.case.annotate(0, text)
        window.commands["save"].trigger()
    assert (tmp_path / "a.fwcase").read_bytes() == signed
    assert len(answer.asked) == 1 and "a.fwcase is signed" in answer.asked[0] and "a-v2.fwcase" in answer.asked[0]
    assert window.windowTitle() == "a-v2.fwcase – Framewitness"
    assert [note.text for note in open_case(tmp_path / "a-v2.fwcase").state.annotations] == ["first", "second"]


def test_withdrawn_words_are_shown_nowhere(window, workbench, tmp_path):
    case = window.session.case
    case.annotate(1, "WITHDRAWN by undoing")
    window.commands["undo"].trigger()
    assert "WITHDRAWN" not in window.statusBar().currentMessage()
    case.remove(case.annotate(2, "WITHDRAWN by deleting"))
    case.amend(replace(case.annotate(3, "WITHDRAWN by rewriting"), text="Kept"))
    workbench.docks.reveal(workbench.details)
    logs = [workbench.details.log.toPlainText()]
    window.open(Path(shutil.copy(FIXTURES / "format-1-people.fwcase", tmp_path)))
    logs.append(workbench.details.log.toPlainText())
    assert logs[0] != logs[1] and all("Undo" in log and "WITHDRAWN" not in log for log in logs)


SHOW_AND_WAIT = """
import sys
from pathlib import Path
from PySide6.QtWidgets import QApplication
from framewitness_desktop.window import MainWindow

application, window = QApplication([]), MainWindow()
window.open(Path(sys.argv[1]))
print(len(window.session.video), flush=True)
application.exec()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it has no SIGKILL")
def test_an_embedded_video_is_gone_once_the_window_is_killed(case, tmp_path):
    """No clean-up code runs after SIGKILL, so this also stands for SIGTERM and for a crash."""
    (temporary := tmp_path / "temporary").mkdir()
    command = [sys.executable, "-c", SHOW_AND_WAIT, save_case(case, tmp_path / "a.fwcase", embed=True)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env={**os.environ, "TMPDIR": str(temporary)}) as process:
        frames = process.stdout.readline()
        process.send_signal(signal.SIGKILL)
    assert int(frames) == 40
    left = [path for folder in (temporary, Path(os.environ["FRAMEWITNESS_DATA"])) for path in folder.rglob("*")]
    assert not [path for path in left if path.is_file() and path.stat().st_size == case.analysis.source.size]
