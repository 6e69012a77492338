"""How the window responds while it analyses a 1080p clip. Needs a display, such as `xvfb-run`."""

import subprocess
import sys
import time

import numpy as np
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from common import WORK, made
from framewitness_desktop.window import MainWindow

LAUNCH = """
import os, sys
from PySide6.QtCore import QTimer
from framewitness_desktop.window import MainWindow
MainWindow.start = lambda window, _: (window.repaint(), os._exit(0))
from framewitness.cli import main
main([])
"""


def pause(seconds):
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def until(action, done):
    """Milliseconds from an action until its result has been painted."""
    start = time.perf_counter()
    action()
    while not done():
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    QApplication.processEvents()
    return 1000 * (time.perf_counter() - start)


def report(name, action, done, count=40):
    times = []
    for number in range(count):
        times.append(until(lambda: action(number), done))  # noqa: B023
        pause(0.1)
    print(f"{name}: median {np.median(times):.0f} ms, 95th percentile {np.percentile(times, 95):.0f} ms")


def main(key_every):
    clip = made(f"1080p-{key_every}", "real-1080p.mp4", "null", 300, key_every)
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", LAUNCH], check=True)
    print(f"window shown: {time.perf_counter() - start:.2f} s from launch")
    application, window = QApplication([]), MainWindow()
    window.resize(1366, 768)
    window.show()
    window.start()
    pause(3)
    session, workbench, rng, ticks = window.session, window.workbench, np.random.default_rng(0), []
    timer = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    first = until(lambda: window.open(clip), lambda: session.image is not None)
    verdict = first + until(int, lambda: session.case and session.case.verdict.log10_lr is not None)
    print(f"first frame {first:.0f} ms, first provisional verdict {verdict:.0f} ms from opening")
    pause(5)
    ticks.clear()

    def shown():
        return session.shown_frame == session.frame

    def analysed_frame(_):
        session.seek(rng.choice(session.person.track.frames))

    def heated():
        return shown() and workbench.heatmaps.of(session.person) is not None

    report("step", lambda _: workbench.player.step(1), shown)
    report("step back", lambda _: workbench.player.step(-1), shown)
    report("toggle", lambda _: window.commands["switch_temporal"].trigger(), lambda: True)
    report("random seek", lambda _: session.seek(rng.integers(len(session.times))), shown)
    report("seek with the combined heat", analysed_frame, heated, 20)
    until(lambda: workbench.heatmaps.set("keen"), heated)
    until(lambda: session.seek(0), heated)
    report("keen's heat for the next frame", lambda _: workbench.player.step(1), heated, 20)
    gaps = 1000 * np.diff(ticks)
    print(f"event loop: 95th percentile {np.percentile(gaps, 95):.0f} ms, longest {gaps.max():.0f} ms")
    print(f"the analysis was still running: {workbench.analyser.running}")
    workbench.shut_down()
    session.open(None, None)
    application.quit()


def long():
    """On the hour's case that `speed.py long` leaves."""
    application, window = QApplication([]), MainWindow()
    window.resize(1366, 768)
    window.show()
    session, workbench, rng = window.session, window.workbench, np.random.default_rng(0)
    took = until(lambda: window.open(WORK / "360p-3600s.fwcase"), lambda: session.image is not None)
    print(f"the hour's case is open after {took:.0f} ms")
    report(
        "timeline zoom", lambda number: workbench.timeline.zoom(1.3 if number % 8 < 4 else 1 / 1.3), lambda: True, 24
    )
    report("toggle", lambda _: window.commands["switch_temporal"].trigger(), lambda: True, 24)
    report(
        "random seek",
        lambda _: session.seek(rng.integers(len(session.times))),
        lambda: session.shown_frame == session.frame,
        24,
    )
    session.open(None, None)
    application.quit()


if __name__ == "__main__":
    long() if sys.argv[1:] == ["long"] else main(int(sys.argv[1]) if len(sys.argv) > 1 else 30)
