"""Read a case's zip without trusting it. Nothing is ever extracted under a name that the zip supplies."""

import hashlib
import json
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from framewitness.case.log import Entry, first_break
from framewitness.case.schema import FORMAT
from framewitness.case.signing import seal_of, signature_holds
from framewitness.errors import FramewitnessError

MANIFEST, SEAL, LOG, VIDEO = "manifest.json", "seal.json", "log.json", "source/video"
MAX_BYTES = 2 * 1024**3
"""Unpacked, without the video."""
MAX_JSON_BYTES = 128 * 1024**2
MAX_MEMBERS = 200_000
ENTRIES = TypeAdapter(list[Entry])
_BROKEN = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    NotImplementedError,
    RuntimeError,
    ValueError,
    LookupError,
    TypeError,
)


class Archive:
    def __init__(self, zipped: zipfile.ZipFile, path: Path) -> None:
        self.zip = zipped
        members = zipped.infolist()
        size = path.stat().st_size
        if (
            len(members) > MAX_MEMBERS
            or sum(member.file_size for member in members if member.filename != VIDEO) > MAX_BYTES
            or any(member.file_size > MAX_JSON_BYTES for member in members if member.filename.endswith(".json"))
            or any(member.file_size > 4 * size for member in members if member.filename == VIDEO)
        ):
            raise FramewitnessError(f"{path} unpacks to more than a case may hold ({MAX_BYTES // 1024**3} GB).")
        if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
            raise ValueError("it uses an unknown compression")
        if MANIFEST not in zipped.namelist():
            raise ValueError(f"it has no {MANIFEST}")
        self.manifest_bytes = self.read(MANIFEST)
        try:
            self.manifest: dict[str, Any] = json.loads(self.manifest_bytes)
            version, self.hashes = int(self.manifest["format"]), dict(self.manifest["members"])
        except (ValueError, LookupError, TypeError, OverflowError) as error:
            raise ValueError(f"its {MANIFEST} was altered and cannot be read") from error
        if version > FORMAT:
            raise FramewitnessError(
                f"{path} is in case format {version}, from a newer Framewitness; upgrade to open it."
            )
        self.digest = hashlib.sha256(self.manifest_bytes).hexdigest()

    def read(self, name: str) -> bytes:
        """No more than the size that the zip declares is ever unpacked."""
        with self.zip.open(name) as member:
            return member.read(self.zip.getinfo(name).file_size)

    def log(self) -> list[Entry]:
        return ENTRIES.validate_json(self.read(LOG))

    def alterations(self) -> list[str]:
        """Every way in which the archive differs from what its manifest, seal and log say."""
        names = Counter(name for name in self.zip.namelist() if not name.endswith("/"))
        found = [f"{name} is there twice" for name, count in names.items() if count > 1]
        found += [f"{name} was added" for name in sorted(names.keys() - {*self.hashes, MANIFEST, SEAL})]
        found += [f"{name} is missing" for name in sorted({*self.hashes, SEAL} - names.keys())]
        found += [f"{name} was altered" for name in self.hashes if name in names and not self._intact(name)]
        if SEAL in names:
            found += self._seal_faults()
        try:
            if number := first_break(self.log()):
                found.append(f"the audit log's chain breaks at entry {number}")
        except _BROKEN:
            found.append("the audit log cannot be read")
        return found

    def _intact(self, name: str) -> bool:
        try:
            with self.zip.open(name) as member:
                return hashlib.file_digest(member, "sha256").hexdigest() == self.hashes[name]  # type: ignore[call-overload]
        except _BROKEN:
            return False

    def _seal_faults(self) -> list[str]:
        try:
            sealed = self.read(SEAL)
            signature, signer = json.loads(sealed)["signature"], self.manifest.get("signer")
            if sealed != seal_of(self.digest, signature):
                return [f"{MANIFEST} or {SEAL} was altered: the two do not match"]
        except _BROKEN:
            return [f"{SEAL} was altered"]
        if (signer or signature) and not signature_holds(signer, signature, self.manifest_bytes):
            return [f"the signature in {SEAL} does not match the manifest"]
        return []


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    """Anything malformed that turns up inside the block is refused in one sentence."""
    if not path.is_file():
        raise FramewitnessError(f"{path} {'is not a file' if path.exists() else 'does not exist'}.")
    try:
        with zipfile.ZipFile(path) as zipped:
            yield Archive(zipped, path)
    except (*_BROKEN, OSError) as error:
        cause = str(error).splitlines()[0] if str(error) else type(error).__name__
        raise FramewitnessError(f"{path} is damaged or is not a Framewitness case: {cause}.") from error


def is_case(path: Path) -> bool:
    """By its name or, failing that, its first bytes."""
    if path.suffix.lower() == ".fwcase":
        return True
    try:
        if path.is_file():
            with path.open("rb") as file:
                return file.read(4) == b"PK\x03\x04"
    except OSError:
        pass
    return False
