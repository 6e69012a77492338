"""The commands that manage what is kept on this computer: models, and the cache."""

from argparse import Namespace, _SubParsersAction
from pathlib import Path

from framewitness.cli.output import Progress, harmless
from framewitness.errors import ErrorCode, FramewitnessError
from framewitness.modalities import required_backbones


def add_commands(commands: _SubParsersAction) -> None:
    parser = commands.add_parser("models", help="list, install and remove optional detectors and backbones")
    parser.set_defaults(run=show)
    actions = parser.add_subparsers(metavar="ACTION", prog="framewitness models")
    actions.add_parser("list", help="show every model, and whether it is installed")
    parser = actions.add_parser("add", help="download the named models, or install those in a file or folder")
    parser.add_argument(
        "what", nargs="+", metavar="NAME | FILE | FOLDER", help="`default` is what an analysis needs and lacks"
    )
    parser.add_argument("--from", dest="source", type=Path, metavar="PATH", help="a file or folder, for NAME")
    parser.set_defaults(run=add)
    parser = actions.add_parser("remove", help="delete installed weights")
    parser.add_argument("names", nargs="+", metavar="NAME")
    parser.set_defaults(run=remove)

    parser = commands.add_parser("cache", help="show what is cached, or clear it")
    parser.add_argument("action", nargs="?", choices=["show", "clear"], default="show")
    parser.set_defaults(run=cache)


def show(_: Namespace) -> None:
    from framewitness.models import store
    from framewitness.models.registry import GROUPS

    for entry in store.entries():
        size = f"; {entry.download_bytes / 1e6:,.0f} MB" if entry.download_bytes else ""
        status = "installed" if entry.installed else "-"
        print(harmless(f"{entry.name:21} {status:10} {entry.description}; {entry.terms}{size}"))
    for name, members in GROUPS.items():
        print(f"{name:21} {'preset':10} {', '.join([*members, *(required_backbones() if name == 'default' else ())])}")


def add(options: Namespace) -> None:
    from framewitness.models import store
    from framewitness.models.registry import OPTIONAL

    files = _files_to_add(options.what, options.source)
    if not files:
        print("Nothing is missing: every model that the default analysis needs is installed.")
    if size := sum(store.entry(name).download_bytes for name, file in files.items() if file is None):
        print(f"Downloading {size / 1e6:,.0f} MB of backbones from huggingface.co.", flush=True)
    for name, file in files.items():
        if file:
            store.install(name, file)
        else:
            with Progress(name, "MB") as progress:
                store.download(name, progress)
        print(harmless(f"Installed {name}: {store.entry(name).terms}"), flush=True)
    if files.keys() & OPTIONAL.keys():
        print("A model counts towards the verdict once `framewitness calibrate --model NAME` has measured it.")


def _files_to_add(words: list[str], source: Path | None) -> dict[str, Path | None]:
    """Each model that the words name or hold, and its file. None stands for a download."""
    from framewitness.models import store
    from framewitness.models.registry import GROUPS, installable_names, normalise_name

    known = {*GROUPS, *GROUPS["default"], *installable_names()}
    names = {normalise_name(word) for word in words} & known
    paths = [Path(word) for word in words if normalise_name(word) not in known]
    if absent := [path for path in paths if not path.exists()]:
        raise FramewitnessError(
            f"{absent[0]} is no file, folder or model; `framewitness models list` has the names.", ErrorCode.NOT_FOUND
        )
    needed = store.missing_backbones(required_backbones()) if "default" in names else []
    files: dict[str, Path | None] = dict.fromkeys(store.optional((*(names - {"default"}), *needed)))
    if source and (files or paths):
        files |= store.files_in(source, list(files))
    for path in paths:
        files |= store.files_in(path)
    return files


def remove(options: Namespace) -> None:
    from framewitness.models import store

    names = store.optional(tuple(options.names))
    for name in [name for name in names if store.entry(name).installed] or names:
        store.remove(name)
        print(f"Removed {name}")


def cache(options: Namespace) -> None:
    from framewitness import cache

    if options.action == "clear":
        cache.clear()
    print(harmless(cache.describe()))
