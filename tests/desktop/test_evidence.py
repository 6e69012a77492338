"""What the window shows of the evidence follows from the analyzers' declarations and from the case alone."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import Qt

from framewitness import examine
from framewitness.case.file import save_case
from framewitness.case.model import Case
from framewitness.declaration import Analyzer, Reads
from framewitness.evidence.face.declarations import FACE
from framewitness.modalities import ANALYZERS
from framewitness.present.wording import signed
from framewitness.records import Evidence, Finding, Fit, Outcome, Skill, Stretch
from framewitness_desktop.timeline.painter import TimelinePainter
from records_for_tests import CALIBRATION
from toy_analyzers import LOUDNESS
from videos import ffmpeg
from windows import click_item, settle, texts

FIXTURES = Path(__file__).parents[1] / "fixtures"


def steady(score, rows):
    return Evidence(score, series={"score": np.full(rows, score, np.float32)})


@pytest.fixture
def lanes(monkeypatch):
    """The lanes that the timeline last painted, by name."""
    painted, paint = {}, TimelinePainter.lanes

    def record(painter, lanes):
        painted.clear()
        painted.update({lane.name.strip(): lane for lane in lanes})
        paint(painter, lanes)

    monkeypatch.setattr(TimelinePainter, "lanes", record)
    return painted


@pytest.mark.parametrize("declared", [True, False], ids=["declared", "from a later release"])
def test_a_new_modality_gets_its_switch_key_lane_and_panel(
    qtbot, window, show_case, case, lanes, monkeypatch, declared
):
    title = "Blink rate" if declared else "Blinks"
    if declared:
        monkeypatch.setitem(ANALYZERS, "blinks", Analyzer("blinks", title, "Too few blinks.", Reads.FACES, "", FACE))
    people = [
        replace(person, evidence={**person.evidence, "blinks": steady(0.25, len(person.track.frames))})
        for person in case.analysis.people
    ]
    workbench = show_case(Case(replace(case.analysis, people=tuple(people)), case.video))
    panel, switch = workbench.evidence["blinks"], workbench.verdict.rows["blinks"].switch
    workbench.docks.reveal(panel)
    qtbot.waitUntil(lambda: "+0.25" in texts(panel) and title in lanes)
    assert np.allclose(lanes[title].values, 0.25) and np.allclose(panel.chart_views[0].chart.curves[0].y, 0.25)
    assert switch.text() == title and switch.isVisible() and switch.isChecked()
    qtbot.keyClick(workbench.view, Qt.Key.Key_6)
    assert window.session.case.state.settings.off == ("blinks",) and not switch.isChecked()

    show_case(case, "plain.fwcase")
    for named in workbench.evidence, workbench.verdict.rows:
        assert ("blinks" in named) == declared
    assert ("switch_blinks" in window.commands.by_name) == declared


def test_another_questions_evidence_follows_the_playhead(qtbot, window, show_case, case, lanes):
    analysis, times = case.analysis, case.analysis.times
    shots = (
        Stretch(1, "scene", "shot", times[:20], float(times[20]), {"grain": steady(-1.0, 20)}),
        Stretch(2, "scene", "shot", times[20:], 1.6, {"grain": steady(9.0, 20)}),
    )
    fits, skill = {"grain": Fit({"grain": 1.0}, {"grain": 0.0})}, {"grain": Skill(0.9, 50, 50)}
    analysis = analysis.with_calibration(replace(CALIBRATION, fits=fits, skill=skill), "scene")
    workbench = show_case(Case(replace(analysis, stretches=shots), case.video))
    assert "Evidence for Shot 1" in texts(workbench.verdict) and "Evidence for Person 2" in texts(workbench.verdict)
    window.session.seek(30)
    settle(qtbot, window)
    assert "Evidence for Shot 2" in texts(workbench.verdict)
    assert workbench.verdict.rows["grain"].figure.text().startswith("+")
    qtbot.waitUntil(lambda: "Grain" in lanes)
    assert lanes["Grain"].values[[5, 30]].tolist() == [-1, 9]
    workbench.verdict.rows["grain"].switch.click()
    assert window.session.case.verdict.questions["scene"].outcome == Outcome.NOT_ASSESSED


def test_a_later_releases_case_of_a_sound_file_opens(qtbot, window, lanes, tmp_path, monkeypatch):
    ffmpeg("-f", "lavfi", "-i", "sine=duration=3", tmp_path / "note.wav")
    with monkeypatch.context() as later:
        later.setitem(ANALYZERS, LOUDNESS.name, LOUDNESS)
        save_case(examine(tmp_path / "note.wav"), tmp_path / "note.fwcase")
    window.open(tmp_path / "note.fwcase")
    workbench = window.workbench
    qtbot.waitUntil(lambda: "Loudness" in lanes)
    assert workbench.view.placeholder == "This file holds only sound."
    assert workbench.verdict.rows["loudness"].switch.isVisible() and not window.commands["play"].isEnabled()


def test_each_finding_is_a_click_from_its_moment(qtbot, window, show_case, case):
    findings = Finding("freeze", 1.2, 1.4, "<b>Frozen</b>."), Finding("jump_cut", 0.4, 0.4, "A jump.", ("editing",))
    listed = show_case(Case(replace(case.analysis, findings=findings), case.video)).verdict.findings
    assert listed.isVisible() and "editing" in listed.item(0).text() and "<b>Frozen</b>" in listed.item(1).text()
    qtbot.waitUntil(lambda: listed.viewport().rect().contains(listed.visualItemRect(listed.item(1)).bottomLeft()))
    for position, frame in (1, 30), (0, 10):
        click_item(qtbot, listed, position)
        assert window.session.frame == frame
    assert not show_case(case, "plain.fwcase").verdict.findings.isVisible()


def test_an_older_case_shows_its_recorded_verdict_until_a_switch_applies_todays_rules(window, tmp_path):
    recorded = json.loads((FIXTURES / "format-1.json").read_text("utf-8"))
    window.open(Path(shutil.copy(FIXTURES / "format-1.fwcase", tmp_path)))
    panel = window.workbench.verdict
    assert signed(recorded["verdict"]["log10_lr"]) in panel.figure.text()
    assert panel.history.isVisible() and "0.1.0" in (before := panel.history.text())
    panel.rows["spectrum"].switch.click()
    assert "today's rules" in panel.history.text() and panel.history.text() != before
