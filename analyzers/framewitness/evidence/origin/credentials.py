"""Find a file's C2PA Content Credentials and have the C2PA library check them, without the network."""

import json
import mmap
from pathlib import Path
from typing import Any

from framewitness.evidence.origin.manifests import describe_store, unconfirmed
from framewitness.evidence.origin.trust import kept_trust_list, read_trust_list
from framewitness.records import Provenance

OFFLINE_SETTINGS = {
    "verify": {"remote_manifest_fetch": False, "ocsp_fetch": False},
    # Decoding an identity assertion asks the `did:web` host that it names, which tells that host of the examination.
    "core": {"allowed_network_hosts": [], "decode_identity_assertions": False},
}
MAX_SIDECAR_BYTES = 256 << 20
"""Credentials in a file of their own are read into memory. They hold thumbnails at most, so a few MB is usual."""
_SIGNING_PURPOSES = "1.3.6.1.4.1.62558.2.1\n1.3.6.1.5.5.7.3.36"
"""Extended key usages for C2PA claims and for documents. The library accepts them only when it is told to."""
_STORE_MARKER = b"jumdc2pa" + bytes.fromhex("00110010800000aa00389b71")
"""The JUMBF description box and type that begin a manifest store, in every file format."""
_ABSENT = Provenance("absent", "No Content Credentials. Most files have none, so this says nothing.")
_REMOTE = Provenance("remote", "The file points to Content Credentials kept online; they were not fetched.")


def provenance_of(path: Path, trust_list: Path | None = None) -> Provenance:
    """What the credentials inside the file say or, if it has none, those in `NAME.c2pa` beside it.

    Signers are checked against `trust_list`, or else against the list that the user keeps.
    """
    settings = {**OFFLINE_SETTINGS, "trust": _trust_settings(trust_list or kept_trust_list())}
    embedded = _read(path, settings)
    if embedded in (_ABSENT, _REMOTE):
        for sidecar in path.with_name(f"{path.name}.c2pa"), path.with_suffix(".c2pa"):
            if sidecar != path and _is_usable_file(sidecar):
                return _read(path, settings, sidecar)
    return embedded


def _is_usable_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # The added extension can make the name too long for the file system.
        return False


def _trust_settings(trust_list: Path | None) -> dict[str, Any]:
    settings: dict[str, Any] = {"trust_config": _SIGNING_PURPOSES}
    if trust_list:
        # The list may hold authorities, of signers or of time stamps, and signers' own certificates.
        pem = read_trust_list(trust_list)
        settings["anchors"] = [
            {"trust_kind": "manifest", "trust_anchors": pem, "allowed_list": pem, "trust_config": _SIGNING_PURPOSES},
            {"trust_kind": "tsa", "trust_anchors": pem},
        ]
    return settings


def _read(path: Path, settings: dict[str, Any], sidecar: Path | None = None) -> Provenance:
    import c2pa

    try:
        if sidecar and not 0 < sidecar.stat().st_size <= MAX_SIDECAR_BYTES:
            return unconfirmed(f"{sidecar.name} is empty or over {MAX_SIDECAR_BYTES >> 20} MB")
        store = sidecar.read_bytes() if sidecar else None
    except OSError as error:
        return unconfirmed(f"the .c2pa file beside it cannot be read ({str(error.strerror).lower()})")
    with path.open("rb") as file, c2pa.Context.from_dict(settings) as context:
        try:
            with c2pa.Reader(None, file, store, context=context) as reader:
                return describe_store(json.loads(reader.json()), sidecar.name if sidecar else None)
        except c2pa.C2paError as error:
            if sidecar:
                return unconfirmed(f"{sidecar.name} could not be read as this file's credentials", str(error))
            if str(error).startswith("Remote"):
                return _REMOTE
            # The library also fails on unsigned files that it cannot parse, such as those with trailing bytes.
            if isinstance(error, c2pa.C2paError.ManifestNotFound | c2pa.C2paError.NotSupported) or not _has_store(path):
                return _ABSENT
            return unconfirmed("they, or the file around them, are damaged or irregular", str(error))


def _has_store(path: Path) -> bool:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.find(_STORE_MARKER) >= 0
