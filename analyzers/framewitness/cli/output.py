"""What the command line prints besides results: errors and progress, in whatever encoding it is given."""

import codecs
import io
import os
import re
import sys
import time
from argparse import ArgumentParser

from framewitness.errors import code_of, printable, sentence

_PLAIN_FORMS = str.maketrans({"−": "-", "–": "-", "—": "-", "×": "x", "“": '"', "”": '"', "’": "'", "…": "..."})
_TERMINAL_INTERVAL = 0.2
"""Seconds between updates of progress on a terminal."""
_LOG_INTERVAL = 10.0
"""Seconds between lines of progress in a log."""


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    missing = error.object[error.start : error.end]
    return missing.translate(_PLAIN_FORMS).encode("ascii", "backslashreplace").decode(), error.end


def tolerate_any_encoding() -> None:
    """Where the output's encoding, such as cp1252, lacks a character, print its plain form or else its escape."""
    codecs.register_error("framewitness.spell_out", _spell_out)
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="framewitness.spell_out")


def harmless(text: str) -> str:
    """Text from a file or its name, without the control characters that would drive a terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", printable(text))


def complain(error: Exception, with_code: bool = False) -> None:
    """Print one line on stderr. For programs it ends with the error's code in square brackets."""
    if os.environ.get("FRAMEWITNESS_DEBUG"):
        raise error
    code = f" [{code_of(error)}]" if with_code else ""
    print(f"framewitness: {harmless(sentence(error))}{code}", file=sys.stderr)


def add_overwrite_option(parser: ArgumentParser) -> None:
    """`main` applies the option to every file that the command writes."""
    parser.add_argument("--overwrite", action="store_true", help="replace existing files, but never the evidence")


class Progress:
    """One changing line on a terminal, and a line now and then in a log. Call it with the count done and the total."""

    def __init__(self, label: str, unit: str = "frames") -> None:
        self._label, self._unit, self._shown_at = harmless(label), unit, time.monotonic()

    def __call__(self, done: int, total: int) -> None:
        terminal = sys.stderr.isatty()
        if time.monotonic() - self._shown_at > (_TERMINAL_INTERVAL if terminal else _LOG_INTERVAL):
            self._shown_at = time.monotonic()
            line = f"{self._label}: {done:,} of {total:,} {self._unit}"
            print(f"\r{line}" if terminal else line, end="" if terminal else "\n", file=sys.stderr, flush=True)

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        if sys.stderr.isatty():
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)  # Erases the line.
