import shutil

import numpy as np
import psutil
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QAbstractButton, QApplication, QInputDialog, QLabel, QMessageBox, QWidget

from framewitness import FramewitnessError
from framewitness.case.file import save_case
from framewitness.case.heat import stored_heat
from framewitness.case.recovery import orphans
from framewitness.media import Video
from framewitness_desktop.commands.file import locate_video
from framewitness_desktop.dialogs.help import show_shortcuts
from framewitness_desktop.playback.navigation import parse_position
from videos import number_of
from windows import LEFT, SLOW, click_item, drag, drop, pixels, settle, texts

Key, CONTROL = Qt.Key, Qt.KeyboardModifier.ControlModifier


def test_a_whole_investigation(qtbot, window, new_window, pair_clip, case, tmp_path, typed, monkeypatch):
    session, reached = window.session, []
    session.changed.connect(lambda _: session.case and reached.append(session.case.analysis.reached))
    drop(window, pair_clip)
    workbench = window.workbench
    assert workbench.progress.isVisible()
    settle(qtbot, window)
    assert session.case.verdict == case.verdict and min(reached) < 40 and not workbench.progress.isVisible()

    qtbot.mouseClick(workbench.timeline, LEFT, pos=QPoint(round(workbench.timeline.axis.x(0.82)), 30))
    qtbot.keyClick(workbench.view, Key.Key_Right)
    settle(qtbot, window)
    assert session.shown_frame == 21 and np.array_equal(workbench.view.image, Video(pair_clip).read(21).image)

    assert session.person.id == 2
    qtbot.wait(100)
    face, profile = workbench.face.picture.image, workbench.evidence["spectrum"].inset.image
    click_item(qtbot, workbench.people.list, 0)
    assert "Evidence for Person 1" in texts(workbench.verdict)
    assert not np.array_equal(workbench.face.picture.image, face) and not np.array_equal(
        workbench.evidence["spectrum"].inset.image, profile
    )

    figure = workbench.verdict.figure.text()
    qtbot.mouseClick(workbench.verdict.rows["spatial"].switch, LEFT, pos=QPoint(8, 10))
    assert workbench.verdict.figure.text() != figure and figure in workbench.verdict.default.text()

    monkeypatch.setattr(QInputDialog, "getText", lambda *_: ("<b>seam</b>", True))
    qtbot.keyClick(workbench.view, Key.Key_B)
    drag(qtbot, workbench.view, (320, 60), (440, 180))
    qtbot.keyClick(workbench.view, Key.Key_N)
    qtbot.keyClicks(workbench.notes.entry, "a mistake 1")
    qtbot.keyClick(workbench.notes.entry, Key.Key_Return)
    assert workbench.notes.list.count() == 2
    qtbot.keyClick(workbench.view, Key.Key_Z, CONTROL)
    assert workbench.notes.list.count() == 1 and "<b>seam</b>" in workbench.notes.list.item(0).text()
    workbench.notes.search.setText("absent")
    assert workbench.notes.list.count() == 0

    workbench.docks.reveal(workbench.details)
    qtbot.keyClicks(workbench.details.conclusion, "Still being typed")
    typed.append(tmp_path / "a")
    qtbot.keyClick(workbench.view, Key.Key_S, CONTROL)
    verdict = session.case.verdict
    assert "unsaved" not in window.windowTitle() and window.close()

    again = new_window()
    again.open(tmp_path / "a.fwcase")
    state = again.session.case.state
    assert (
        not again.workbench.analyser.running
        and state.verdict == verdict
        and state.details.conclusion == "Still being typed"
    )
    assert state.annotations[0].first == 21 and state.annotations[0].points == pytest.approx((320, 60, 440, 180), abs=2)
    assert not again.workbench.verdict.rows["spatial"].switch.isChecked()


def test_a_bad_file_gets_a_sentence_and_leaves_the_case_open(window, workbench, tmp_path):
    (tmp_path / "<i>.mp4").touch()
    window.open(tmp_path / "<i>.mp4")
    error_box = window.error_box
    assert error_box.text().endswith("<i>.mp4 is empty.") and error_box.textFormat() == Qt.TextFormat.PlainText
    assert workbench.session.case is not None


def test_stepping_and_playing_show_the_right_frames(qtbot, window, faceless_clip):
    window.open(faceless_clip)
    settle(qtbot, window)
    workbench, session, seen = window.workbench, window.session, []
    assert "No face was found" in texts(workbench.verdict)
    session.shown.connect(lambda: session.video and seen.append((session.shown_frame, number_of(session.image))))
    for key in Key.Key_End, Key.Key_Left, Key.Key_I, Key.Key_Left, Key.Key_J:
        qtbot.keyClick(workbench.view, key)
    qtbot.waitUntil(lambda: session.shown_frame == 0 and not workbench.player.direction)
    session.mark_range(10, 15)
    window.commands["loop"].trigger()
    start = len(seen)
    qtbot.keyClick(workbench.view, Key.Key_L)
    qtbot.waitUntil(lambda: (np.diff([frame for frame, _ in seen[start:]]) < 0).any())
    qtbot.keyClick(workbench.view, Key.Key_K)
    assert all(frame == number for frame, number in seen) and all(10 <= frame <= 15 for frame, _ in seen[start:])


def test_heat_is_drawn_on_the_altered_face_alone(qtbot, workbench):
    def picture():
        return pixels(workbench.view)[40:]

    workbench.heatmaps.set(visible=False)
    plain = picture()
    for model in "combined", "swift", "keen":
        workbench.heatmaps.set(model, visible=True)
        qtbot.waitUntil(lambda: all(map(workbench.heatmaps.of, workbench.session.case.analysis.people)), timeout=SLOW)
        left, right = (half.sum() for half in np.array_split(np.abs(picture() - plain), 2, axis=1))
        assert right > 2 * left + 1000


def test_the_window_starts_with_the_heat_map_that_exports_show(qtbot, window, workbench):
    person = workbench.session.case.analysis.people[-1]
    workbench.session.seek(3)
    settle(qtbot, window)
    assert workbench.toolbar.model.currentText() == "combined"
    assert np.array_equal(workbench.heatmaps.of(person).logits, stored_heat(person, 3).logits)


def test_corrections_can_be_undone(qtbot, window, workbench, monkeypatch):
    session, case = workbench.session, workbench.session.case
    session.seek(20)
    settle(qtbot, window)
    window.commands["split"].trigger()
    assert workbench.people.list.count() == 3
    monkeypatch.setattr(QInputDialog, "getItem", lambda *_, **__: ("Person 3", True))
    session.select("face", 2)
    window.commands["merge"].trigger()
    window.commands["exclude"].trigger()
    assert case.verdict.person == 1 and case.default_verdict.person == 2
    window.commands["region"].trigger()
    drag(qtbot, workbench.view, (260, 2), (510, 250))
    settle(qtbot, window)
    assert workbench.people.list.count() == 1 and "Only part of the picture" in texts(workbench.verdict)
    counts = []
    for _ in range(4):
        window.commands["undo"].trigger()
        counts.append((workbench.people.list.count(), case.state.settings.excluded))
    assert counts == [(2, (2,)), (2, ()), (3, ()), (2, ())]
    assert [entry.action for entry in case.log[2:6]] == ["correct", "correct", "exclude", "analyse"]


def test_stopping_or_crashing_keeps_the_notes_and_the_last_analysis(qtbot, window, workbench):
    case = workbench.session.case
    case.annotate(2, "keep")
    for crash in False, True:
        window.commands["analyse_everything"].trigger()
        qtbot.waitUntil(lambda: not case.analysis.complete, timeout=SLOW)
        if crash:
            psutil.Process(workbench.analyser.runner._worker._process.pid).kill()
        else:
            qtbot.mouseClick(workbench.progress.stop_button, LEFT)
        settle(qtbot, window)
        assert case.analysis.complete and case.state.annotations[0].text == "keep"
        assert ("crashed" in window.error_box.text()) == crash


def test_closing_asks_and_a_killed_window_is_recovered(qtbot, window, workbench, answer, new_window):
    workbench.session.case.annotate(4, "unsaved")
    answer.button = QMessageBox.StandardButton.Cancel
    assert not window.close() and len(answer.asked) == 1
    autosave = workbench.document.autosaver
    qtbot.waitUntil(autosave.path.exists)
    assert not orphans()
    autosave.release()  # As the end of its process would.
    second = new_window()
    next(button for button in second.findChildren(QAbstractButton) if button.text().startswith("Recover")).click()
    assert second.session.case.state.annotations[0].text == "unsaved" and "unsaved" in second.windowTitle()


def test_a_case_open_in_one_window_is_refused_in_another(window, workbench, new_window):
    second = new_window()
    second.open(workbench.document.path)
    assert "another window" in second.error_box.text() and second.session.case is None


def test_a_case_without_its_video_shows_its_key_frames(qtbot, window, case, pair_clip, tmp_path, typed):
    case.video = type(pair_clip)(shutil.copy(pair_clip, tmp_path))
    save_case(case, tmp_path / "a.fwcase")
    case.video.unlink()
    window.open(tmp_path / "a.fwcase")
    assert window.session.video is None and window.workbench.view.image.shape == (256, 512, 3)
    typed += [tmp_path / "a.fwcase", pair_clip]
    with pytest.raises(FramewitnessError, match="different file"):
        locate_video(window.workbench)
    locate_video(window.workbench)
    assert window.commands["play"].isEnabled()


def test_comparison_follows_with_an_offset_and_shares_the_zoom(qtbot, window, workbench, faceless_clip):
    workbench.compare.open(Video(faceless_clip))
    workbench.compare.offset.setValue(0.4)
    workbench.session.seek(5)
    qtbot.waitUntil(
        lambda: workbench.compare.viewer.image is not None and number_of(workbench.compare.viewer.image) == 15
    )
    scale = workbench.compare.viewer.placement().m11()
    window.commands["zoom_in"].trigger()
    assert workbench.compare.viewer.placement().m11() == pytest.approx(1.5 * scale)


def test_every_panel_fits_and_shows_text_as_text(qtbot, window, workbench):
    for panel in workbench.docks.by_panel:
        workbench.docks.reveal(panel)
        QApplication.processEvents()
    workbench.docks.reveal(workbench.gallery)
    qtbot.waitUntil(lambda: workbench.gallery.most.count() and not workbench.gallery.most.item(0).icon().isNull())
    window.set_theme("Light")
    assert workbench.timeline.palette().base().color().lightness() > 200
    assert window.size().toTuple() == (1366, 768)
    markup = {label.text() for label in workbench.findChildren(QLabel) if label.textFormat() != Qt.TextFormat.PlainText}
    assert markup <= {"", "Case number", "Examiner"}
    ours = [
        widget
        for widget in workbench.findChildren(QWidget)
        if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy()
    ]
    nameless = [w for w in ours if w.isVisible() and not (w.accessibleName() or isinstance(w, QAbstractButton))]
    assert {type(widget).__name__ for widget in nameless} <= {"QLineEdit", "QTabBar"}  # Parts of Qt's own widgets.
    keys = [key.toString() for action in window.commands.by_name.values() for key in action.shortcuts()]
    assert len(keys) == len(set(keys)) and all(keys) and show_shortcuts(window, window.menus).isVisible()


def test_a_dropped_folder_becomes_a_ranked_queue(qtbot, window, face_clip, pair_clip, tmp_path):
    for name, clip in ("a.mp4", face_clip), ("b.mp4", pair_clip):
        shutil.copy(clip, tmp_path / name)
    drop(window, tmp_path)
    table = window.queue.table
    qtbot.waitUntil(lambda: window.queue.progress.value() == 1, timeout=SLOW)
    table.itemActivated.emit(table.topLevelItem(0), 0)
    assert window.session.case.analysis.source.name == "a.mp4" and not window.workbench.analyser.running
    qtbot.waitUntil(lambda: window.queue.progress.value() == 2, timeout=SLOW)
    assert [table.topLevelItem(n).text(0) for n in (0, 1)] == ["b.mp4", "a.mp4"] and not table.topLevelItem(0).icon(
        0
    ).isNull()


def test_positions_as_people_type_them():
    times = np.arange(3000) / 29.97
    typed = {" 120 ": 120, "4.0": 119, "4,5 s": 134, "1:02.5": 1873, "00:00.033": 1, "0:01:00": 1798}
    assert {text: parse_position(text, times) for text in typed} == typed
    for text in "", "-1", "3000", "1,200", "2:00", "soon":
        with pytest.raises(FramewitnessError):
            parse_position(text, times)
