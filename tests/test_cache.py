import json
import os
import shutil
import time
from dataclasses import replace

import numpy as np
import onnxruntime
import pytest

from framewitness import ErrorCode, FramewitnessError, cache, examine, runtime
from framewitness.modalities import ANALYZERS
from framewitness.models.registry import MODELS
from framewitness.models.scorers import network
from framewitness.pipeline import Run, fingerprints, pictures, repeat
from framewitness.pipeline import cache as results
from framewitness.records import Options
from framewitness.storage import cache_folder, sha256_of
from toy_analyzers import FILE_NAME


@pytest.fixture
def kept(monkeypatch, tmp_path):
    """The folder of results, in which even the shortest clip is kept."""
    monkeypatch.setattr(results, "MIN_SECONDS", 0)
    monkeypatch.setattr(results, "cache_folder", lambda _: tmp_path / "results")
    (tmp_path / "results").mkdir()
    return tmp_path / "results"


def test_a_second_analysis_reads_no_frame_and_bears_its_own_name(kept, face_clip, tmp_path, monkeypatch):
    first = examine(face_clip)
    (entry,) = kept.iterdir()
    assert face_clip.name.encode() not in entry.read_bytes() and b"arrays/" not in entry.read_bytes()
    monkeypatch.setattr(pictures, "track_faces", None)
    second = examine(shutil.copy(face_clip, tmp_path / "copy.mp4"))
    assert second.summary("a") == first.summary("a") and second.analysis.source.name == "copy.mp4"
    for other in {"depth": "quick"}, {"models": "keen"}, {"cache": False}:
        with pytest.raises(TypeError):
            examine(face_clip, **other)


def test_a_changed_entry_is_ignored_and_old_ones_make_room(kept, face_clip, command, monkeypatch):
    fresh = json.loads(command("analyze", face_clip, "--json", "--no-cache")[1])
    assert not list(kept.iterdir())
    examine(face_clip)
    (entry,) = kept.iterdir()
    entry.write_bytes(entry.read_bytes()[:-40] + bytes(40))
    assert examine(face_clip).summary() == fresh
    monkeypatch.setattr(results, "MAX_BYTES", entry.stat().st_size)
    examine(face_clip, depth="quick")
    assert len(list(kept.iterdir())) == 1 and not entry.exists()


def test_clearing_removes_only_our_own_folders(tmp_path, monkeypatch, command):
    monkeypatch.setenv("FRAMEWITNESS_CACHE", str(tmp_path))
    (cache_folder("results") / "a").write_bytes(bytes(2_500_000))
    (tmp_path / "thesis.txt").touch()
    assert "Finished analyses: 1 files, 2.5 MB" in command("cache")[1]
    assert command("cache", "clear")[0] == 0 and not any(share.files for share in cache.contents().values())
    assert (tmp_path / "thesis.txt").exists()


@pytest.mark.parametrize(("error", "used"), [(0, True), (0.1, False), (None, False)])
def test_an_accelerator_is_used_only_if_it_gives_the_same_numbers(error, used, monkeypatch):
    processor, calls, session_of = network("swift"), [], runtime._session

    class Card:
        def run(self, *arguments):
            calls.append(1)
            return [each + error for each in processor._session.run(*arguments)]

    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CUDAExecutionProvider"])
    monkeypatch.setattr(
        runtime, "_session", lambda path, name, _: Card() if "CUDA" in name else session_of(path, name, _)
    )
    network.__wrapped__("swift")(np.zeros((1, 160, 160, 3)))
    assert len(calls) == 1 + used


def test_a_hash_is_not_reused_for_a_file_that_changed_and_kept_its_date(tmp_path, monkeypatch):
    path, later = tmp_path / "a", time.time() + 60
    path.write_bytes(b"one")
    monkeypatch.setattr(time, "time", lambda: later)
    before, status = sha256_of(path), path.stat()
    while path.stat().st_ctime_ns == status.st_ctime_ns:
        path.write_bytes(b"two")
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert sha256_of(path) != before


def test_what_reads_the_file_runs_again_on_a_cached_analysis(kept, faceless_clip, tmp_path, monkeypatch):
    monkeypatch.setitem(ANALYZERS, FILE_NAME.name, FILE_NAME)
    draft = shutil.copy(faceless_clip, tmp_path / "draft.mp4")
    assert len(examine(draft).analysis.findings) == 1
    monkeypatch.setattr(pictures, "track_faces", None)
    assert not examine(faceless_clip).analysis.findings and len(examine(draft).analysis.findings) == 1


@pytest.mark.parametrize(
    "change",
    [
        lambda patch: patch.setattr(fingerprints, "FACE_PIPELINE_VERSION", 0),
        lambda patch: patch.setitem(MODELS, "keen", replace(MODELS["keen"], scale=1.0)),
        lambda patch: patch.setitem(ANALYZERS, "sync", replace(ANALYZERS["sync"], revision=0)),
        lambda patch: patch.setattr("framewitness.evidence.face.temporal.WINDOW_SECONDS", 1.5),
        lambda patch: patch.setattr("framewitness.evidence.face.detectors.EARLY_SECONDS", 3.0),
        lambda patch: patch.setattr("framewitness.evidence.pooling.SMOOTHING_SECONDS", 0.5),
    ],
    ids=["tracker", "crop", "logic", "window", "sampling", "pooling"],
)
def test_a_calibration_a_cached_result_and_a_case_notice_a_change(change, kept, faceless_clip, monkeypatch):
    case = examine(faceless_clip)
    change(monkeypatch)
    for attempt in lambda: examine(faceless_clip), lambda: repeat(case):
        with pytest.raises(FramewitnessError, match=r"other .* or settings") as refusal:
            attempt()
        assert refusal.value.code == ErrorCode.CALIBRATION_MISMATCH
    Run(faceless_clip, Options(), case.analysis.calibration, cache=True).finish()
    assert len(list(kept.iterdir())) == 2
