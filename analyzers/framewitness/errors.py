"""How a failure becomes one plain sentence for people, and a code for programs."""

import errno
from enum import StrEnum, auto


class ErrorCode(StrEnum):
    """The kind of a failure. Its value, such as `"disk_full"`, stays the same when the wording changes."""

    INVALID_ARGUMENT = auto()
    NOT_FOUND = auto()
    UNREADABLE_MEDIA = auto()
    LIMIT_EXCEEDED = auto()
    DAMAGED_CASE = auto()
    NEWER_FORMAT = auto()
    WRONG_VIDEO = auto()
    CASE_IN_USE = auto()
    WOULD_OVERWRITE = auto()
    WRITE_FAILED = auto()
    DISK_FULL = auto()
    FILE_ACCESS = auto()
    INVALID_KEY = auto()
    MISSING_MODEL = auto()
    INVALID_MODEL = auto()
    MISSING_DEPENDENCY = auto()
    DOWNLOAD_FAILED = auto()
    CALIBRATION_MISMATCH = auto()
    INVALID_DATA = auto()
    SCHEDULER_UNAVAILABLE = auto()
    OUT_OF_MEMORY = auto()
    CRASHED = auto()
    CANCELLED = auto()
    UNEXPECTED = auto()


class FramewitnessError(Exception):
    """A problem that the user can understand and act on. The message is one plain sentence."""

    def __init__(self, message: str, code: ErrorCode = ErrorCode.INVALID_ARGUMENT) -> None:
        super().__init__(message)
        self.code = code


_CODES_BY_ERRNO = {
    errno.ENOENT: ErrorCode.NOT_FOUND,
    errno.ENOSPC: ErrorCode.DISK_FULL,
    errno.EDQUOT: ErrorCode.DISK_FULL,
}


def code_of(error: BaseException) -> ErrorCode:
    """The code for any exception."""
    return _explain(error)[0]


def sentence(error: BaseException) -> str:
    """What to tell the user about any exception, on one line."""
    return printable(" ".join(_explain(error)[1].splitlines()))


def _explain(error: BaseException) -> tuple[ErrorCode, str]:
    if isinstance(error, FramewitnessError):
        return error.code, str(error)
    if isinstance(error, OSError) and error.strerror:
        code = _CODES_BY_ERRNO.get(error.errno or 0, ErrorCode.FILE_ACCESS)
        return code, f"Cannot use {error.filename or 'the file'}: {error.strerror.lower()}."
    if isinstance(error, ModuleNotFoundError):
        text = f"This needs {error.name}, which this installation lacks; install Framewitness with pip."
        return ErrorCode.MISSING_DEPENDENCY, text
    if isinstance(error, MemoryError):
        return ErrorCode.OUT_OF_MEMORY, "There is not enough memory for this file."
    return ErrorCode.UNEXPECTED, f"Framewitness failed unexpectedly ({type(error).__name__}: {error})."


def printable(text: str) -> str:
    """`text` without the stray bytes that a file name may hold, which no JSON file or report can carry."""
    return text.encode("utf-8", "replace").decode("utf-8")
