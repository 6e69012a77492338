"""A case as CSV and as JSON."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import numpy as np

from framewitness.case.locate import protect
from framewitness.case.model import Case
from framewitness.case.state import State
from framewitness.fusion.verdict import frame_lrs
from framewitness.modalities import modalities, questions
from framewitness.present.charts import values_at
from framewitness.present.figures import rounded_lr
from framewitness.present.summary import counted_models, summary
from framewitness.records import Analysis, FaceQuality, Person, Subject
from framewitness.spreadsheet import DECIMALS, Cell, write_rows
from framewitness.storage import replacing

_FACE_HEADER = ("person", "left_out", "left", "top", "right", "bottom", "log10_lr")


def write_csv(case: Case, path: str | Path, overwrite: bool = False) -> None:
    """A row for each person in each frame, and one for each frame without a face. Empty cells were not measured.

    What other questions measured at a frame's time is repeated in each of its rows.
    """
    protect(case, Path(path))
    analysis = case.analysis
    times = _row_times(analysis)
    face_header = [*_FACE_HEADER, *_column_names(analysis, Person.question), "integrity"]
    faces, stretches, notes = _face_cells(analysis), _stretch_columns(analysis, times), _notes_by_frame(case.state)

    def rows() -> Iterator[list[Cell]]:
        for index, time in enumerate(times.tolist()):
            shared: list[Cell] = [
                *(float(column[index]) for column in stretches.values()),
                "\n".join(notes.get(index, ())),
            ]
            frame = index if analysis.source.has_pictures else None
            for person, left_out, values in faces.get(index, ()):
                yield [frame, time, person, left_out, *values.tolist(), *shared]
            if index not in faces:
                yield [frame, time, *[None] * len(face_header), *shared]

    write_rows(Path(path), ["frame", "seconds", *face_header, *stretches, "notes"], rows(), overwrite)


def write_json(case: Case, path: str | Path, overwrite: bool = False) -> None:
    """The summary, with the analyst's details, settings, annotations and log."""
    protect(case, Path(path))
    state = case.state
    document = {
        **summary(state, state.analysis.source.name),
        "case": asdict(state.details),
        "settings": asdict(state.settings),
        "annotations": [asdict(note) for note in state.annotations],
        "models": counted_models(state.analysis),
        "log": [asdict(entry) for entry in case.log],
    }
    with replacing(Path(path), overwrite) as draft:
        draft.write_text(json.dumps(document, indent=1, ensure_ascii=False), "utf-8")


def _row_times(analysis: Analysis) -> np.ndarray:
    """The frames' times or, in a file without pictures, every time at which something was measured."""
    if analysis.source.has_pictures:
        return analysis.times
    return np.unique(np.concatenate([analysis.times, *(stretch.times for stretch in analysis.stretches)]))


def _logit_column(analysis: Analysis, model: str) -> str:
    return f"logit_{model}_not_for_forensic_use" if model in analysis.options.not_forensic else f"logit_{model}"


def _column_names(analysis: Analysis, question: str) -> list[str]:
    """The columns that a question's analyzers declare, and then one for each of its detectors."""
    models = {model for subject in analysis.subjects(question) for model in subject.detectors}
    declared = [column for modality in modalities(analysis, question).values() for column in modality.columns]
    return [*declared, *(_logit_column(analysis, model) for model in sorted(models))]


def _subject_table(analysis: Analysis, subject: Subject, columns: list[str]) -> np.ndarray:
    """A row for each of the subject's: the log10 LR, and then `columns`."""
    series = {_logit_column(analysis, model): result.logits for model, result in subject.detectors.items()}
    for name, modality in modalities(analysis, subject.question).items():
        measured = subject.evidence_of(name).series
        series |= {column: measured[key] for column, key in modality.columns.items() if key in measured}
    series = subject.conditions | series
    ratios = [lr if np.isnan(lr) else rounded_lr(lr, DECIMALS) for lr in frame_lrs(analysis, subject).tolist()]
    return np.column_stack([ratios, *(series.get(column, np.full(len(ratios), np.nan)) for column in columns)])


def _face_cells(analysis: Analysis) -> dict[int, list[tuple[int, str | None, np.ndarray]]]:
    """By frame: each person's id, why their face was left out if it was, and their numbers."""
    columns, faces = [*_column_names(analysis, Person.question), "integrity"], defaultdict(list)
    for person in analysis.people:
        track = person.track
        table = np.column_stack([track.boxes.astype(float).round(1), _subject_table(analysis, person, columns)])
        for frame, quality, values in zip(track.frames.tolist(), track.quality.tolist(), table, strict=True):
            left_out = None if quality == FaceQuality.USABLE else FaceQuality(quality).name.lower()
            faces[frame].append((person.id, left_out, values))
    return faces


def _stretch_columns(analysis: Analysis, times: np.ndarray) -> dict[str, np.ndarray]:
    """The columns of every question but the face's, at `times`."""
    columns: dict[str, np.ndarray] = {}
    for question in (name for name in questions(analysis) if name != Person.question):
        declared = _column_names(analysis, question)
        names = [f"log10_lr_{question}", *declared]
        columns |= {name: np.full(len(times), np.nan) for name in names}
        for subject in analysis.subjects(question):
            for name, values in zip(names, _subject_table(analysis, subject, declared).T, strict=True):
                columns[name] = np.fmax(columns[name], values_at(subject, values, times))
    return columns


def _notes_by_frame(state: State) -> dict[int, list[str]]:
    notes = defaultdict(list)
    for note in state.annotations:
        for frame in range(note.first, note.last + 1) if note.text else ():
            notes[frame].append(note.text)
    return notes
