"""The overwrite rule, which every writer goes through."""

import numpy as np
import pytest

from framewitness import FramewitnessError
from framewitness.media import pictures
from framewitness.spreadsheet import write_rows
from framewitness.storage import check_outputs, disown, overwriting, replacing

MP4, PDF = b"\0\0\0\x20ftypisom", b"%PDF-1.7 /Title (Framewitness report) %%EOF"


def put(path, data, **options):
    with replacing(path, **options) as draft:
        draft.write_bytes(data)


@pytest.mark.parametrize(
    "content",
    [
        MP4,
        b"\x89PNG\r\n",
        b"RIFF....WAVE",
        b"-----BEGIN PRIVATE KEY-----",
        b"PK\x03\x04",
        b"a letter",
        b"%PDF-1.7 %%EOF",
        PDF + b" a comment added in a viewer %%EOF",
        b'{\n "mine": 1}',
        b"frame,seconds,person,my column",
    ],
)
def test_a_file_that_we_did_not_write_is_replaced_only_on_request(content, tmp_path):
    (path := tmp_path / "report.pdf").write_bytes(content)
    for attempt in lambda: put(path, PDF), lambda: put(path, content + b" "), lambda: check_outputs([path], []):
        with pytest.raises(FramewitnessError, match="choose another name"):
            attempt()
    assert path.read_bytes() == content and list(tmp_path.iterdir()) == [path]
    put(path, PDF, overwrite=True)
    assert path.read_bytes() == PDF


def test_our_own_output_is_replaced_until_somebody_changes_it(tmp_path):
    path = tmp_path / "a.png"
    for shade in 0, 200:
        pictures.write(np.full((4, 4, 3), shade, np.uint8), path)
    assert pictures.decode(path.read_bytes()).min() == 200
    path.write_bytes(path.read_bytes() + b"painted on")
    with pytest.raises(FramewitnessError, match="has changed since"):
        pictures.write(np.zeros((4, 4, 3), np.uint8), path)
    with overwriting():
        pictures.write(np.zeros((4, 4, 3), np.uint8), path)
    assert pictures.decode(path.read_bytes()).max() == 0


def test_our_own_video_is_kept_from_another_type_and_once_it_is_evidence(tmp_path):
    put(path := tmp_path / "a.mp4", MP4)
    with pytest.raises(FramewitnessError, match="another type of file"):
        put(path, PDF)
    disown(path)
    with pytest.raises(FramewitnessError, match="already exists"):
        put(path, MP4 + b"other")
    assert path.read_bytes() == MP4


def test_our_documents_are_recognised_on_another_computer(tmp_path, monkeypatch):
    write_rows(table := tmp_path / "a.csv", ["frame", "seconds", "person", "notes"], [])
    monkeypatch.setenv("FRAMEWITNESS_DATA", str(tmp_path / "elsewhere"))
    write_rows(table, ["frame", "seconds", "person", "notes"], [[7, 0.28, 1, ""]])
    assert "0.28" in table.read_text("utf-8-sig")


def test_a_file_that_appears_during_the_export_is_kept(tmp_path):
    path = tmp_path / "a.mp4"
    with pytest.raises(FramewitnessError, match="already exists"), replacing(path) as draft:
        draft.write_bytes(MP4)
        path.write_bytes(MP4 + b"evidence")
    assert path.read_bytes().endswith(b"evidence")


def test_no_request_lets_an_output_replace_its_input(tmp_path):
    put(path := tmp_path / "a.mp4", MP4)
    with overwriting(), pytest.raises(FramewitnessError, match="being examined"):
        check_outputs([path], [path])
