"""The trust list: the certificates whose word the user takes for who signed a file's Content Credentials."""

from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding

from framewitness.errors import ErrorCode, FramewitnessError
from framewitness.storage import data_folder, replacing_internal

MAX_TRUST_LIST_BYTES = 16 << 20
"""Room for thousands of certificates, and a quick refusal of a video that was named by mistake."""


def _certificates(path: Path) -> list[x509.Certificate]:
    if not path.is_file():
        raise FramewitnessError(f"The trust list {path} does not exist, or is not a file.", ErrorCode.NOT_FOUND)
    if path.stat().st_size > MAX_TRUST_LIST_BYTES:
        limit = f"{MAX_TRUST_LIST_BYTES >> 20} MB"
        raise FramewitnessError(f"{path} is over {limit}, too large for a trust list.", ErrorCode.LIMIT_EXCEEDED)
    try:
        return x509.load_pem_x509_certificates(path.read_bytes())
    except ValueError as error:
        message = f"{path} is not a trust list: it must hold certificates in PEM form, as UTF-8 or ASCII text."
        raise FramewitnessError(message, ErrorCode.INVALID_DATA) from error


def read_trust_list(path: Path) -> str:
    """The file's certificates as PEM, without any comments or private keys that stand beside them."""
    return "".join(certificate.public_bytes(Encoding.PEM).decode() for certificate in _certificates(path))


def trusted_names(path: Path) -> list[str]:
    """The subject of each certificate in a trust list."""
    return [certificate.subject.rfc4514_string() for certificate in _certificates(path)]


def _kept_path() -> Path:
    return data_folder("trust") / "trust-list.pem"


def kept_trust_list() -> Path | None:
    """The list that an analysis uses when it is given none."""
    return path if (path := _kept_path()).exists() else None


def keep_trust_list(path: Path) -> list[str]:
    """Use a copy of this list in every later analysis, in place of any earlier one. Returns its names."""
    pem = read_trust_list(path)
    with replacing_internal(_kept_path()) as draft:
        draft.write_text(pem, "ascii")
    return trusted_names(_kept_path())


def forget_trust_list() -> None:
    _kept_path().unlink(missing_ok=True)
