"""The audit log. Each entry holds the hash of the one before, so none can be changed or removed unnoticed."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime


@dataclass(frozen=True)
class Entry:
    time: str
    action: str
    detail: str
    previous: str
    hash: str

    @property
    def words(self) -> str:
        return f"{self.action.capitalize()}: {self.detail}" if self.action in ("open", "undo", "redo") else self.detail


def _digest(time: str, action: str, detail: str, previous: str) -> str:
    return hashlib.sha256(json.dumps([time, action, detail, previous], separators=(",", ":")).encode()).hexdigest()


def next_entry(log: Sequence[Entry], action: str, detail: str) -> Entry:
    fields = datetime.now(UTC).isoformat(timespec="seconds"), action, detail, log[-1].hash if log else ""
    return Entry(*fields, _digest(*fields))


def first_break(log: Sequence[Entry]) -> int | None:
    """The number, from 1, of the first entry that does not follow from those before it."""
    previous = ""
    for number, entry in enumerate(log, 1):
        if entry.previous != previous or entry.hash != _digest(entry.time, entry.action, entry.detail, previous):
            return number
        previous = entry.hash
    return None
