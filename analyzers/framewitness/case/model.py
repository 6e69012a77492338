"""The case. Every edit is one named step that can be undone and that goes into the audit log."""

import math
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple, get_args

import numpy as np
from psygnal import Signal

from framewitness.case.embedded import EmbeddedVideo
from framewitness.case.history import History, Step
from framewitness.case.log import Entry, next_entry, without_withdrawn_words
from framewitness.case.state import MAX_TEXT, MAX_WEIGHT, Annotation, Details, Shape, State, VerdictOrigin
from framewitness.errors import ErrorCode, FramewitnessError, printable
from framewitness.modalities import check_modality
from framewitness.present.wording import brief
from framewitness.records import Analysis, Box, Settings, Verdict


class SavedFile(NamedTuple):
    """A case file as this case last read or wrote it."""

    digest: str
    """The SHA-256 of its manifest."""
    signer: str | None
    has_video: bool
    log_hash: str
    """The hash of this case's last log entry at that time."""


class Case:
    """An analysis and the analyst's work on it. `state` is replaced by each edit and is never changed in place."""

    changed = Signal(set)
    """Emitted with the names of the fields of `state` that changed."""

    def __init__(self, start: Analysis | State, video: Path | None, log: Sequence[Entry] = ()) -> None:
        self.state = start if isinstance(start, State) else State(start)
        self.video = video
        """Where the evidence file is, if that is known."""
        self.log = without_withdrawn_words(log, self.state)
        self.signer: str | None = None
        """The fingerprint of the key that signed the file from which the case was opened."""
        self.pictures: dict[int, bytes] = {}
        """Key frames as PNG, by frame number."""
        self.embedded: EmbeddedVideo | None = None
        """Holds the video of a case that carries its own."""
        self.files: dict[Path, SavedFile] = {}
        self._history = History()
        self._settled = self.analysis if log or self.analysis.complete else None
        """The last analysis that ended, while a running one may be on show."""
        if not log:
            source = self.analysis.source
            self.record("open", f"{source.name}, SHA-256 {source.sha256}")
            if self.analysis.complete:
                self.record("analyse", _describe(self.state))

    @property
    def analysis(self) -> Analysis:
        return self.state.analysis

    @property
    def verdict(self) -> Verdict:
        """With the analyst's settings."""
        return self.state.verdict

    @property
    def default_verdict(self) -> Verdict:
        return self.state.default_verdict

    def summary(self, path: str | None = None) -> dict[str, Any]:
        """What `framewitness analyze --json` prints."""
        from framewitness.present.summary import summary  # It is built on this package, so it is imported late.

        video = None if self.embedded and self.video == self.embedded.path else self.video
        return summary(self.state, path or str(video or self.analysis.source.name))

    def record(self, action: str, detail: str) -> None:
        """Add to the audit log. `detail` must never quote the analyst, who may withdraw their words later."""
        self.log.append(next_entry(self.log, action, printable(detail)))

    def fork(self) -> "Case":
        """A copy to save or export on another thread while this one is edited further."""
        twin = Case(self.state, self.video, self.log)
        if self._settled and self._settled.complete and not self.analysis.complete:
            twin.show(self._settled)  # A finished analysis must not be saved over by its unfinished successor.
        twin.pictures, twin.embedded, twin.files, twin.signer = self.pictures, self.embedded, self.files, self.signer
        return twin

    def switch(self, modality: str, on: bool) -> None:
        """Count a modality in the analyst's verdict, or leave it out. The default verdict never changes."""
        name, settings = check_modality(modality, self.analysis), self.state.settings
        off = set(settings.off) - {name} if on else {*settings.off, name}
        self._edit(
            "toggle", f"Switch {name} {'on' if on else 'off'}", settings=replace(settings, off=tuple(sorted(off)))
        )

    def weigh(self, modality: str, weight: float) -> None:
        """Multiply a modality's part of the analyst's verdict, which any weight but 1 makes uncalibrated."""
        name, settings = check_modality(modality, self.analysis), self.state.settings
        if not 0 <= weight <= MAX_WEIGHT:
            raise FramewitnessError(f"A weight must lie between 0 and {MAX_WEIGHT:g}.")
        weights = {key: value for key, value in {**settings.weights, name: float(weight)}.items() if value != 1}
        self._edit("weight", f"Set the weight of {name} to {weight:g}", settings=replace(settings, weights=weights))

    def exclude(self, person: int, excluded: bool = True) -> None:
        """Leave the person with this id out of the analyst's verdict, or count them again."""
        if self.analysis.person(person) is None:
            raise FramewitnessError(f"There is no Person {person}.", ErrorCode.NOT_FOUND)
        settings = self.state.settings
        people = {*settings.excluded, person} if excluded else set(settings.excluded) - {person}
        description = f"{'Exclude' if excluded else 'Include'} Person {person}"
        self._edit("exclude", description, settings=replace(settings, excluded=tuple(sorted(people))))

    def reset(self) -> None:
        self._edit("reset", "Return to the default settings", settings=Settings())

    def annotate(
        self,
        frame: int,
        text: str,
        last: int | None = None,
        shape: Shape = "note",
        points: Box | None = None,
    ) -> Annotation:
        """Add a note or a drawing on `frame`, or on all the frames from there to `last`."""
        number = max((note.id for note in self.state.annotations), default=0) + 1
        note = Annotation(number, int(frame), int(frame if last is None else last), text, shape, points)
        return self._put(note, "Add")

    def amend(self, note: Annotation) -> Annotation:
        """Put `note` in the place of the annotation that has its id."""
        return self._put(note, "Change")

    def remove(self, note: Annotation) -> None:
        kept = tuple(other for other in self.state.annotations if other.id != note.id)
        self._edit("annotate", f"Remove the {note.shape} on {note.frames}", annotations=kept)

    def describe(self, **fields: str) -> None:
        """Set any of `number`, `examiner` and `conclusion`."""
        details = replace(self.state.details, **{name: _text(value) for name, value in fields.items()})
        changed = [name for name, new in asdict(details).items() if new != getattr(self.state.details, name)]
        self._edit("describe", f"Set the case's {', '.join(changed)}", details=details)

    def show(self, analysis: Analysis) -> None:
        """Display an analysis that is still running. It is neither logged nor undoable."""
        if self.embedded and analysis.source.name != (name := self.analysis.source.name):
            analysis = replace(analysis, source=replace(analysis.source, name=name))  # Not the unpacked copy's name.
        self._apply({"analysis": analysis, "annotations": _renumbered(self.state, analysis)})

    def conclude(self, analysis: Analysis, correction: str | None = None) -> None:
        """Adopt an analysis that has ended, or one with the `correction` of its people that the analyst made."""
        self.show(analysis)
        analysis, before, settings = self.analysis, self._settled, self.state.settings
        if before is None:
            self._settled = analysis
            self.record("analyse", _describe(self.state))
            self.changed.emit({"log"})
            return
        # A new analysis numbers its people afresh, so exclusions could land on someone else.
        kept = tuple(person for person in settings.excluded if correction and analysis.person(person))
        after = {"analysis": analysis, "settings": replace(settings, excluded=kept)}
        step = Step(correction or _describe(self.state), {"analysis": before, "settings": settings}, after)
        self._do("correct" if correction else "analyse", step)

    def abandon(self) -> None:
        """Stop showing a running analysis: go back to the last one that ended, or keep what there is."""
        if self._settled is not None and self._settled.complete:
            self.show(self._settled)
        else:
            self.conclude(self.analysis)

    @property
    def undoable(self) -> str | None:
        return step.description if (step := self._history.next_undo) else None

    @property
    def redoable(self) -> str | None:
        return step.description if (step := self._history.next_redo) else None

    def replaces_analysis(self, way: str) -> bool:
        """Whether the next step to "undo" or "redo" would put another analysis in place."""
        step = self._history.next_undo if way == "undo" else self._history.next_redo
        return step is not None and "analysis" in step.after

    def undo(self) -> None:
        if step := self._history.undo():
            self._take("undo", step.description, step.before)

    def redo(self) -> None:
        if step := self._history.redo():
            self._take("redo", step.description, step.after)

    def _put(self, note: Annotation, verb: str) -> Annotation:
        if not 0 <= note.first <= note.last < len(self.analysis.times):
            raise FramewitnessError(f"An annotation must lie within frames 0 to {len(self.analysis.times) - 1}.")
        if note.shape not in get_args(Shape):
            raise FramewitnessError(f"An annotation's shape is one of: {', '.join(get_args(Shape))}.")
        points = () if note.points is None else tuple(map(float, note.points))
        if len(points) != (0 if note.shape == "note" else 4) or not all(map(math.isfinite, points)):
            raise FramewitnessError("A box, an arrow or text needs its two points, and a note takes none.")
        note = replace(note, text=_text(note.text), points=points or None)  # type: ignore[arg-type]
        notes = [*(other for other in self.state.annotations if other.id != note.id), note]
        ordered = tuple(sorted(notes, key=lambda each: (each.first, each.id)))
        self._edit("annotate", f"{verb} the {note.shape} on {note.frames}", annotations=ordered)
        return note

    def _edit(self, action: str, description: str, **changes: Settings | Details | tuple[Annotation, ...]) -> None:
        before = {name: getattr(self.state, name) for name in changes}
        if before != changes:
            self._do(action, Step(description, before, changes))

    def _do(self, action: str, step: Step) -> None:
        self._history.add(step)
        detail, old = step.description, replace(self.state, **step.before)
        # A verdict that the case could not work out again stays on record in the log.
        if "analysis" in step.after or ("settings" in step.after and old.origin != VerdictOrigin.today()):
            detail += f". {_earlier_verdict(old)}"
        self._take(action, detail, step.after)

    def _take(self, action: str, description: str, values: dict[str, Any]) -> None:
        self._settled = values.get("analysis", self._settled)
        self.record(action, description)
        self._apply(values)

    def _apply(self, values: dict[str, Any]) -> None:
        old, self.state = self.state, replace(self.state, **values)
        end, notes = len(self.analysis.times) - 1, self.state.annotations
        if any(note.last > end for note in notes):  # Undone to a time before the video proved shorter.
            kept = tuple(replace(note, first=min(note.first, end), last=min(note.last, end)) for note in notes)
            self.state = replace(self.state, annotations=kept)
        if (old.annotations, old.details) != (self.state.annotations, self.state.details):
            self.log = without_withdrawn_words(self.log, self.state)
        changed = {name for name, value in values.items() if value is not getattr(old, name)}
        for cached, inputs in ("default_verdict", {"analysis"}), ("verdict", {"analysis", "settings"}):
            if cached in vars(old) and not changed & inputs:
                vars(self.state)[cached] = vars(old)[cached]
        self.changed.emit(changed)


def _text(text: str) -> str:
    if len(text) > MAX_TEXT:
        raise FramewitnessError(f"A text may hold at most {MAX_TEXT:,} characters.", ErrorCode.LIMIT_EXCEEDED)
    return printable(text)


def _renumbered(state: State, analysis: Analysis) -> tuple[Annotation, ...]:
    """Keep annotations on their pictures when decoding shows that some stored frames have none."""
    old, new = state.analysis.stamps, analysis.stamps
    if not state.annotations or np.array_equal(old, new):
        return state.annotations
    by_stamp = (np.diff(old) > 0).all() and (np.diff(new) > 0).all()
    moved = np.minimum(np.searchsorted(new, old) if by_stamp else np.arange(len(old)), len(new) - 1)
    return tuple(replace(note, first=int(moved[note.first]), last=int(moved[note.last])) for note in state.annotations)


def _earlier_verdict(state: State) -> str:
    text = f"The verdict before, by Framewitness {state.default_origin.release}: {brief(state.default_verdict)}"
    if state.settings == Settings():
        return text
    return f"{text}; with the analyst's settings, by Framewitness {state.origin.release}: {brief(state.verdict)}"


def _describe(state: State) -> str:
    """The log's words for an analysis: its scope and its default verdict."""
    analysis, options = state.analysis, state.analysis.options
    scope = [
        f"Analyse at {options.depth} depth with Framewitness {analysis.program}",
        *([f"frames {options.span[0]}-{options.span[1]}"] if options.span else []),
        *([f"region {tuple(map(round, options.region))}"] if options.region else []),
        *(f"face drawn on frame {seed.frame}" for seed in options.seeds),
        *([] if analysis.complete else [f"stopped at frame {analysis.reached}"]),
    ]
    return f"{', '.join(scope)}: {brief(state.default_verdict)}"
