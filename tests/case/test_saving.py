"""No save loses work, evidence or a signature, and no copy of the evidence is left behind."""

import gc
import multiprocessing
import os
import signal
import subprocess
import sys
import time
import zipfile
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest

from case_files import FIXTURES, members
from framewitness import ErrorCode, FramewitnessError, open_case
from framewitness.case import embedded, export, signing
from framewitness.case.file import check_case_output, save_case
from framewitness.case.lock import hold
from framewitness.case.model import Case
from framewitness.case.verify import verify
from records_for_tests import analysis_of, person_of
from saving import keep_saving

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's unnamed files and limits")


@pytest.fixture
def saved(case, tmp_path):
    case.annotate(3, "a note")
    save_case(case, tmp_path / "a.fwcase")
    return tmp_path / "a.fwcase"


@pytest.fixture
def key(tmp_path_factory):
    return signing.create_key(tmp_path_factory.mktemp("key") / "key.pem")


@pytest.mark.parametrize("holds", ["another video", "signed", "copy of the video", "notes", "weight"])
def test_a_case_that_holds_more_is_replaced_only_on_request(holds, case, key, pair_clip, tmp_path):
    other, path = Case(analysis_of() if holds == "another video" else case.analysis, pair_clip), tmp_path / "a.fwcase"
    if holds == "notes":
        other.annotate(0, "mine")
    if holds == "weight":
        other.weigh("spatial", 0.5)
    save_case(other, path, embed=holds == "copy of the video", key=key if holds == "signed" else None)
    before = path.read_bytes()
    for attempt in lambda: save_case(case, path), lambda: check_case_output(path, pair_clip):
        with pytest.raises(FramewitnessError, match=holds.replace("weight", "corrections")) as refusal:
            attempt()
        assert refusal.value.code == ErrorCode.WOULD_OVERWRITE and path.read_bytes() == before
    save_case(case, path, overwrite=True)
    assert open_case(path).log == case.log


def test_a_script_that_annotates_and_saves_can_be_run_again(pair_analysis, pair_clip, key, tmp_path):
    for notes in 1, 1, 2:
        case = Case(pair_analysis, pair_clip)
        for frame in range(notes):
            case.annotate(frame, "The jaw line doubles here.")
        assert save_case(case, tmp_path / "a.fwcase", embed=True, key=key) == tmp_path / "a.fwcase"
    assert len(open_case(tmp_path / "a.fwcase").state.annotations) == 2


def test_only_its_own_window_saves_to_an_open_case(saved, case, pair_clip):
    lock, unrelated = hold(saved), hold(saved.with_name("b.fwcase"))
    attempts = [lambda: check_case_output(saved, pair_clip), lambda: save_case(case, saved, lock=unrelated)]
    for attempt in *attempts, lambda: save_case(case, saved, overwrite=True):
        with pytest.raises(FramewitnessError, match="another window"):
            attempt()
    assert save_case(case, saved, lock=lock) == saved and lock.is_locked


def test_edits_to_a_signed_case_go_to_a_new_version(case, key, tmp_path):
    save_case(case, path := tmp_path / "a.fwcase", key=key)
    signed, mine, theirs = path.read_bytes(), open_case(path), open_case(path)
    assert save_case(mine, path) == path and mine.signer == signing.fingerprint(signing.public_hex(key))
    for editor, name in (mine, "a-v2"), (theirs, "a-v3"), (mine, "a-v2"):
        editor.annotate(0, name)
        assert save_case(editor, path) == tmp_path / f"{name}.fwcase"
    assert path.read_bytes() == signed and len(open_case(tmp_path / "a-v2.fwcase").state.annotations) == 2


def test_a_second_signer_leaves_the_first_signature(case, key, tmp_path, command):
    save_case(case, path := tmp_path / "a.fwcase", key=key)
    second = command("keygen", tmp_path / "second.pem")[1].split()[-1]
    assert command("sign", path, "--key", tmp_path / "second.pem")[0] == 0
    assert not verify(path, signer=signing.fingerprint(signing.public_hex(key))).altered
    assert not verify(tmp_path / "a-v2.fwcase", signer=second).altered


def test_saving_again_keeps_the_video_that_was_put_inside(case, tmp_path):
    save_case(case, path := tmp_path / "a.fwcase", embed=True)
    save_case(case, path)
    assert "source/video" in members(path)


@pytest.mark.parametrize("option", ["report", "csv", "json", "mp4", "copy"])
def test_no_export_replaces_a_video_a_key_or_a_case_unasked(option, saved, face_clip, tmp_path, command):
    signing.create_key(tmp_path / "key.pem")
    (tmp_path / "b.mp4").write_bytes(face_clip.read_bytes())
    (tmp_path / "b.fwcase").write_bytes((FIXTURES / "format-1.fwcase").read_bytes())
    for path in tmp_path / "key.pem", tmp_path / "b.mp4", tmp_path / "b.fwcase":
        before = path.read_bytes()
        status, _, complaint = command("export", saved, f"--{option}", path)
        assert status == 1 and "choose another name" in complaint and path.read_bytes() == before


def test_an_export_can_be_repeated_or_forced(saved, tmp_path, command):
    (tmp_path / "a.json").write_text("a letter")
    outputs = [word for name in ("json", "csv", "copy", "stills") for word in (f"--{name}", tmp_path / f"a.{name}")]
    assert [command("export", saved, *outputs, *flag)[0] for flag in ([], ["--overwrite"], [])] == [1, 0, 0]


@on_linux
@pytest.mark.parametrize("ending", ["SIGTERM", "SIGKILL", "SIGSEGV"])
def test_an_embedded_video_does_not_outlive_its_process(ending, tmp_path):
    program = (
        "import os, resource, signal, sys, framewitness; resource.setrlimit(resource.RLIMIT_CORE, (0, 0));"
        "case = framewitness.open_case(sys.argv[1]); assert case.video.stat().st_size == case.analysis.source.size;"
        f"os.kill(os.getpid(), signal.{ending})"
    )
    folders = dict.fromkeys(("TMPDIR", "FRAMEWITNESS_CACHE", "FRAMEWITNESS_DATA"), str(tmp_path))
    ended = subprocess.run(
        [sys.executable, "-c", program, FIXTURES / "format-1-people.fwcase"], env=os.environ | folders
    )
    assert ended.returncode == -getattr(signal, ending)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_other_systems_remove_an_abandoned_video_and_keep_one_in_use(tmp_path, monkeypatch):
    monkeypatch.setenv("FRAMEWITNESS_CACHE", str(tmp_path))
    monkeypatch.setattr(embedded, "_UNNAMED_FILES", False)
    case = open_case(FIXTURES / "format-1-people.fwcase")
    (abandoned := case.video.with_name("abandoned")).write_bytes(b"video")
    open_case(FIXTURES / "format-1.fwcase")
    assert list(abandoned.parent.iterdir()) == [case.video]
    del case
    gc.collect()
    assert not list(abandoned.parent.iterdir())


@contextmanager
def disk_that_fills():
    """No file can grow beyond a kilobyte."""
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(FramewitnessError, match="Cannot write") as failure:
            yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert failure.value.code == ErrorCode.DISK_FULL and "damaged" not in str(failure.value)


@on_linux
def test_a_full_disk_is_not_blamed_on_the_case(tmp_path):
    with disk_that_fills():
        open_case(FIXTURES / "format-1-people.fwcase")
    case = open_case(FIXTURES / "format-1-people.fwcase")
    for writer in export.write_csv, export.write_json, export.write_video, export.write_report, save_case:
        with disk_that_fills():
            writer(case, tmp_path / "out")
    with disk_that_fills():
        export.write_stills(case, tmp_path)
    assert not list(tmp_path.iterdir())


def test_an_embedded_video_travels_through_a_second_save(case, pair_clip, tmp_path):
    save_case(case, tmp_path / "a.fwcase", embed=True)
    save_case(open_case(tmp_path / "a.fwcase"), tmp_path / "b.fwcase")
    reopened = open_case(tmp_path / "b.fwcase")
    assert reopened.video != pair_clip and reopened.video.read_bytes() == pair_clip.read_bytes()


def test_a_fresh_analysis_does_not_replace_notes_or_other_files(saved, face_clip, tmp_path, command):
    (tmp_path / "letter.txt").write_text("keep me")
    for path in saved, tmp_path / "letter.txt":
        before = path.read_bytes()
        assert command("analyze", face_clip, "--case", path)[0] == 1 and path.read_bytes() == before


def test_two_editors_cannot_overwrite_each_other(saved):
    lock = hold(saved)
    with pytest.raises(FramewitnessError, match="another window"):
        hold(saved)
    lock.release()
    mine, theirs = open_case(saved), open_case(saved)
    theirs.annotate(0, "theirs")
    save_case(theirs, saved)
    with pytest.raises(FramewitnessError, match="changed by someone else"):
        save_case(mine, saved)


@pytest.mark.parametrize(("number", "cause"), [(28, "no space left"), (30, "read-only")])
def test_a_full_or_read_only_disk_leaves_the_old_file(number, cause, saved, case, monkeypatch):
    def fail(*_, **__):
        raise OSError(number, os.strerror(number))

    before = saved.read_bytes()
    monkeypatch.setattr(zipfile.ZipFile, "writestr", fail)
    with pytest.raises(FramewitnessError, match=cause):
        save_case(case, saved)
    assert saved.read_bytes() == before and list(saved.parent.iterdir()) == [saved]


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_100_kills_during_saves_lose_nothing(tmp_path):
    # A fork of this process would hang on freeing FFmpeg's objects, whose threads it does not inherit.
    path, context = tmp_path / "a.fwcase", multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["pytest", "framewitness.case.file"])
    save_case(Case(analysis_of(person_of(1, spatial=np.random.default_rng(0).random(3000))), None), path)

    interrupted = 0
    for delay in np.random.default_rng(0).uniform(0, 0.02, 100):
        near, far = context.Pipe()
        process = context.Process(target=keep_saving, args=(path, far), daemon=True)
        process.start()
        assert near.poll(60), "the process never saved"
        saved = near.recv()
        time.sleep(delay)
        process.kill()
        process.join()
        while near.poll():
            saved = near.recv()
        texts = [note.text for note in open_case(path).state.annotations]
        assert len(texts) >= saved and texts == [str(number) for number in range(len(texts))]
        interrupted += bool(list(tmp_path.glob(".*.part")))
    assert interrupted, "no kill landed in the middle of a save"
    save_case(open_case(path), path)
    assert list(tmp_path.iterdir()) == [path], "a half-written copy was left, with whatever notes it held"


def test_saving_during_a_second_analysis_keeps_the_finished_one(case):
    finished = case.analysis
    case.show(replace(finished, people=(), complete=False))
    assert case.fork().analysis is finished
