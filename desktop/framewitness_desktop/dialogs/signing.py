"""Asking for a signing key, or making a new one."""

from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from PySide6.QtWidgets import QApplication, QFileDialog, QInputDialog, QLineEdit, QWidget

from framewitness.case import signing
from framewitness.errors import FramewitnessError
from framewitness_desktop.dialogs.files import ask_destination
from framewitness_desktop.dialogs.messages import inform


def _ask_passphrase(parent: QWidget, question: str) -> str | None:
    text, accepted = QInputDialog.getText(parent, "Signing key", question, QLineEdit.EchoMode.Password)
    return text if accepted else None


def ask_key(parent: QWidget) -> tuple[Path, Ed25519PrivateKey] | None:
    """The key's file and the key in it, or None if the analyst gives up."""
    name, _ = QFileDialog.getOpenFileName(parent, "Your signing key", "", "Key (*.pem);;All files (*)")
    if not name:
        return None
    try:
        return Path(name), signing.load_key(Path(name))
    except signing.PassphraseNeeded:
        passphrase = _ask_passphrase(parent, "Passphrase of the key:")
        return None if passphrase is None else (Path(name), signing.load_key(Path(name), passphrase))


def create_key(parent: QWidget) -> None:
    destination = ask_destination(parent, "New signing key", Path.home() / "examiner.pem", "Key", may_replace=False)
    if destination and (passphrase := _ask_passphrase(parent, "Passphrase (empty for none):")) is not None:
        if passphrase and passphrase != _ask_passphrase(parent, "The passphrase again:"):
            raise FramewitnessError("The two passphrases differ.")
        fingerprint = signing.fingerprint(signing.public_hex(signing.create_key(destination.path, passphrase)))
        QApplication.clipboard().setText(fingerprint)
        inform(parent, f"Give this fingerprint, now on the clipboard, to those who check your cases:\n\n{fingerprint}")
