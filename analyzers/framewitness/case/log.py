"""The audit log. Each entry holds the hash of the one before, so none can be changed or removed unnoticed.

An entry says that a note or a detail of the case was written, never what it said: the analyst may withdraw the words
later, and they may name a source.
"""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from itertools import combinations

from framewitness.case.state import State

WITHDRAWN = "[words withdrawn]"
_QUOTED_NOTE = re.compile(r"((?:Add|Change|Remove) the (\w+ on frames? [\d-]+)): (.+)", re.DOTALL)
_QUOTED_DETAILS = re.compile(r"Set the case's ((?:number|examiner|conclusion) to: .*)", re.DOTALL)
"""The two kinds of entry in which case format 1 quoted the analyst."""


@dataclass(frozen=True)
class Entry:
    time: str
    """UTC in ISO 8601, by the examiner's clock."""
    action: str
    detail: str
    previous: str
    """The hash of the entry before, or empty for the first."""
    hash: str

    @property
    def words(self) -> str:
        """The entry as a reader sees it."""
        return f"{self.action.capitalize()}: {self.detail}" if self.action in ("open", "undo", "redo") else self.detail


def _chained(log: Sequence[Entry], time: str, action: str, detail: str) -> Entry:
    fields = time, action, detail, log[-1].hash if log else ""
    return Entry(*fields, hashlib.sha256(json.dumps(fields, separators=(",", ":")).encode()).hexdigest())


def next_entry(log: Sequence[Entry], action: str, detail: str) -> Entry:
    return _chained(log, datetime.now(UTC).isoformat(timespec="seconds"), action, detail)


def first_break(log: Sequence[Entry]) -> int | None:
    """The number, from 1, of the first entry that does not follow from those before it."""
    for position, entry in enumerate(log):
        if entry != _chained(log[position - 1 : position], entry.time, entry.action, entry.detail):
            return position + 1
    return None


def without_withdrawn_words(log: Sequence[Entry], state: State) -> list[Entry]:
    """A log begun in format 1, less every quotation of a note or detail that `state` no longer holds.

    The chain is hashed again from the first entry that changes. The old hashes must go too, because a guess at the
    words could be checked against them. Any other log comes back as it is.
    """
    notes = {(f"{note.shape} on {note.frames}", note.text) for note in state.annotations}
    fields = [f"{name} to: {text}" for name, text in asdict(state.details).items()]
    details = {"; ".join(chosen) for count in (1, 2, 3) for chosen in combinations(fields, count)}
    cleaned: list[Entry] = []
    rehash = False
    for entry in log:
        detail = entry.detail
        if entry.action in ("annotate", "describe", "undo", "redo"):
            if (quoted := _QUOTED_NOTE.fullmatch(detail)) and (quoted[2], quoted[3]) not in notes:
                detail = f"{quoted[1]} {WITHDRAWN}"
            elif (quoted := _QUOTED_DETAILS.fullmatch(detail)) and quoted[1] not in details:
                detail = f"Set the case's details {WITHDRAWN}"
        rehash = rehash or detail != entry.detail
        cleaned.append(_chained(cleaned, entry.time, entry.action, detail) if rehash else entry)
    return cleaned
