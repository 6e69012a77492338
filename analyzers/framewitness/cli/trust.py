"""The command that keeps the list of trusted signers of Content Credentials."""

from argparse import Namespace, _SubParsersAction
from pathlib import Path

from framewitness.cli.output import harmless


def add_commands(commands: _SubParsersAction) -> None:
    parser = commands.add_parser("trust", help="show or set the trusted signers of Content Credentials")
    parser.set_defaults(run=trust, action=None)
    actions = parser.add_subparsers(dest="action")
    setter = actions.add_parser("set", help="use these certificates from now on, in place of any earlier ones")
    setter.add_argument("certificates", type=Path, metavar="FILE.pem")
    actions.add_parser("clear", help="trust no signer")


def trust(options: Namespace) -> None:
    from framewitness.evidence.origin.trust import forget_trust_list, keep_trust_list, kept_trust_list, trusted_names

    if options.action == "set":
        keep_trust_list(options.certificates)
    elif options.action == "clear":
        forget_trust_list()
    if kept := kept_trust_list():
        print(harmless("\n  ".join(["Trusted certificates:", *trusted_names(kept)])))
    else:
        print("No trust list is kept, so every signer's name is shown as a claim.")
