"""Where the program keeps its own files, and the one way in which any file is written.

The overwrite rule: an existing file is replaced only if it is empty, if it is this program's own unchanged output and
the new file is of the same type, or if the user asked. Everything else may be evidence, a key or somebody's work.
`replacing` applies the rule, so no writer has to remember it.
"""

import errno
import hashlib
import itertools
import os
import re
import shutil
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path

import platformdirs

from framewitness.errors import ErrorCode, FramewitnessError

_SETTLED_SECONDS = 3
"""Some file systems keep times to two seconds, so a file this fresh could change again and keep its timestamps."""
_MAX_DOCUMENT_BYTES = 64 * 1024**2
"""How much of a file is read to see whether it is one of our documents. A report takes a few megabytes."""
_OWN_DOCUMENT = re.compile(
    rb'\xef\xbb\xbf"(frame","seconds","person|rank","file","outcome)",'
    rb'|\{\r?\n "[^\0]*\n "default_verdict": [^\0]*\n "log": \['
    rb"|%PDF-(?!.*%%EOF.*%%EOF).*/Title ?\(Framewitness report\)",
    re.DOTALL,
)
"""Our CSV, JSON and PDF as we write them. A spreadsheet or PDF editor that saves one leaves it in another form."""
_FILE_TYPE = re.compile(rb"%PDF|PK\x03\x04|\x89PNG|\xff\xd8|BM|II\*|\x1aE\xdf\xa3|\xef\xbb\xbf|(?s:....)(ftyp)|")
"""The signatures of what we write: PDF, zip, PNG, JPEG, BMP, TIFF, Matroska, CSV and MP4. The rest count as one."""
_overwrite_requested = ContextVar("overwrite_requested", default=False)

Objection = Callable[[Path], str | None]
"""Says why an existing file must be kept, as the end of a sentence about it, or returns None if it may go."""


def _private_folder(variable: str, default: str, name: str) -> Path:
    folder = Path(os.environ.get(variable) or default) / name
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def cache_folder(name: str) -> Path:
    """A folder for files that can be made again. `FRAMEWITNESS_CACHE` moves it."""
    return _private_folder("FRAMEWITNESS_CACHE", platformdirs.user_cache_dir("framewitness", False), name)


def data_folder(name: str) -> Path:
    """A folder for the user's unsaved work and preferences. `FRAMEWITNESS_DATA` moves it."""
    return _private_folder("FRAMEWITNESS_DATA", platformdirs.user_data_dir("framewitness", False), name)


def sha256_of(path: Path) -> str:
    """The SHA-256 of a file in hex. The file is read again only if it may have changed since the last call."""
    status = path.stat()
    settled = time.time() - max(status.st_mtime, status.st_ctime) > _SETTLED_SECONDS
    version = status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return (_sha256 if settled else _sha256.__wrapped__)(path, version)


@lru_cache(64)
def _sha256(path: Path, _version: tuple[int, ...]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def overwriting(requested: bool = True) -> Iterator[None]:
    """Let the writers called in this block, on this thread, replace existing files, because the user asked for that."""
    token = _overwrite_requested.set(requested or _overwrite_requested.get())
    try:
        yield
    finally:
        _overwrite_requested.reset(token)


def overwrite_requested() -> bool:
    return _overwrite_requested.get()


def versions_of(path: Path) -> Iterator[Path]:
    """Names for the later versions of a file that must stay as it is: `a-v2.csv`, `a-v3.csv` and so on."""
    numbered = re.fullmatch(r"(.+)-v(\d+)", path.stem)
    stem, version = (numbered[1], int(numbered[2])) if numbered else (path.stem, 1)
    return (path.with_name(f"{stem}-v{number}{path.suffix}") for number in itertools.count(version + 1))


def _receipt(path: Path) -> Path:
    """Holds the SHA-256 of what the program last wrote to `path`."""
    return data_folder("outputs") / hashlib.sha256(os.fsencode(path.resolve())).hexdigest()


def disown(path: Path) -> None:
    """Stop treating a file as replaceable output, because it has become the evidence of a case."""
    with suppress(OSError):
        _receipt(path).unlink()


def unless_own_output(path: Path) -> str | None:
    """The default `Objection`. A picture or video is ours only by its receipt, since anyone's could look like it."""
    try:
        written = _receipt(path).read_text("ascii")
    except (OSError, ValueError):
        with path.open("rb") as file:
            start = file.read(8)
            ours = start.startswith((b"\xef", b"{", b"%")) and _OWN_DOCUMENT.match(
                start + file.read(_MAX_DOCUMENT_BYTES)
            )
        return None if ours else "already exists and is not an earlier output of this kind"
    return None if written == sha256_of(path) else "has changed since Framewitness wrote it"


def check_replaceable(path: Path, objection: Objection = unless_own_output) -> None:
    """Raise unless the overwrite rule lets `path` be written."""
    if not path.exists():
        return
    if not (path.is_file() and os.access(path, os.W_OK)):
        raise FramewitnessError(
            f"Cannot write {path}: it is read-only or not an ordinary file.", ErrorCode.WRITE_FAILED
        )
    if path.stat().st_size and not overwrite_requested() and (reason := objection(path)):
        raise FramewitnessError(
            f"{path} {reason}; choose another name, or ask to overwrite it (--overwrite).", ErrorCode.WOULD_OVERWRITE
        )


def refuse_overwriting(path: Path, evidence: Sequence[Path | None]) -> None:
    """Raise if `path` leads to one of the files being examined, by any name or link. No request lifts this."""
    for other in evidence:
        if other and path.exists() and other.exists() and path.samefile(other):
            raise FramewitnessError(
                f"{path} is one of the files being examined, which are never written to; choose another name.",
                ErrorCode.WOULD_OVERWRITE,
            )


def check_outputs(outputs: Sequence[Path], evidence: Sequence[Path | None], cases: Sequence[Path] = ()) -> None:
    """Refuse, before any long work, outputs that cannot be written or would replace the evidence or each other.

    `cases` are further outputs that are case files. `case.file.check_case_output` judges what they would replace.
    """
    paths = [*outputs, *cases]
    if len({path.resolve() for path in paths}) < len(paths):
        raise FramewitnessError("Two of the outputs have the same name.")
    for path in paths:
        refuse_overwriting(path, evidence)
        if not path.resolve().parent.is_dir():
            raise FramewitnessError(f"Cannot write {path}: its folder does not exist.", ErrorCode.WRITE_FAILED)
    for path in outputs:
        check_replaceable(path)


def _file_type(path: Path) -> bytes:
    with path.open("rb") as file:
        match = _FILE_TYPE.match(file.read(8))
    return match[match.lastindex or 0] if match else b""


@contextmanager
def replacing(path: Path, overwrite: bool = False, objection: Objection = unless_own_output) -> Iterator[Path]:
    """Yield a temporary path that becomes `path` once it is written in full, if the overwrite rule allows that.

    Every file that a user names is written through here. `overwrite` says that they asked to replace what is there.
    Case files bring their own `objection`, since an unchanged case may still be the only record of an analyst's work.
    """
    with overwriting(overwrite), replacing_internal(path) as draft:
        check_replaceable(path, objection)
        yield draft
        # Checked again, because a long export leaves time for another file to be put there.
        check_replaceable(path, objection)
        check_replaceable(path, lambda _: None if _file_type(path) == _file_type(draft) else "is another type of file")
    if objection is unless_own_output:
        with suppress(OSError):
            _receipt(path).write_text(sha256_of(path), "ascii")
    else:
        disown(path)


def write_failure(error: OSError, what: str, reassurance: str) -> FramewitnessError:
    """The error to raise when the system would not let `what` be written."""
    full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    cause = (error.strerror or str(error)).lower()
    return FramewitnessError(
        f"Cannot write {what}: {cause}; {reassurance}.", ErrorCode.DISK_FULL if full else ErrorCode.WRITE_FAILED
    )


def _draft_prefix(target: Path) -> str:
    return f".{hashlib.sha256(os.fsencode(target.name)).hexdigest()[:8]}-"


def discard_drafts(path: Path, keep: Path | None = None) -> None:
    """Delete the half-written copies of `path` that kills have left. Nobody else may be writing `path` meanwhile."""
    target = path.resolve()
    for draft in set(target.parent.glob(f"{_draft_prefix(target)}*.part")) - {keep}:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def replacing_internal(path: Path) -> Iterator[Path]:
    """Like `replacing` without the overwrite rule: only for files whose names the program chooses, such as caches."""
    target = path.resolve()
    draft = target.with_name(f"{_draft_prefix(target)}{uuid.uuid4().hex}.part")
    try:
        draft.touch()
        if target.is_file():
            shutil.copymode(target, draft)
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(target)
    except Exception as error:
        # A library that fails to write often fails again, with an error of its own, while it closes the file.
        cause: BaseException | None = error
        while cause and not isinstance(cause, OSError | FramewitnessError):
            cause = cause.__context__
        if not isinstance(cause, OSError):
            raise
        raise write_failure(cause, str(path), "any earlier file there is unchanged") from error
    finally:
        with suppress(OSError):
            draft.unlink()
