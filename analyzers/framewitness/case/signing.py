"""Ed25519 signatures over a case's manifest."""

import hashlib
import json
import os
from pathlib import Path

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from framewitness.errors import ErrorCode, FramewitnessError
from framewitness.storage import write_failure


class PassphraseNeeded(FramewitnessError):
    """The key is encrypted. Ask for its passphrase and load it again."""


def create_key(path: Path, passphrase: str = "") -> Ed25519PrivateKey:
    """Write a new private key that only its owner can read. An existing file is never replaced."""
    key = Ed25519PrivateKey.generate()
    encryption = (
        serialization.BestAvailableEncryption(passphrase.encode()) if passphrase else serialization.NoEncryption()
    )
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    except FileExistsError:
        raise FramewitnessError(
            f"{path} already exists, and a new key never replaces a file; choose another name.",
            ErrorCode.WOULD_OVERWRITE,
        ) from None
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, encryption))
    except OSError as error:
        path.unlink()
        raise write_failure(error, str(path), "no key was made") from error
    return key


def load_key(path: Path, passphrase: str = "") -> Ed25519PrivateKey:
    data = path.read_bytes()
    if b"ENCRYPTED" in data and not passphrase:
        raise PassphraseNeeded(f"The key {path} needs its passphrase.", ErrorCode.INVALID_KEY)
    try:
        key = serialization.load_pem_private_key(data, passphrase.encode() if b"ENCRYPTED" in data else None)
    except (ValueError, TypeError, UnsupportedAlgorithm) as error:
        raise FramewitnessError(
            f"{path} is not a private key in PEM form, or the passphrase is wrong.", ErrorCode.INVALID_KEY
        ) from error
    if not isinstance(key, Ed25519PrivateKey):
        raise FramewitnessError(
            f"{path} is not an Ed25519 key; make one with `framewitness keygen`.", ErrorCode.INVALID_KEY
        )
    return key


def public_hex(key: Ed25519PrivateKey) -> str:
    return key.public_key().public_bytes_raw().hex()


def fingerprint(public: str) -> str:
    """What an examiner gives to those who check their cases: the SHA-256 of their public key."""
    return hashlib.sha256(bytes.fromhex(public)).hexdigest()


def seal_of(digest: str, signature: str | None) -> bytes:
    """The exact bytes of `seal.json` for a manifest with this SHA-256."""
    return json.dumps({"manifest_sha256": digest, "signature": signature}).encode()


def signature_holds(public: str | None, signature: str | None, manifest: bytes) -> bool:
    try:
        signed = bytes.fromhex(signature or "")
        Ed25519PublicKey.from_public_bytes(bytes.fromhex(public or "")).verify(signed, manifest)
    except (InvalidSignature, ValueError, TypeError):
        return False
    return signed.hex() == signature
