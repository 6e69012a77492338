import csv
import os
import shutil
import subprocess
import sys
import time

import distributed
import psutil
import pytest

from framewitness import FramewitnessError, examine, open_case
from framewitness.batch import Batch, cluster_runner, local_runner
from framewitness.isolation import Crashed, Worker
from framewitness.records import Options
from videos import face_frames, write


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
