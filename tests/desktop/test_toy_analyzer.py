"""A toy analyzer, from the file to the window."""

from framewitness import examine
from framewitness.modalities import ANALYZERS
from toy_analyzers import REDNESS
from windows import texts


def test_an_analyzer_from_one_file_gets_its_panel_and_switch(qtbot, window, show_case, face_clip, monkeypatch):
    monkeypatch.setitem(ANALYZERS, REDNESS.name, REDNESS)
    workbench = show_case(examine(face_clip))
    workbench.docks.reveal(workbench.evidence["redness"])
    qtbot.waitUntil(lambda: "Quite red." in texts(workbench.evidence["redness"]))
    workbench.verdict.rows["redness"].switch.click()
    assert window.session.case.state.settings.off == ("redness",)
