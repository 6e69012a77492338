"""How a failure becomes one plain sentence."""


class FramewitnessError(Exception):
    """A problem that the user can understand and act on. The message is one plain sentence."""


def sentence(error: BaseException) -> str:
    """What to tell the user about `error`, on one line."""
    if isinstance(error, FramewitnessError):
        text = str(error)
    elif isinstance(error, OSError) and error.strerror:
        text = f"Cannot use {error.filename or 'the file'}: {error.strerror.lower()}."
    elif isinstance(error, ModuleNotFoundError):
        text = f"This needs {error.name}, which this installation lacks; install Framewitness with pip."
    elif isinstance(error, MemoryError):
        text = "There is not enough memory for this file."
    else:
        text = f"Framewitness failed unexpectedly ({type(error).__name__}: {error})."
    return printable(" ".join(text.splitlines()))


def printable(text: str) -> str:
    """`text` without the stray bytes that a file name may hold, which no JSON file or report can carry."""
    return text.encode("utf-8", "replace").decode("utf-8")
