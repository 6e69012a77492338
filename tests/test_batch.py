import csv
import io
import os
import shutil
import subprocess
import sys
import threading
import time
from dataclasses import replace
from pathlib import Path

import distributed
import pillow_heif
import psutil
import pytest
from PIL import Image

from framewitness import ErrorCode, FramewitnessError, examine, open_case
from framewitness.batch import Batch, cluster_runner, local_runner, runners
from framewitness.case.file import write_case
from framewitness.case.model import Case
from framewitness.isolation import Crashed, Worker
from framewitness.records import Options
from records_for_tests import analysis_of, person_of
from videos import face_frames, ffmpeg, write


@pytest.fixture
def folder(tmp_path, pair_clip, face_clip, faceless_clip):
    (tmp_path / "in" / "sub").mkdir(parents=True)
    names = {"=pair.MP4": pair_clip, "face.mp4": face_clip, "sub/copy.mov": face_clip, "none.mp4": faceless_clip}
    for name, clip in names.items():
        shutil.copy(clip, tmp_path / "in" / name)
    (tmp_path / "in" / "bad.mp4").write_text("no video")
    return tmp_path / "in"


def table(out):
    with (out / "results.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_folder_is_ranked_with_analyzes_numbers(folder, tmp_path, command, case):
    assert command("batch", folder, "--out", tmp_path / "out")[:2] == (
        0,
        f"4 analysed, 1 failed; the ranking is in {tmp_path / 'out' / 'results.csv'}\n",
    )
    rows = table(tmp_path / "out")
    assert [row["file"] for row in rows] == ["'=pair.MP4", "face.mp4", "sub/copy.mov", "none.mp4", "bad.mp4"]
    assert rows[1]["case"] == rows[2]["case"] and len(list((tmp_path / "out").glob("*.fwcase"))) == 3
    assert (rows[4]["outcome"], rows[4]["note"][:22]) == ("error", "bad.mp4 is not a video")
    reopened = open_case(tmp_path / "out" / rows[0]["case"])
    assert float(rows[0]["log10_lr"]) == case.summary()["verdict"]["log10_lr"] and reopened.verdict == case.verdict
    assert reopened.video == folder / "=pair.MP4"


def test_a_killed_batch_goes_on_where_it_stopped(folder, tmp_path, command):
    process = subprocess.Popen([sys.executable, "-m", "framewitness", "batch", folder, "--out", tmp_path / "out"])
    while not (done := list(tmp_path.glob("out/*.fwcase"))):
        assert process.poll() is None
        time.sleep(0.01)
    children = psutil.Process(process.pid).children()
    process.kill()
    process.wait()
    first = done[0].stat().st_mtime_ns
    assert command("batch", folder, "--out", tmp_path / "out")[0] == 0
    assert done[0].stat().st_mtime_ns == first and len(table(tmp_path / "out")) == 5
    assert not [child for child in children if child.is_running() and child.status() != psutil.STATUS_ZOMBIE]


def test_a_crash_costs_one_file(folder, tmp_path):
    worker, batch = Worker(), Batch(folder, tmp_path / "out", Options())
    for row in batch.run(local_runner(worker)):
        if row.video.name == "=pair.MP4" and not row.done:
            worker.stop()
    assert [row["file"] for row in table(tmp_path / "out") if "crashed" in row["note"]] == ["'=pair.MP4"]
    assert len(list(tmp_path.glob("out/*.fwcase"))) == 2


def test_a_worker_reports_a_crash_and_starts_again():
    worker = Worker()
    with pytest.raises(Crashed):
        list(worker.stream(os._exit, 1))
    assert list(worker.stream(range, 3)) == [0, 1, 2]
    worker.close()


def test_a_cluster_loses_and_repeats_nothing_when_a_worker_is_killed(tmp_path):
    (tmp_path / "in").mkdir()
    for seed in range(6):
        write(tmp_path / "in" / f"{seed}.mp4", face_frames(12, who=seed % 2, seed=seed))
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, **options) as cluster, distributed.Client(cluster) as client:
        victims, finished = client.run(os.getpid), []
        for row in Batch(tmp_path / "in", tmp_path / "out", Options()).run(cluster_runner(cluster.scheduler_address)):
            if not finished:
                busy = next(address for address, tasks in client.processing().items() if tasks)
                psutil.Process(victims[busy]).kill()
            finished.append(row)
    assert sorted(row.video.name for row in finished) == [f"{seed}.mp4" for seed in range(6)]
    assert all(row.log10_lr == examine(row.video).verdict.log10_lr for row in finished)


def test_local_workers_listen_on_loopback_only(folder, tmp_path):
    addresses = set()
    for _ in Batch(folder, tmp_path / "out", Options(depth="quick")).run(cluster_runner(workers=1)):
        for process in psutil.Process(), *psutil.Process().children(recursive=True):
            if process.status() != psutil.STATUS_ZOMBIE:
                addresses |= {each.laddr.ip for each in process.net_connections() if each.status == "LISTEN"}
    assert addresses == {"127.0.0.1"} and len(table(tmp_path / "out")) == 5


def test_an_empty_or_missing_folder(tmp_path):
    for folder, cause in (tmp_path, "holds no videos"), (tmp_path / "gone", "not a folder"):
        with pytest.raises(FramewitnessError, match=cause):
            Batch(folder, tmp_path / "out", Options())


def canned_runner(analysis, stop_after=None):
    """Gives every file the same analysis, so that the table can be tested without analysing anything."""

    def run(tasks):
        for task in tasks[:stop_after]:
            source = replace(analysis.source, sha256=task.sha256)
            write_case(Case(replace(analysis, source=source), None), file := io.BytesIO(), {})
            yield task, file.getvalue()
        if stop_after:
            raise KeyboardInterrupt

    return run


def run_batch(folder, out, score=1.0, stop_after=None, **options):
    batch = Batch(folder, out, Options(**options))
    list(batch.run(canned_runner(analysis_of(person_of(1, spatial=[score] * 50)), stop_after)))
    return batch


def test_a_second_batch_keeps_the_first_ones_results(folder, faceless_clip, tmp_path):
    out, other = tmp_path / "out", tmp_path / "other"
    other.mkdir()
    shutil.copy(faceless_clip, other / "face.mp4")
    run_batch(folder, out, score=0.5)
    first = table(out)
    run_batch(folder, out)
    assert table(out) == first
    run_batch(other, out, score=1.5, depth="quick")
    assert [{**row, "rank": ""} for row in table(out)[1:]] == [{**row, "rank": ""} for row in first]
    assert [table(out)[0][key] for key in ("rank", "file", "log10_lr")] == ["1", "face.mp4", "1.5"]


def test_a_table_that_somebody_edited_stays_as_it_is(folder, tmp_path):
    run_batch(folder, out := tmp_path / "out")
    edited = (out / "results.csv").read_bytes() + b"checked by the desk\r\n"
    (out / "results.csv").write_bytes(edited)
    assert run_batch(folder, out).table == run_batch(folder, out).table == out / "results-v2.csv"
    assert (out / "results.csv").read_bytes() == edited


def test_an_interrupted_batch_lists_what_it_finished(folder, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        run_batch(folder, tmp_path / "out", stop_after=1)
    assert [row["file"] for row in table(tmp_path / "out") if row["case"]] == ["'=pair.MP4"]


@pytest.mark.parametrize(("fault", "cause"), [("idle", "no workers"), ("closed", "was lost")])
def test_a_cluster_that_cannot_go_on_says_so_and_keeps_the_results(fault, cause, folder, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(runners, "NO_WORKERS_SECONDS", 0 if fault == "idle" else 60)
    monkeypatch.setattr(runners, "SCHEDULER_SECONDS", 2)
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp://"}
    with distributed.LocalCluster(n_workers=0, **options) as cluster:

        def close_once_given_work():
            while not cluster.scheduler.tasks:
                time.sleep(0.01)
            cluster.close()

        def runner(tasks):
            yield from canned_runner(analysis_of())(tasks[:1])
            if fault == "closed":
                threading.Thread(target=close_once_given_work, daemon=True).start()
            yield from cluster_runner(cluster.scheduler_address)(tasks[1:])

        with pytest.raises(FramewitnessError, match=cause) as failure:
            list(Batch(folder, tmp_path / "out", Options()).run(runner))
    assert failure.value.code == ErrorCode.SCHEDULER_UNAVAILABLE and "Traceback" not in caplog.text
    assert [row["file"] for row in table(tmp_path / "out") if row["case"]] == ["'=pair.MP4"]


@pytest.mark.skipif(sys.platform == "win32", reason="makes links and a pipe")
def test_every_file_gets_a_row_and_its_content_decides(faceless_clip, tmp_path, monkeypatch):
    inbox, elsewhere = tmp_path / "in", tmp_path / "elsewhere"
    for each in inbox / "locked", elsewhere:
        each.mkdir(parents=True)
    ffmpeg("-i", faceless_clip, "-c", "copy", inbox / "bare.264", "-f", "mpeg2video", inbox / "old.m2v")
    for name in "in/clip.f4v", "in/clip.txt", "in/.hidden.mp4", "elsewhere/linked.mp4":
        shutil.copy(faceless_clip, tmp_path / name)
    pillow_heif.register_heif_opener()
    for name, kind in ("a.jfif", "JPEG"), ("a.avif", "AVIF"), ("a.heic", "HEIF"):
        Image.new("RGB", (64, 64), "teal").save(inbox / name, kind)
    (inbox / "letter.mp4").write_text("Dear desk")
    for name, target in ("link", elsewhere), ("circle", inbox), ("broken", tmp_path / "gone"):
        (inbox / name).symlink_to(target)
    os.mkfifo(inbox / "pipe")

    def iterdir(path, original=Path.iterdir):  # Permissions would not stop root.
        if path.name == "locked":
            raise PermissionError(13, "Permission denied", str(path))
        return original(path)

    monkeypatch.setattr(Path, "iterdir", iterdir)
    for _ in range(2):
        run_batch(inbox, inbox / "out")
    rows = {row["file"]: row for row in table(inbox / "out")}
    analysed = {"bare.264", "old.m2v", "clip.f4v", "clip.txt", "link/linked.mp4", "a.jfif", "a.avif", "a.heic"}
    assert {name for name, row in rows.items() if row["case"]} == analysed
    assert rows.keys() - analysed == {"letter.mp4", "broken", "pipe", "locked"}
    assert "permission denied" in rows["locked"]["note"].lower() and str(tmp_path) not in repr(rows)
