"""The case format: a `State` as a JSON document with arrays, and back. docs/case-format.md describes every key."""

import io
import json
import zipfile
from typing import Any

from pydantic import ValidationError

from framewitness.case.format.analysis import StoredAnalysis
from framewitness.case.format.arrays import Load, Store, load_arrays, store_arrays
from framewitness.case.format.migrations import MIGRATIONS, Document
from framewitness.case.format.verdicts import StoredOrigin, StoredVerdict
from framewitness.case.format.work import StoredAnnotation, StoredWork
from framewitness.case.state import Recorded, State, VerdictOrigin
from framewitness.records import Analysis, Verdict

FORMAT = 2


def read_state(manifest: Document, load: Load) -> State:
    """The state in a manifest of any format so far. `load` reads a member. Raises ValueError if it is not sound."""
    document = {"program": manifest["program"]} | load_arrays(
        {key: manifest[key] for key in ("state", "verdicts")}, load
    )
    for number in range(manifest["format"], FORMAT):
        document = MIGRATIONS[number](document)
    try:
        return _state(document)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        raise ValueError(f"{'.'.join(map(str, first['loc'])) or 'its content'}: {first['msg'].lower()}") from error


def _state(document: Document) -> State:
    analysis = StoredAnalysis.model_validate(document["state"]["analysis"]).record()
    work = StoredWork.model_validate(document["state"])
    settings = work.settings.record()

    def verdict(name: str) -> tuple[Verdict, VerdictOrigin]:
        stored = document["verdicts"][name]
        return (
            StoredVerdict.model_validate(stored).record(analysis),
            StoredOrigin.model_validate(stored["made_by"]).record(),
        )

    return State(
        analysis,
        settings,
        tuple(note.record(analysis.source.frames) for note in work.annotations),
        work.details.record(),
        Recorded(analysis, settings, *verdict("default"), *verdict("analyst"), document),
    )


def write_state(state: State, store: Store) -> Document:
    """The manifest's `state` and `verdicts` in today's format. `store` is given each array as a member.

    Whatever is unchanged since the case was opened is written back as it was read, with any keys that only a later
    release knows.
    """
    read = state.recorded.document if state.recorded else {"state": {}, "verdicts": {}}
    record = state.unchanged_record

    def verdict(verdict: Verdict, origin: VerdictOrigin) -> Document:
        for name, recorded in (("default", record.default_verdict), ("analyst", record.verdict)) if record else ():
            if verdict is recorded:
                return read["verdicts"][name]
        made_by = StoredOrigin.model_validate(origin).model_dump()
        return {**StoredVerdict.model_validate(verdict).model_dump(), "made_by": made_by}

    work = StoredWork.model_validate(state).model_dump()
    notes_read = {_note_key(note): note for note in read["state"].get("annotations", ())}
    stored_state = {
        **read["state"],
        "analysis": read["state"]["analysis"] if record else StoredAnalysis.of(state.analysis).model_dump(),
        "annotations": [notes_read.get(_note_key(note), note) for note in work["annotations"]],
        **{name: {**read["state"].get(name, {}), **work[name]} for name in ("settings", "details")},
    }
    verdicts = {
        "default": verdict(state.default_verdict, state.default_origin),
        "analyst": verdict(state.verdict, state.origin),
    }
    return {"verdicts": store_arrays(verdicts, store, "arrays/verdicts"), "state": store_arrays(stored_state, store)}


def _note_key(note: Document) -> tuple[Any, ...]:
    return tuple(StoredAnnotation.model_validate(note))


def pack_analysis(analysis: Analysis) -> bytes:
    """An analysis alone, for a cache that this same release reads back with `unpack_analysis`."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped:
        document = store_arrays(StoredAnalysis.of(analysis).model_dump(), zipped.writestr)
        zipped.writestr("analysis.json", json.dumps(document))
    return buffer.getvalue()


def unpack_analysis(data: bytes) -> Analysis:
    """Raises ValueError if `data` is not what `pack_analysis` gave."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as zipped:
            document = load_arrays(json.loads(zipped.read("analysis.json")), zipped.read)
    except (zipfile.BadZipFile, KeyError) as error:
        raise ValueError("it is not a packed analysis") from error
    return StoredAnalysis.model_validate(document).record()
