"""The commands that work on saved cases."""

import getpass
import sys
from argparse import Namespace, _SubParsersAction
from pathlib import Path

from framewitness.cli.output import Progress, add_overwrite_option, harmless
from framewitness.errors import FramewitnessError

_EXPORTS = {
    "report": ("FILE.pdf", "the PDF report"),
    "csv": ("FILE.csv", "every frame's scores"),
    "json": ("FILE.json", "verdicts, notes and log"),
    "stills": ("FOLDER", "annotated key frames"),
    "mp4": ("FILE.mp4", "the annotated video"),
    "copy": ("FILE.fwcase", "the case with its video embedded"),
}


def add_commands(commands: _SubParsersAction) -> None:
    verifier = commands.add_parser("verify", help="check that a case was not altered")
    exporter = commands.add_parser("export", help="write a report or other files from a case")
    signer = commands.add_parser("sign", help="sign a case with an examiner's key")
    for parser, run in (verifier, verify), (exporter, export), (signer, sign):
        parser.add_argument("case", type=Path, metavar="CASE")
        parser.add_argument("--video", type=Path, metavar="FILE", help="where the video is now")
        parser.set_defaults(run=run)
    verifier.add_argument("--rerun", action="store_true", help="analyse again and compare")
    verifier.add_argument("--signer", metavar="FINGERPRINT", help="the key that must have signed it")
    for name, (metavar, what) in _EXPORTS.items():
        exporter.add_argument(f"--{name}", type=Path, metavar=metavar, help=what)
    add_overwrite_option(exporter)
    signer.add_argument("--key", type=Path, metavar="KEY.pem", required=True)

    parser = commands.add_parser("keygen", help="make an examiner's signing key")
    parser.add_argument("key", type=Path, metavar="KEY.pem")
    parser.set_defaults(run=keygen)


def verify(options: Namespace) -> int:
    from framewitness.case import verify as checks

    result = checks.verify(options.case, options.video, options.signer)
    if options.rerun and not result.altered:
        from framewitness.case.file import open_case
        from framewitness.pipeline import repeat

        case = open_case(options.case, options.video)
        with Progress("Analysing again") as progress:
            result.altered += checks.differences(case.analysis, repeat(case, progress))
        if not result.altered:
            result.proved.append(f"A new analysis gives every log10 LR within {checks.LR_TOLERANCE}.")
    elif not result.altered:
        result.unproved.append("That the stored evidence came from this video: --rerun analyses it again.")
    lines = [f"{options.case}: {'FAILED' if result.altered else 'intact'}"]
    for title, items in ("Altered", result.altered), ("Proved", result.proved), ("Not proved", result.unproved):
        if items and (title == "Altered" or not result.altered):
            lines += [f"{title}:", *(f"  {item}" for item in items)]
    print(harmless("\n".join(lines)))
    return int(bool(result.altered))


def export(options: Namespace) -> None:
    from framewitness.case import export as writers
    from framewitness.case.file import open_case, save_case
    from framewitness.storage import check_outputs

    wanted = {name: path for name in _EXPORTS if (path := getattr(options, name))}
    if not wanted:
        raise FramewitnessError(f"Say what to export: {', '.join(f'--{name}' for name in _EXPORTS)}.")
    case = open_case(options.case, options.video)
    files = [path for name, path in wanted.items() if name not in ("stills", "copy")]
    check_outputs(files, [options.case, case.video], cases=[options.copy] if options.copy else [])
    for name, path in wanted.items():
        if name == "copy":
            save_case(case, path, embed=True)
        elif name == "mp4":
            with Progress(path.name) as progress:
                writers.write_video(case, path, progress)
        else:
            getattr(writers, f"write_{name}")(case, path)


def sign(options: Namespace) -> None:
    from framewitness.case import signing
    from framewitness.case.file import open_case, save_case

    try:
        key = signing.load_key(options.key)
    except signing.PassphraseNeeded:
        key = signing.load_key(options.key, getpass.getpass("Passphrase: "))
    save_case(open_case(options.case, options.video), options.case, key=key)
    print(f"Signed with the key {signing.fingerprint(signing.public_hex(key))}")


def keygen(options: Namespace) -> None:
    from framewitness.case import signing

    passphrase = getpass.getpass("Passphrase (empty for none): ") if sys.stdin.isatty() else ""
    if passphrase and passphrase != getpass.getpass("Again: "):
        raise FramewitnessError("The two passphrases differ.")
    key = signing.create_key(options.key, passphrase)
    print(f"Give those who check your cases this fingerprint: {signing.fingerprint(signing.public_hex(key))}")
