"""The ways in which reading a file fails. Each message is a sentence that begins with the file's path."""

from pathlib import Path

from framewitness.errors import ErrorCode, FramewitnessError


class NoPicturesError(FramewitnessError):
    """Pictures were asked of a file that holds only sound."""


def only_sound(path: Path) -> NoPicturesError:
    return NoPicturesError(f"{path} holds only sound; Framewitness examines faces.", ErrorCode.UNREADABLE_MEDIA)


def unreadable(path: Path, problem: str) -> FramewitnessError:
    return FramewitnessError(f"{path} {problem}.", ErrorCode.UNREADABLE_MEDIA)


def over_limit(path: Path, problem: str) -> FramewitnessError:
    return FramewitnessError(f"{path} {problem}.", ErrorCode.LIMIT_EXCEEDED)


def inaccessible(path: Path, error: OSError) -> FramewitnessError:
    if isinstance(error, FileNotFoundError):
        problem = "is a link to something that does not exist" if path.is_symlink() else "does not exist"
        return FramewitnessError(f"{path} {problem}.", ErrorCode.NOT_FOUND)
    return FramewitnessError(f"{path} cannot be read: {str(error.strerror).lower()}.", ErrorCode.FILE_ACCESS)
