"""What the benchmarks share. They print figures and assert nothing; run each as a script on an idle machine."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from framewitness.lab.data.manifest import read_manifest
from framewitness.pipeline import cache
from videos import CORPUS, ffmpeg

WORK = Path(os.environ.get("FRAMEWITNESS_BENCHMARKS") or Path(tempfile.gettempdir(), "framewitness-benchmarks"))
WORK.mkdir(exist_ok=True)
os.environ["FRAMEWITNESS_DATA"] = tempfile.mkdtemp(dir=WORK)
cache.MIN_SECONDS = float("inf")  # Nothing is timed from the cache unless it says so.
ORIGINALS = CORPUS / "originals"


def corpus(*splits):
    return [clip for clip in read_manifest(CORPUS / "clips.csv") if clip.split in splits]


def made(name, source, filters, seconds, key_every=30):
    """A clip with sound, as H.264 4:2:0 at 30 fps: up to ten seconds are encoded, and then repeated."""
    path, part = WORK / f"{name}-{seconds}s.mp4", WORK / f"{name}.mp4"
    if not part.exists():
        inputs = "-i", ORIGINALS / source, "-stream_loop", -1, "-i", ORIGINALS / "real-with-sound.mp4"
        encoding = f"-map [v] -map 1:a -t {min(seconds, 10)} -preset veryfast -crf 23 -g {key_every}".split()
        ffmpeg(*inputs, "-filter_complex", f"[0:v]fps=30,{filters},format=yuv420p[v]", *encoding, part)
    if not path.exists():
        ffmpeg("-stream_loop", -1, "-i", part, "-t", seconds, "-c", "copy", path)
    return path


def timed(*words):
    """Seconds and peak megabytes of one command, start-up included."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "framewitness", *map(str, words)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {words}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def seconds_of(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def run_named(parts):
    for name in sys.argv[1:] or parts:
        parts[name]()
