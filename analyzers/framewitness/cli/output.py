"""What the command line prints besides results."""

import os
import re
import sys
import time

from framewitness.errors import printable, sentence


def harmless(text: str) -> str:
    """Text from a file or its name, without the control characters that would drive a terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", printable(text))


def complain(error: Exception) -> None:
    if os.environ.get("FRAMEWITNESS_DEBUG"):
        raise error
    print(f"framewitness: {harmless(sentence(error))}", file=sys.stderr)


class Progress:
    """One changing line on a terminal, and a line every ten seconds in a log."""

    def __init__(self, label: str, unit: str = "frames") -> None:
        self._label, self._unit, self._shown = harmless(label), unit, time.monotonic()

    def __call__(self, done: int, total: int) -> None:
        terminal = sys.stderr.isatty()
        if time.monotonic() - self._shown > (0.2 if terminal else 10):
            self._shown = time.monotonic()
            line = f"{self._label}: {done:,} of {total:,} {self._unit}"
            print(f"\r{line}" if terminal else line, end="" if terminal else "\n", file=sys.stderr, flush=True)

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        if sys.stderr.isatty():
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
