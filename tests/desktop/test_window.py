import shutil

import numpy as np
import psutil
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QInputDialog, QLabel, QMessageBox, QWidget

from framewitness import FramewitnessError, open_case
from framewitness.case.file import save_case
from framewitness.case.recovery import orphans
from framewitness.media import Video, pictures
from framewitness_desktop import document, exports
from framewitness_desktop.help import show_shortcuts
from framewitness_desktop.navigation import parse_position
from videos import number_of

Key, LEFT, CONTROL = Qt.Key, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ControlModifier
SLOW = 120_000


def drop(window, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    window.dropEvent(QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier))


def drag(qtbot, view, start, end):
    """Between two points of the picture."""
    qtbot.mousePress(view, LEFT, pos=view.placement().map(QPoint(*start)))
    qtbot.mouseRelease(view, LEFT, pos=view.placement().map(QPoint(*end)))


def settle(qtbot, window):
    qtbot.waitUntil(
        lambda: not window.analyser.running and window.session.shown_frame == window.session.frame, timeout=SLOW
    )


def texts(widget):
    return " ".join(label.text() for label in widget.findChildren(QLabel) if label.isVisible())


def test_a_whole_investigation(qtbot, window, new_window, pair_clip, case, tmp_path, monkeypatch):
    session, reached = window.session, []
    session.changed.connect(lambda _: session.case and reached.append(session.case.analysis.reached))
    drop(window, pair_clip)
    bench = window.bench
    assert bench.progress.isVisible()
    settle(qtbot, window)
    assert session.case.verdict == case.verdict and min(reached) < 40 and not bench.progress.isVisible()

    qtbot.mouseClick(bench.timeline, LEFT, pos=QPoint(round(bench.timeline.axis.x(0.82)), 30))
    qtbot.keyClick(bench.view, Key.Key_Right)
    settle(qtbot, window)
    assert session.shown_frame == 21 and np.array_equal(bench.view.image, Video(pair_clip).read(21).image)

    assert session.person.id == 2
    qtbot.wait(100)
    face, profile = bench.face.picture.image, bench.spectrum.picture.image
    qtbot.mouseClick(
        bench.people.list.viewport(), LEFT, pos=bench.people.list.visualItemRect(bench.people.list.item(0)).center()
    )
    assert "Evidence for Person 1" in texts(bench.verdict)
    assert not np.array_equal(bench.face.picture.image, face) and not np.array_equal(
        bench.spectrum.picture.image, profile
    )

    figure = bench.verdict.figure.text()
    qtbot.mouseClick(bench.verdict.rows["spatial"].switch, LEFT, pos=QPoint(8, 10))
    assert bench.verdict.figure.text() != figure and figure in bench.verdict.default.text()

    monkeypatch.setattr(QInputDialog, "getText", lambda *_: ("<b>seam</b>", True))
    qtbot.keyClick(bench.view, Key.Key_B)
    drag(qtbot, bench.view, (320, 60), (440, 180))
    qtbot.keyClick(bench.view, Key.Key_N)
    qtbot.keyClicks(bench.notes.entry, "a mistake 1")
    qtbot.keyClick(bench.notes.entry, Key.Key_Return)
    assert bench.notes.list.count() == 2
    qtbot.keyClick(bench.view, Key.Key_Z, CONTROL)
    assert bench.notes.list.count() == 1 and "<b>seam</b>" in bench.notes.list.item(0).text()
    bench.notes.search.setText("absent")
    assert bench.notes.list.count() == 0

    bench.reveal(bench.details)
    qtbot.keyClicks(bench.details.conclusion, "Still being typed")
    monkeypatch.setattr(document, "ask_where", lambda *_: tmp_path / "a.fwcase")
    qtbot.keyClick(bench.view, Key.Key_S, CONTROL)
    verdict = session.case.verdict
    assert "unsaved" not in window.windowTitle() and window.close()

    again = new_window()
    again.open(tmp_path / "a.fwcase")
    state = again.session.case.state
    assert not again.analyser.running and state.verdict == verdict and state.details.conclusion == "Still being typed"
    assert state.annotations[0].first == 21 and state.annotations[0].points == pytest.approx((320, 60, 440, 180), abs=2)
    assert not again.bench.verdict.rows["spatial"].switch.isChecked()


def test_a_bad_file_gets_a_sentence_and_leaves_the_case_open(bench, tmp_path):
    (tmp_path / "<i>.mp4").touch()
    bench.host.open(tmp_path / "<i>.mp4")
    complaint = bench.host.complaint
    assert complaint.text().endswith("<i>.mp4 is empty.") and complaint.textFormat() == Qt.TextFormat.PlainText
    assert bench.session.case is not None


def test_stepping_and_playing_show_the_right_frames(qtbot, window, faceless_clip):
    window.open(faceless_clip)
    settle(qtbot, window)
    bench, session, seen = window.bench, window.session, []
    assert "No face was found" in texts(bench.verdict)
    session.shown.connect(lambda: session.video and seen.append((session.shown_frame, number_of(session.image))))
    for key in Key.Key_End, Key.Key_Left, Key.Key_I, Key.Key_Left, Key.Key_J:
        qtbot.keyClick(bench.view, key)
    qtbot.waitUntil(lambda: session.shown_frame == 0 and not bench.player.direction)
    session.mark(10, 15)
    bench.action["loop"].trigger()
    start = len(seen)
    qtbot.keyClick(bench.view, Key.Key_L)
    qtbot.waitUntil(lambda: (np.diff([frame for frame, _ in seen[start:]]) < 0).any())
    qtbot.keyClick(bench.view, Key.Key_K)
    assert all(frame == number for frame, number in seen) and all(10 <= frame <= 15 for frame, _ in seen[start:])


def test_heat_is_drawn_on_the_altered_face_alone(qtbot, bench):
    def picture():
        image = bench.view.grab().toImage()
        return np.array(image.constBits(), np.uint8).reshape(image.height(), -1, 4)[40:].astype(int)

    bench.heatmaps.set(visible=False)
    plain = picture()
    for model in "swift", "keen":
        bench.heatmaps.set(model, visible=True)
        qtbot.waitUntil(lambda: all(map(bench.heatmaps.of, bench.session.case.analysis.people)), timeout=SLOW)
        left, right = (half.sum() for half in np.array_split(np.abs(picture() - plain), 2, axis=1))
        assert right > 2 * left + 1000


def test_corrections_can_be_undone(qtbot, bench, monkeypatch):
    session, case = bench.session, bench.session.case
    session.seek(20)
    settle(qtbot, bench.host)
    bench.action["split"].trigger()
    assert bench.people.list.count() == 3
    monkeypatch.setattr(QInputDialog, "getItem", lambda *_, **__: ("Person 3", True))
    session.choose(2)
    bench.action["merge"].trigger()
    bench.action["exclude"].trigger()
    assert case.verdict.person == 1 and case.default_verdict.person == 2
    bench.action["region"].trigger()
    drag(qtbot, bench.view, (260, 2), (510, 250))
    settle(qtbot, bench.host)
    assert bench.people.list.count() == 1 and "Only part of the picture" in texts(bench.verdict)
    counts = []
    for _ in range(4):
        bench.action["undo"].trigger()
        counts.append((bench.people.list.count(), case.state.settings.excluded))
    assert counts == [(2, (2,)), (2, ()), (3, ()), (2, ())]
    assert [entry.action for entry in case.log[2:6]] == ["correct", "correct", "exclude", "analyse"]


def test_stopping_or_crashing_keeps_the_notes_and_the_last_analysis(qtbot, bench):
    case = bench.session.case
    case.annotate(2, "keep")
    for crash in False, True:
        bench.action["again"].trigger()
        qtbot.waitUntil(lambda: not case.analysis.complete, timeout=SLOW)
        if crash:
            psutil.Process(bench.analyser._worker._process.pid).kill()
        else:
            qtbot.mouseClick(bench.stop_button, LEFT)
        settle(qtbot, bench.host)
        assert case.analysis.complete and case.state.annotations[0].text == "keep"
        assert ("crashed" in bench.host.complaint.text()) == crash


def test_closing_asks_and_a_killed_window_is_recovered(qtbot, bench, answer, new_window):
    bench.session.case.annotate(4, "unsaved")
    answer.button = QMessageBox.StandardButton.Cancel
    assert not bench.host.close() and answer.asked == 1
    autosave = bench.document._autosave
    qtbot.waitUntil(autosave.path.exists)
    assert not orphans()
    autosave.release()  # As the end of its process would.
    second = new_window()
    next(button for button in second.findChildren(QAbstractButton) if button.text().startswith("Recover")).click()
    assert second.session.case.state.annotations[0].text == "unsaved" and "unsaved" in second.windowTitle()


def test_a_case_open_in_one_window_is_refused_in_another(bench, new_window):
    second = new_window()
    second.open(bench.document.path)
    assert "another window" in second.complaint.text() and second.session.case is None


def test_a_case_without_its_video_shows_its_key_frames(qtbot, window, case, pair_clip, tmp_path):
    case.video = type(pair_clip)(shutil.copy(pair_clip, tmp_path))
    save_case(case, tmp_path / "a.fwcase")
    case.video.unlink()
    window.open(tmp_path / "a.fwcase")
    assert window.session.video is None and window.bench.view.image.shape == (256, 512, 3)
    with pytest.raises(FramewitnessError, match="different file"):
        window.bench.document.locate(tmp_path / "a.fwcase")
    window.bench.document.locate(pair_clip)
    assert window.bench.action["play"].isEnabled()


def test_comparison_follows_with_an_offset_and_shares_the_zoom(qtbot, bench, faceless_clip):
    bench.compare.open(Video(faceless_clip))
    bench.compare.offset.setValue(0.4)
    bench.session.seek(5)
    qtbot.waitUntil(lambda: bench.compare.viewer.image is not None and number_of(bench.compare.viewer.image) == 15)
    scale = bench.compare.viewer.placement().m11()
    bench.action["zoom_in"].trigger()
    assert bench.compare.viewer.placement().m11() == pytest.approx(1.5 * scale)


def test_every_panel_fits_and_shows_text_as_text(qtbot, bench):
    for panel in bench.docks:
        bench.reveal(panel)
        QApplication.processEvents()
    bench.reveal(bench.gallery)
    qtbot.waitUntil(lambda: bench.gallery.most.count() and not bench.gallery.most.item(0).icon().isNull())
    bench.host.set_theme("Light")
    assert bench.timeline.palette().base().color().lightness() > 200
    assert bench.host.size().toTuple() == (1366, 768)
    markup = {label.text() for label in bench.findChildren(QLabel) if label.textFormat() != Qt.TextFormat.PlainText}
    assert markup <= {"", "Case number", "Examiner"}
    ours = [
        widget
        for widget in bench.findChildren(QWidget)
        if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy()
    ]
    nameless = [w for w in ours if w.isVisible() and not (w.accessibleName() or isinstance(w, QAbstractButton))]
    assert {type(widget).__name__ for widget in nameless} <= {"QLineEdit", "QTabBar"}  # Parts of Qt's own widgets.
    keys = [key.toString() for action in bench.action.values() for key in action.shortcuts()]
    assert len(keys) == len(set(keys)) and all(keys) and show_shortcuts(bench.host, bench.host.menus).isVisible()


def test_exports_from_the_menu(bench, tmp_path, monkeypatch):
    monkeypatch.setattr(exports, "ask_where", lambda _parent, _title, suggestion, _kind: suggestion)
    for name in "report", "embedded", "frame":
        bench.action[name].trigger()
    assert (tmp_path / "open.pdf").read_bytes().startswith(b"%PDF") and open_case(
        tmp_path / "open-copy.fwcase"
    ).embedded
    assert np.array_equal(pictures.decode((tmp_path / "open-frame-0.png").read_bytes()), bench.session.image)


def test_a_dropped_folder_becomes_a_ranked_queue(qtbot, window, face_clip, pair_clip, tmp_path):
    for name, clip in ("a.mp4", face_clip), ("b.mp4", pair_clip):
        shutil.copy(clip, tmp_path / name)
    drop(window, tmp_path)
    table = window.queue.table
    qtbot.waitUntil(lambda: window.queue.progress.value() == 1, timeout=SLOW)
    table.itemActivated.emit(table.topLevelItem(0), 0)
    assert window.session.case.analysis.source.name == "a.mp4" and not window.analyser.running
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
