"""A case as CSV and as JSON."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import numpy as np

from framewitness.case.locate import protect
from framewitness.case.model import Case
from framewitness.fusion.verdict import frame_lrs
from framewitness.present.summary import summary
from framewitness.records import FaceQuality
from framewitness.spreadsheet import Cell, write_rows
from framewitness.storage import replacing

_COLUMNS = {
    "spatial": ("spatial", "score"),
    "temporal": ("temporal", "score"),
    "spectrum": ("spectrum", "score"),
    "pulse_wave": ("pulse", "wave"),
    "mouth_opening": ("sync", "opening"),
    "speech_loudness": ("sync", "loudness"),
}


def write_csv(case: Case, path: str | Path) -> None:
    """A row for each person in each frame, and one for each frame without a face. Empty cells were not measured."""
    protect(case, Path(path))
    analysis = case.analysis
    logits = sorted({key for p in analysis.people for key in p.evidence["spatial"].series if key.startswith("logit.")})
    columns = {**_COLUMNS, **{key.replace(".", "_"): ("spatial", key) for key in logits}}
    for model in analysis.options.not_forensic:
        columns[f"logit_{model}_not_for_forensic_use"] = columns.pop(f"logit_{model}", ("spatial", ""))
    columns["integrity"] = "spatial", "integrity"
    header = ["frame", "seconds", "person", "left_out", "left", "top", "right", "bottom", "log10_lr", *columns, "notes"]
    faces: dict[int, list[tuple[int, int, np.ndarray]]] = defaultdict(list)
    for person in analysis.people:
        nothing = np.full(len(person.track.frames), np.nan)
        values = [person.evidence[name].series.get(key, nothing) for name, key in columns.values()]
        table = np.column_stack([person.track.boxes.astype(float).round(1), frame_lrs(analysis, person), *values])
        for frame, unfit, row in zip(person.track.frames.tolist(), person.track.unfit.tolist(), table, strict=True):
            faces[frame].append((person.id, unfit, row))
    notes = defaultdict(list)
    for note in case.state.annotations:
        for frame in range(note.first, note.last + 1):
            notes[frame].append(note.text)

    def rows() -> Iterator[list[Cell]]:
        for frame, time in enumerate(analysis.times.tolist()):
            text = "\n".join(filter(None, notes.get(frame, ())))
            for person, unfit, row in faces.get(frame, ()):
                yield [frame, time, person, FaceQuality(unfit).name.lower() if unfit else None, *row.tolist(), text]
            if frame not in faces:
                yield [frame, time, *[None] * (len(header) - 3), text]

    write_rows(Path(path), header, rows())


def write_json(case: Case, path: str | Path) -> None:
    protect(case, Path(path))
    state = case.state
    document = {
        **summary(state, state.analysis.source.name),
        "case": asdict(state.details),
        "settings": asdict(state.settings),
        "annotations": [asdict(note) for note in state.annotations],
        "models": state.analysis.calibration.models,
        "log": [asdict(entry) for entry in case.log],
    }
    with replacing(Path(path)) as draft:
        draft.write_text(json.dumps(document, indent=1, ensure_ascii=False), "utf-8")
