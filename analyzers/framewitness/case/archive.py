"""Read and write a case's zip. Nothing in it is trusted, and nothing is extracted under a name that it supplies."""

import errno
import hashlib
import json
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from pydantic import TypeAdapter

from framewitness.case.format import FORMAT, read_state
from framewitness.case.format.base import Items
from framewitness.case.log import Entry, first_break
from framewitness.case.signing import fingerprint, seal_of, signature_holds
from framewitness.case.state import State
from framewitness.errors import ErrorCode, FramewitnessError

SUFFIX = ".fwcase"
MANIFEST, SEAL, LOG, VIDEO = "manifest.json", "seal.json", "log.json", "source/video"
MAX_BYTES = 2 * 1024**3
"""Unpacked, without the video. An open case is held in memory."""
FREE_BYTES, MAX_EXPANSION = 128 * 1024**2, 30
"""A case may unpack to `FREE_BYTES` plus this many times its packed size, so that a small file cannot cost much."""
MAX_MEMBERS = 200_000
"""A person takes about 50 members."""
MAX_JSON_BYTES, MAX_JSON_VALUES = 64 * 1024**2, 2_000_000
"""For each JSON member. A person takes about 18 kB and 400 values, and Python needs up to 100 bytes for a value."""
MAX_VIDEO_EXPANSION = 4
"""We store the video as it is. This leaves room for a case that somebody zipped again."""
CHUNK_BYTES = 1024**2
ENTRIES = TypeAdapter(Items[Entry])
_MALFORMED = (
    zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, LookupError, TypeError, AttributeError,
    OverflowError,
)  # fmt: skip
"""What zipfile, json, NumPy and our own checks raise for content that is not as the format says."""


def _too_large(limit: str) -> FramewitnessError:
    return FramewitnessError(f"The case has more than a case may hold: {limit}.", ErrorCode.LIMIT_EXCEEDED)


def _check_totals(members: list[zipfile.ZipInfo]) -> None:
    if len(members) > MAX_MEMBERS:
        raise _too_large(f"over {MAX_MEMBERS:,} members")
    if sum(member.file_size for member in members if member.filename != VIDEO) > MAX_BYTES:
        raise _too_large(f"over {MAX_BYTES // 1024**3} GB unpacked")


def _check_json(name: str, size: int, chunks: Iterator[bytes]) -> None:
    """Counts what may begin a value, without parsing, so that a refusal takes no memory."""
    if size > MAX_JSON_BYTES:
        raise _too_large(f"{name} is over {MAX_JSON_BYTES // 1024**2} MB")
    if sum(chunk.count(mark) for chunk in chunks for mark in b",[{") > MAX_JSON_VALUES:
        raise _too_large(f"{name} has over {MAX_JSON_VALUES:,} values")


class Archive:
    """An open case file whose manifest has been parsed. `alterations` checks everything else against it."""

    def __init__(self, zipped: zipfile.ZipFile, path: Path) -> None:
        self._zip = zipped
        self._check_limits(path.stat().st_size)
        if MANIFEST not in zipped.namelist():
            raise ValueError(f"it has no {MANIFEST}")
        self.manifest_bytes = self.read(MANIFEST)
        try:
            self.manifest: dict[str, Any] = json.loads(self.manifest_bytes)
            number = self.manifest["format"]
            if number > FORMAT:
                raise FramewitnessError(
                    f"{path} is in case format {number}, from a newer Framewitness; upgrade to open it.",
                    ErrorCode.NEWER_FORMAT,
                )
            self.hashes: dict[str, str] = dict(self.manifest["members"])
            self.signer = fingerprint(public) if (public := self.manifest.get("signer")) else None
            """The fingerprint of the key that the manifest names."""
        except _MALFORMED as error:
            raise ValueError(f"its {MANIFEST} was altered and cannot be read") from error
        self.digest = hashlib.sha256(self.manifest_bytes).hexdigest()
        """Stands for the whole case, since the manifest holds the hash of every other member."""

    def _check_limits(self, file_size: int) -> None:
        members = self._zip.infolist()
        _check_totals(members)
        if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
            raise ValueError("it uses an unknown compression")
        video = sum(member.file_size for member in members if member.filename == VIDEO)
        rest = sum(member.file_size for member in members) - video
        if rest > FREE_BYTES + MAX_EXPANSION * file_size or video > MAX_VIDEO_EXPANSION * file_size:
            raise _too_large("it unpacks to far more than its own size")
        for name in {MANIFEST, SEAL, LOG} & set(self._zip.namelist()):
            try:
                _check_json(name, self._zip.getinfo(name).file_size, self.chunks(name))
            except _MALFORMED:
                continue  # Damaged, which `alterations` reports by name.

    def chunks(self, name: str) -> Iterator[bytes]:
        """No more than the size that the zip declares is ever unpacked."""
        with self._zip.open(name) as member:
            yield from iter(lambda: member.read(CHUNK_BYTES), b"")

    def read(self, name: str) -> bytes:
        with self._zip.open(name) as member:
            return member.read(self._zip.getinfo(name).file_size)

    def state(self) -> State:
        return read_state(self.manifest, self.read)

    def log(self) -> tuple[Entry, ...]:
        """As stored. A log of format 1 may quote withdrawn words, which `Case` removes."""
        return ENTRIES.validate_json(self.read(LOG))

    def alterations(self) -> list[str]:
        """Every way in which the archive differs from what its manifest, seal and log say."""
        names = Counter(name for name in self._zip.namelist() if not name.endswith("/"))
        found = [f"{name} is there twice" for name, count in names.items() if count > 1]
        found += [f"{name} was added" for name in sorted(names.keys() - {*self.hashes, MANIFEST, SEAL})]
        found += [f"{name} is missing" for name in sorted({*self.hashes, SEAL} - names.keys())]
        found += [f"{name} was altered" for name in self.hashes if name in names and not self._intact(name)]
        if SEAL in names:
            found += self._seal_faults()
        try:
            if number := first_break(self.log()):
                found.append(f"the audit log's chain breaks at entry {number}")
        except _MALFORMED:
            found.append("the audit log cannot be read")
        return found

    def _intact(self, name: str) -> bool:
        try:
            with self._zip.open(name) as member:
                return hashlib.file_digest(member, "sha256").hexdigest() == self.hashes[name]  # type: ignore[call-overload]
        except _MALFORMED:
            return False

    def _seal_faults(self) -> list[str]:
        try:
            sealed = self.read(SEAL)
            signature, public = json.loads(sealed)["signature"], self.manifest.get("signer")
            if sealed != seal_of(self.digest, signature):
                return [f"{MANIFEST} or {SEAL} was altered: the two do not match"]
        except _MALFORMED:
            return [f"{SEAL} was altered"]
        if (public or signature) and not signature_holds(public, signature, self.manifest_bytes):
            return [f"the signature in {SEAL} does not match the manifest"]
        return []


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    """Anything malformed that turns up inside the block is refused in one sentence."""
    if not path.is_file():
        problem = "is not a file" if path.exists() else "does not exist"
        raise FramewitnessError(f"{path} {problem}.", ErrorCode.NOT_FOUND)
    try:
        with zipfile.ZipFile(path) as zipped:
            yield Archive(zipped, path)
    except (*_MALFORMED, OSError) as error:
        # A damaged directory makes zipfile seek before the file's start. Any other OSError is not the case's fault.
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise
        cause = str(error).splitlines()[0] if str(error) else type(error).__name__
        raise FramewitnessError(
            f"{path} is damaged or is not a Framewitness case: {cause}.", ErrorCode.DAMAGED_CASE
        ) from error


class ArchiveWriter:
    """Writes a case's members and notes their hashes. It refuses to write what `Archive` would refuse to read."""

    def __init__(self, zipped: zipfile.ZipFile) -> None:
        self._zip = zipped
        self._unpacked = self._packed = 0
        self.hashes: dict[str, str] = {}

    def add(self, name: str, data: bytes) -> None:
        if name in (MANIFEST, SEAL, LOG):
            _check_json(name, len(data), iter([data]))
        self._unpacked += len(data)
        # Hours of a motionless picture pack so well that they would pass for a zip bomb.
        deflate = not name.endswith(".png") and self._unpacked <= FREE_BYTES + MAX_EXPANSION * self._packed
        self._zip.writestr(name, data, zipfile.ZIP_DEFLATED if deflate else zipfile.ZIP_STORED, compresslevel=1)
        self._packed += self._zip.getinfo(name).compress_size
        self.hashes[name] = hashlib.sha256(data).hexdigest()

    def add_video(self, video: BinaryIO) -> None:
        digest = hashlib.sha256()
        with self._zip.open(zipfile.ZipInfo(VIDEO), "w", force_zip64=True) as member:
            while chunk := video.read(CHUNK_BYTES):
                digest.update(chunk)
                member.write(chunk)
        self.hashes[VIDEO] = digest.hexdigest()

    def seal(self, manifest: bytes, signature: str | None) -> str:
        """Write the last two members. Returns the SHA-256 of the manifest."""
        self.add(MANIFEST, manifest)
        self.add(SEAL, seal_of(self.hashes[MANIFEST], signature))
        _check_totals(self._zip.infolist())
        return self.hashes[MANIFEST]


def is_case(path: Path) -> bool:
    """By its name or, failing that, its first bytes."""
    if path.suffix.lower() == SUFFIX:
        return True
    try:
        if path.is_file():
            with path.open("rb") as file:
                return file.read(4) == b"PK\x03\x04"
    except OSError:
        pass
    return False
