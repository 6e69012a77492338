"""The case. Every edit is one named step that can be undone and that goes into the audit log."""

import math
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, NamedTuple

import numpy as np
from psygnal import Signal

from framewitness.case.log import Entry, next_entry
from framewitness.case.state import Annotation, Details, State
from framewitness.errors import FramewitnessError, printable
from framewitness.modalities import check_modality
from framewitness.present.summary import summary
from framewitness.present.wording import brief
from framewitness.records import Analysis, Box, Settings, Verdict

MAX_WEIGHT = 2.0
MAX_TEXT = 20_000


class _Step(NamedTuple):
    description: str
    before: dict[str, Any]
    after: dict[str, Any]


class Case:
    changed = Signal(set)
    """Emitted with the names of the fields of `state` that changed."""

    def __init__(self, start: Analysis | State, video: Path | None, log: Sequence[Entry] = ()) -> None:
        self.state = start if isinstance(start, State) else State(start)
        self.video = video
        """Where the evidence file is, if that is known."""
        self.log = list(log)
        self.pictures: dict[int, bytes] = {}
        """Key frames as PNG, by frame number."""
        self.embedded: TemporaryDirectory | None = None
        """Holds the video of a case that carries its own."""
        self.known_seals: dict[Path, str] = {}
        """The seal of each case file as this case last read or wrote it."""
        self._done: list[_Step] = []
        self._undone: list[_Step] = []
        self._settled = self.analysis if log or self.analysis.complete else None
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
        return summary(self.state, path or str(self.video or self.analysis.source.name))

    def record(self, action: str, detail: str) -> None:
        self.log.append(next_entry(self.log, action, printable(detail)))

    def fork(self) -> "Case":
        """A copy to save or export on another thread while this one is edited further."""
        twin = Case(self.state, self.video, self.log)
        if self._settled and self._settled.complete and not self.analysis.complete:
            twin.show(self._settled)  # A finished analysis must not be saved over by its unfinished successor.
        twin.pictures, twin.embedded, twin.known_seals = self.pictures, self.embedded, self.known_seals
        return twin

    def switch(self, modality: str, on: bool) -> None:
        name, settings = check_modality(modality), self.state.settings
        off = set(settings.off) - {name} if on else {*settings.off, name}
        self._edit(
            "toggle", f"Switch {name} {'on' if on else 'off'}", settings=replace(settings, off=tuple(sorted(off)))
        )

    def weigh(self, modality: str, weight: float) -> None:
        name, settings = check_modality(modality), self.state.settings
        if not 0 <= weight <= MAX_WEIGHT:
            raise FramewitnessError(f"A weight must lie between 0 and {MAX_WEIGHT:g}.")
        weights = {key: value for key, value in {**settings.weights, name: float(weight)}.items() if value != 1}
        self._edit("weight", f"Set the weight of {name} to {weight:g}", settings=replace(settings, weights=weights))

    def exclude(self, person: int, excluded: bool = True) -> None:
        if self.analysis.person(person) is None:
            raise FramewitnessError(f"There is no Person {person}.")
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
        shape: Literal["note", "box", "arrow", "text"] = "note",
        points: Box | None = None,
    ) -> Annotation:
        number = max((note.id for note in self.state.annotations), default=0) + 1
        note = Annotation(number, int(frame), int(frame if last is None else last), text, shape, points)
        return self._put(note, "Add")

    def amend(self, note: Annotation) -> Annotation:
        """Put `note` in the place of the annotation that has its id."""
        return self._put(note, "Change")

    def remove(self, note: Annotation) -> None:
        kept = tuple(other for other in self.state.annotations if other.id != note.id)
        self._edit("annotate", f"Remove the {note.shape} on {note.frames}: {note.text}", annotations=kept)

    def describe(self, **fields: str) -> None:
        """Set any of `number`, `examiner` and `conclusion`."""
        details = replace(self.state.details, **{name: _text(value) for name, value in fields.items()})
        changes = [
            f"{name} to: {new}" for name, new in asdict(details).items() if new != getattr(self.state.details, name)
        ]
        self._edit("describe", f"Set the case's {'; '.join(changes)}", details=details)

    def show(self, analysis: Analysis) -> None:
        """Display an analysis that is still running. It is neither logged nor undoable."""
        self._apply({"analysis": analysis, "annotations": _renumbered(self.state, analysis)})

    def conclude(self, analysis: Analysis, correction: str | None = None) -> None:
        """Adopt an analysis that has ended, or one with the `correction` of its people that the analyst made."""
        self.show(analysis)
        before, settings = self._settled, self.state.settings
        if before is None:
            self._settled = analysis
            self.record("analyse", _describe(self.state))
            self.changed.emit({"log"})
            return
        # A new analysis numbers its people afresh, so exclusions could land on someone else.
        kept = tuple(person for person in settings.excluded if correction and analysis.person(person))
        after = {"analysis": analysis, "settings": replace(settings, excluded=kept)}
        step = _Step(correction or _describe(self.state), {"analysis": before, "settings": settings}, after)
        self._do("correct" if correction else "analyse", step)

    def abandon(self) -> None:
        """Stop showing a running analysis: go back to the last one that ended, or keep what there is."""
        if self._settled is not None and self._settled.complete:
            self.show(self._settled)
        else:
            self.conclude(self.analysis)

    @property
    def undoable(self) -> str | None:
        return self._done[-1].description if self._done else None

    @property
    def redoable(self) -> str | None:
        return self._undone[-1].description if self._undone else None

    def replaces_analysis(self, way: str) -> bool:
        """Whether the next step to "undo" or "redo" would put another analysis in place."""
        steps = self._done if way == "undo" else self._undone
        return bool(steps) and "analysis" in steps[-1].after

    def undo(self) -> None:
        if self._done:
            self._undone.append(step := self._done.pop())
            self._take("undo", step.description, step.before)

    def redo(self) -> None:
        if self._undone:
            self._done.append(step := self._undone.pop())
            self._take("redo", step.description, step.after)

    def _put(self, note: Annotation, verb: str) -> Annotation:
        if not 0 <= note.first <= note.last < len(self.analysis.times):
            raise FramewitnessError(f"An annotation must lie within frames 0 to {len(self.analysis.times) - 1}.")
        if (note.shape == "note") != (note.points is None) or not all(map(math.isfinite, note.points or ())):
            raise FramewitnessError("A box, an arrow or text needs its two points, and a note takes none.")
        note = replace(note, text=_text(note.text))
        notes = [*(other for other in self.state.annotations if other.id != note.id), note]
        ordered = tuple(sorted(notes, key=lambda each: (each.first, each.id)))
        self._edit("annotate", f"{verb} the {note.shape} on {note.frames}: {note.text}", annotations=ordered)
        return note

    def _edit(self, action: str, description: str, **changes: Settings | Details | tuple[Annotation, ...]) -> None:
        before = {name: getattr(self.state, name) for name in changes}
        if before != changes:
            self._do(action, _Step(description, before, changes))

    def _do(self, action: str, step: _Step) -> None:
        self._done.append(step)
        self._undone.clear()
        self._take(action, step.description, step.after)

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
        changed = {name for name, value in values.items() if value is not getattr(old, name)}
        for cached, inputs in ("default_verdict", {"analysis"}), ("verdict", {"analysis", "settings"}):
            if cached in vars(old) and not changed & inputs:
                vars(self.state)[cached] = vars(old)[cached]
        self.changed.emit(changed)


def _text(text: str) -> str:
    if len(text) > MAX_TEXT:
        raise FramewitnessError(f"A text may hold at most {MAX_TEXT:,} characters.")
    return printable(text)


def _renumbered(state: State, analysis: Analysis) -> tuple[Annotation, ...]:
    """Keep annotations on their pictures when decoding shows that some stored frames have none."""
    old, new = state.analysis.stamps, analysis.stamps
    if not state.annotations or np.array_equal(old, new):
        return state.annotations
    by_stamp = (np.diff(old) > 0).all() and (np.diff(new) > 0).all()
    moved = np.minimum(np.searchsorted(new, old) if by_stamp else np.arange(len(old)), len(new) - 1)
    return tuple(replace(note, first=int(moved[note.first]), last=int(moved[note.last])) for note in state.annotations)


def _describe(state: State) -> str:
    analysis, options = state.analysis, state.analysis.options
    scope = [
        f"Analyse at {options.depth} depth with Framewitness {analysis.program}",
        *([f"frames {options.span[0]}-{options.span[1]}"] if options.span else []),
        *([f"region {tuple(map(round, options.region))}"] if options.region else []),
        *(f"face drawn on frame {seed.frame}" for seed in options.seeds),
        *([] if analysis.complete else [f"stopped at frame {analysis.reached}"]),
    ]
    return f"{', '.join(scope)}: {brief(state.default_verdict)}"
