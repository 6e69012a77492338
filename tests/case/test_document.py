"""An open case and its autosave, without a window."""

import shutil

import pytest

from framewitness import FramewitnessError, open_case
from framewitness.case.document import CaseDocument, load
from framewitness.case.file import save_case
from framewitness.case.recovery import orphans


@pytest.fixture
def errors():
    return []


@pytest.fixture
def document(case, tmp_path, errors):
    document = CaseDocument(errors.append)
    document.open(load(save_case(case, tmp_path / "a.fwcase")))
    document.case.changed.connect(lambda _: document.track(document.case))
    yield document
    document.release()


def notes_in(path):
    return [note.text for note in open_case(path).state.annotations]


def test_unsaved_work_outlives_its_owner_and_is_recovered_as_unsaved(document, errors):
    for number in range(5):
        document.case.annotate(number, str(number))
    document.autosaver.flush()
    assert document.unsaved and not orphans()
    document.release()
    heir = CaseDocument(errors.append)
    heir.open(load(*orphans()), recovered=True)
    assert heir.unsaved and heir.path is None and len(heir.case.state.annotations) == 5 and not orphans()
    heir.close()
    heir.release()
    assert not orphans() and not errors


def test_saving_deletes_the_autosave_and_moves_the_lock(document, tmp_path):
    document.case.annotate(0, "kept")
    document.save(tmp_path / "b.fwcase")
    document.autosaver.flush()
    assert not document.unsaved and not document.autosaver.path.exists() and notes_in(document.path) == ["kept"]
    load(tmp_path / "a.fwcase").release()
    with pytest.raises(FramewitnessError, match="another window"):
        load(tmp_path / "b.fwcase")


def test_an_edit_made_during_a_save_stays_unsaved_and_is_autosaved(document):
    def edit_meanwhile(write):
        document.case.annotate(0, "late")
        return write()

    document.save(document.path, run=edit_meanwhile)
    document.autosaver.flush()
    assert document.unsaved and notes_in(document.path) == [] and notes_in(document.autosaver.path) == ["late"]


def test_a_failed_save_or_autosave_says_so_and_loses_nothing(document, errors, tmp_path):
    shutil.rmtree(document.autosaver.path.parent)
    document.case.annotate(0, "kept")
    document.autosaver.flush()
    assert len(errors) == 1 and errors[0].startswith("Autosave failed. Cannot write")
    with pytest.raises(FramewitnessError):
        document.save(tmp_path / "absent" / "b.fwcase")
    assert document.unsaved and document.is_at(tmp_path / "a.fwcase")
    document.autosaver.path.parent.mkdir()
    document.case.annotate(1, "more")
    document.autosaver.flush()
    assert notes_in(document.autosaver.path) == ["kept", "more"]


def test_the_bare_analysis_of_a_short_video_is_not_unsaved_work(case, errors):
    document = CaseDocument(errors.append)
    document.open(load(case.video))
    document.track(case)
    assert not document.unsaved and document.suggested_path(".pdf") == case.video.with_suffix(".pdf")
    case.switch("pulse", on=False)
    assert document.unsaved
    document.release()
