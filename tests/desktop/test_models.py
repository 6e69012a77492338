from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from checkpoints import published_resnet
from framewitness.modalities import ANALYZERS
from framewitness.models import store
from framewitness.present.lanes import lanes_of
from framewitness_desktop.dialogs.models import ModelsDialog, offer_backbones

ANALYSE = "Analyse with the ticked models"


def test_install_choose_look_and_remove(window, workbench, qtbot, answer, tmp_path, monkeypatch):
    def use(dialog):
        dialog.add(str(tmp_path))
        assert "Found nothing" in dialog.status.text() and dialog.ticked == ("keen", "swift")
        dialog.add(str(published_resnet(tmp_path)))
        assert "not for forensic use" in dialog.rows["resnet18"].text(3) and not dialog.status.text()
        dialog.rows["resnet18"].setCheckState(0, Qt.CheckState.Checked)
        return dialog.buttons[ANALYSE].isEnabled()

    monkeypatch.setattr(ModelsDialog, "exec", use)
    session, before = workbench.session, workbench.session.case.verdict
    window.commands["models"].trigger()
    qtbot.waitUntil(lambda: not workbench.analyser.running, timeout=120_000)
    lanes = {lane.name.strip(): lane for lane in lanes_of(session.case.state, session.person)}
    assert session.case.verdict == before and lanes["resnet18"].reason == "not counted; not for forensic use"
    assert lanes["Integrity"].values.max() <= 0

    workbench.toolbar.model.setCurrentText("resnet18 (not for forensic use)")
    qtbot.waitUntil(lambda: workbench.heatmaps.of(session.person) is not None, timeout=120_000)
    assert workbench.heatmaps.of(session.person).logits.shape == (14, 14)

    dialog = ModelsDialog(workbench, (), can_analyse=False)
    dialog.table.setCurrentItem(dialog.rows["resnet18"])
    for answer.button, installed in (QMessageBox.StandardButton.No, True), (QMessageBox.StandardButton.Yes, False):
        dialog.buttons["Remove"].click()
        assert store.entry("resnet18").installed == installed


def test_nothing_is_downloaded_without_a_yes(window, answer, monkeypatch):
    fetched = []
    monkeypatch.setattr(store, "download", lambda name, _: fetched.append(name))
    dialog = ModelsDialog(window, (), can_analyse=False)
    for answer.button, count in (QMessageBox.StandardButton.No, 0), (QMessageBox.StandardButton.Yes, 5):
        dialog.table.setCurrentItem(dialog.rows["soft-vote"])
        dialog.buttons["Download…"].click()
        assert len(fetched) == count
    dialog.table.setCurrentItem(dialog.rows["icr-net"])
    assert not dialog.buttons["Download…"].isEnabled() and not dialog.buttons[ANALYSE].isEnabled()


def test_a_missing_backbone_is_offered_once_and_listed(window, answer, monkeypatch):
    fetched = []
    monkeypatch.setattr(store, "download", lambda name, _: fetched.append(name))
    offer_backbones(window)
    assert not answer.asked

    monkeypatch.setitem(ANALYZERS, "sync", replace(ANALYZERS["sync"], backbones=("whisper-base",)))
    answer.button = QMessageBox.StandardButton.Yes
    window.start()
    assert fetched == ["whisper-base"] and "MB) from huggingface.co?" in answer.asked[0]
    answer.button = QMessageBox.StandardButton.No
    for _ in range(2):
        offer_backbones(window)
    assert len(answer.asked) == 2 and len(fetched) == 1

    dialog = ModelsDialog(window, (), can_analyse=False)
    dialog.table.setCurrentItem(row := dialog.rows["whisper-base"])
    assert row.text(1).startswith("Backbone") and dialog.buttons["Download…"].isEnabled()
