"""Ordinary files open whatever they are called, and their boxes and heat lie on the face."""

import shutil

import cv2
import numpy as np
from PIL import Image
from PySide6.QtCore import QPointF

from content_credentials import AUTHORITY, picture, sign
from framewitness import examine
from framewitness_desktop.dialogs.trust import TrustDialog
from videos import altered, face_frames, ffmpeg, portrait, write
from windows import SLOW, drop, pixels, settle


def changed_area(workbench, change):
    """Where on the picture, as left, top, right and bottom, the view looks different after `change`."""
    before = pixels(workbench.view)
    change()
    different = np.abs(pixels(workbench.view) - before).max(axis=2) > 12
    different[:40] = False  # The heat's legend.
    rows, columns = np.nonzero(different)
    to_picture = workbench.view.placement().inverted()[0]
    corners = [to_picture.map(QPointF(end(columns), end(rows))) for end in (np.min, np.max)]
    return np.array([corner.toTuple() for corner in corners]).ravel()


def assert_drawn_on_the_face(qtbot, window):
    workbench, session = window.workbench, window.session
    settle(qtbot, window)
    qtbot.waitUntil(lambda: workbench.heatmaps.of(session.person) is not None, timeout=SLOW)
    box = session.person.track.boxes[session.row]
    margin = 0.2 * (box[2] - box[0])
    heat = changed_area(workbench, window.commands["heat"].trigger)
    assert (heat[:2] > box[:2] - margin).all() and (heat[2:] < box[2:] + margin).all()
    outline = changed_area(workbench, window.commands["boxes"].trigger)
    assert np.allclose(outline[[0, 2, 3]], box[[0, 2, 3]], atol=3)  # The label stands above the top.
    for command in "heat", "boxes":
        window.commands[command].trigger()
    return heat


def test_a_sideways_face_in_a_misnamed_picture(qtbot, window, typed, tmp_path):
    upright, heats = altered(portrait(0)), []
    for turns in 0, 1:
        Image.fromarray(np.rot90(upright, turns)).save(path := tmp_path / f"{turns}.dat", "WEBP", lossless=True)
        typed.append(path)
        window.browse()
        heats.append(assert_drawn_on_the_face(qtbot, window))
        assert np.array_equal(window.session.image, np.rot90(upright, turns))
    left, top, right, bottom = heats[0]
    assert np.allclose(heats[1], [top, 256 - right, bottom, 256 - left], atol=12)


def test_frames_that_change_size(qtbot, window, show_case, tmp_path):
    frames = list(face_frames(12, fake=True))
    parts = frames[:6], [np.pad(cv2.resize(frame, (320, 320)), ((0, 0), (192, 0), (0, 0))) for frame in frames[6:]]
    streams = [ffmpeg("-i", write(tmp_path / "part.mp4", part), "-c", "copy", "-f", "h264", "-") for part in parts]
    (path := tmp_path / "call.264").write_bytes(b"".join(streams))
    show_case(examine(path))
    for frame, shape in (2, (256, 256, 3)), (9, (320, 512, 3)):
        window.session.seek(frame)
        settle(qtbot, window)
        person = next(each for each in window.session.case.analysis.people if each.track.row(frame) is not None)
        window.session.select("face", person.id)
        assert_drawn_on_the_face(qtbot, window)
        assert window.session.image.shape == shape


def test_a_face_that_is_zoomed_out_of_sight_takes_its_label_with_it(window, workbench):
    window.session.select("face", 2)
    window.commands["zoom_face"].trigger()
    box = window.session.person.track.boxes[window.session.row]
    assert changed_area(workbench, window.commands["boxes"].trigger)[0] > box[0] - 3


def test_the_queue_takes_files_by_content(qtbot, window, faceless_clip, tmp_path):
    shutil.copy(faceless_clip, tmp_path / "clip.download")
    drop(window, tmp_path)
    qtbot.waitUntil(lambda: window.queue.progress.value() == 1, timeout=SLOW)
    row = window.queue.table.topLevelItem(0)
    assert (row.text(0), row.text(2)) == ("clip.download", "Could not assess")


def test_a_trust_list_chosen_in_the_window_confirms_a_signer(qtbot, window, typed, tmp_path, monkeypatch):
    (tmp_path / "list.pem").write_bytes(AUTHORITY.pem)
    (tmp_path / "signed.jpg").write_bytes(sign(picture())[0])
    drop(window, tmp_path / "signed.jpg")
    settle(qtbot, window)
    assert "not confirmed" in window.workbench.verdict.credentials.text()

    def use(dialog):
        typed.extend([tmp_path / "signed.jpg", tmp_path / "list.pem"])
        dialog.choose_button.click()
        assert "not a trust list" in dialog.status.text() and dialog.names.count() == 0
        dialog.choose_button.click()
        return "Example Authority" in dialog.names.item(0).text()

    monkeypatch.setattr(TrustDialog, "exec", use)
    window.commands["trusted_signers"].trigger()
    settle(qtbot, window)
    summary = window.workbench.verdict.credentials.text()
    assert "Example News Agency" in summary and "not confirmed" not in summary
