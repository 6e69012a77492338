"""The `framewitness` command. Each command imports what it needs when it runs, so that `--help` is instant."""

import argparse
import logging
import multiprocessing
import os
import sys
from collections.abc import Sequence

from framewitness.cli import analysis, cases, lab, models, trust, window
from framewitness.cli.output import complain, tolerate_any_encoding
from framewitness.storage import overwriting
from framewitness.version import __version__

# The exit statuses by which a shell reports SIGINT and SIGPIPE.
_INTERRUPTED = 130
_PIPE_CLOSED = 141


def _parser() -> tuple[argparse.ArgumentParser, list[str]]:
    """The parser, and the names of its commands."""
    parser = argparse.ArgumentParser(
        "framewitness",
        usage="%(prog)s [VIDEO | CASE | FOLDER]\n       %(prog)s COMMAND ...",
        description="Examine a video for manipulated faces. Without a command, open the window.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", prog="framewitness", required=True)
    for module in analysis, cases, trust, models, lab:
        module.add_commands(commands)
    return parser, list(commands.choices)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, or open the window. Returns the exit status."""
    multiprocessing.freeze_support()
    words = list(sys.argv[1:] if arguments is None else arguments)
    parser, commands = _parser()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("framewitness").setLevel(logging.INFO)
    tolerate_any_encoding()
    options = argparse.Namespace()
    try:
        if len(words) == 2 and words[0] == "--":
            return window.launch(words[1])
        if not words or (len(words) == 1 and words[0] not in commands and not words[0].startswith("-")):
            return window.launch(*words)
        options = parser.parse_args(words)
        with overwriting(getattr(options, "overwrite", False)):
            return options.run(options) or 0
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        # Otherwise Python would fail again as it flushes the output on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except Exception as error:
        complain(error, with_code=getattr(options, "json", False) is True)
        return 1
