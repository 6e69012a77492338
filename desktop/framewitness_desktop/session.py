"""What the window is looking at. Widgets observe this and the case, and keep no state of their own."""

from pathlib import Path

import cv2
import numpy as np
from PySide6.QtCore import QObject, Signal

from framewitness.case.model import Case
from framewitness.declaration import Analyzer
from framewitness.media import Video, pictures
from framewitness.media.index import frame_at
from framewitness.modalities import modalities
from framewitness.present.answers import answers
from framewitness.records import FACE_QUESTION, Options, Person, Subject
from framewitness_desktop.playback.reader import FrameReader


class Session(QObject):
    """The open case and video, the playhead, the marked range and what is selected."""

    opened = Signal()
    """Another file, or none, is now open."""
    changed = Signal(object)
    """The case changed. Carries the set of the fields of its state that did."""
    modalities_changed = Signal()
    """`modalities` changed, as when a case holds a kind of evidence that this release does not know."""
    moved = Signal()
    """The playhead moved, or the marked range did."""
    shown = Signal()
    """`image` is now that of `shown_frame`."""
    subject_selected = Signal()
    """Another person, shot or stretch of speech now drives the panels."""
    problem = Signal(str)
    """Carries a sentence to show to the analyst."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.case: Case | None = None
        self.reader: FrameReader | None = None
        self.modalities = modalities()
        """The kinds of evidence that get a switch, a lane and a panel, by name."""
        self.frame = 0
        """Where the playhead is."""
        self.shown_frame = 0
        """The frame on screen, which lags behind the playhead while that frame is being decoded."""
        self.image: np.ndarray | None = None
        self.marked_range: tuple[int, int] | None = None
        """First and last frame."""
        self._selected: dict[str, int] = {}

    @property
    def video(self) -> Video | None:
        return self.reader.video if self.reader else None

    @property
    def path(self) -> Path | None:
        return self.video.path if self.video else None

    @property
    def times(self) -> np.ndarray:
        """The second at which each frame is shown. It is never empty."""
        times = self.case.analysis.times if self.case else self.video.times if self.video else np.zeros(0)
        return times if len(times) else np.zeros(1)

    @property
    def shown_seconds(self) -> float:
        return float(self.times[self.shown_frame])

    @property
    def video_is_lost(self) -> bool:
        return self.case is not None and self.case.video is None

    @property
    def last_frame(self) -> int:
        return len(self.times) - 1

    @property
    def options(self) -> Options:
        return self.case.analysis.options if self.case else Options()

    def subject(self, question: str) -> Subject | None:
        """The selected subject of a question, or else the one on which its default verdict rests."""
        if self.case is None:
            return None
        analysis = self.case.analysis
        if selected := analysis.subject(question, self._selected.get(question)):
            return selected
        answer = answers(analysis, self.case.default_verdict).get(question)
        return analysis.subject(question, answer.subject) if answer else None

    def subject_of(self, analyzer: Analyzer) -> Subject | None:
        """The subject whose evidence an analyzer's panel and switch show."""
        return self.subject(analyzer.question.name) if analyzer.question else None

    @property
    def person(self) -> Person | None:
        person = self.subject(FACE_QUESTION)
        return person if isinstance(person, Person) else None

    @property
    def row(self) -> int | None:
        """Which row of that person's track and series belongs to the frame on screen, if they are in it."""
        person = self.person
        return person.track.row(self.shown_frame) if person and self.image is not None else None

    @property
    def frames_to_annotate(self) -> tuple[int, int]:
        """The marked range if the frame on screen is in it, or else that frame alone."""
        frame, marked = self.shown_frame, self.marked_range
        return marked if marked and marked[0] <= frame <= marked[1] else (frame, frame)

    def open(self, video: Video | None, case: Case | None) -> None:
        if self.reader:
            self.reader.close()
            self.reader.deleteLater()
        self.reader = FrameReader(video, self) if video else None
        if self.reader:
            self.reader.ready.connect(self._show)
            self.reader.failed.connect(self.problem)
        self.frame = self.shown_frame = 0
        self.image = self.marked_range = None
        self._selected = {}
        self.set_case(case)
        self.opened.emit()
        self.seek(min(case.pictures, default=0) if case and not video else 0)

    def set_case(self, case: Case | None) -> None:
        if self.case:
            self.case.changed.disconnect(self._on_case_change, missing_ok=True)
        self.case = case
        if case:
            case.changed.connect(self._on_case_change)
        self._on_case_change({"analysis", "settings", "annotations", "details"})

    def seek(self, frame: int) -> None:
        """Move the playhead. Without the video, only the key frames that the case keeps can be shown."""
        self.frame = int(np.clip(frame, 0, self.last_frame))
        self.moved.emit()
        if self.reader:
            self.reader.request(self.frame)
        elif self.case and (key_frame := self.case.pictures.get(self.frame)):
            size = self.case.analysis.source.size_at(self.frame)  # Boxes and notes are in the pixels of that size.
            self._show(self.frame, cv2.resize(pictures.decode(key_frame), size))
        else:
            self._show(self.frame, None)

    def seek_seconds(self, seconds: float) -> None:
        self.seek(frame_at(self.times, seconds))

    def select(self, question: str, subject_id: int) -> None:
        if self._selected.get(question) != subject_id:
            self._selected[question] = subject_id
            self.subject_selected.emit()

    def mark_range(self, first: int | None = None, last: int | None = None) -> None:
        """Set one end of the range, or both; with neither, clear it. An end that is passed moves to the video's."""
        old_first, old_last = self.marked_range or (0, self.last_frame)
        if first is not None and last is None:
            last = old_last if old_last >= first else self.last_frame
        elif first is None and last is not None:
            first = old_first if old_first <= last else 0
        self.marked_range = None if first is None or last is None else (first, last)
        self.moved.emit()

    def _show(self, frame: int, image: np.ndarray | None) -> None:
        if self.shown_frame == self.frame != frame and self.image is not None:
            return  # A slow read, overtaken by a frame that was already cached.
        self.shown_frame, self.image = frame, image
        # People overlap in time and are chosen from a list. Shots and stretches of speech follow the playhead.
        for stretch in self.case.analysis.stretches if self.case else ():
            if len(stretch.times) and stretch.times[0] <= self.shown_seconds < stretch.end:
                self.select(stretch.question, stretch.id)
        self.shown.emit()

    def _on_case_change(self, fields: set[str]) -> None:
        if "analysis" in fields and self.case:
            last, marked = self.last_frame, self.marked_range  # Decoding may have proved the video shorter.
            self.frame, self.shown_frame = min(self.frame, last), min(self.shown_frame, last)
            self.marked_range = marked and (min(marked[0], last), min(marked[1], last))
            if self.reader:
                self.reader.renumber(self.case.analysis)
        if "analysis" in fields and (found := modalities(self.case.analysis if self.case else None)) != self.modalities:
            self.modalities = found
            self.modalities_changed.emit()
        self.changed.emit(fields)
