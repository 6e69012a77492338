"""Open the window, or say in plain words what it lacks."""

import ctypes
import os
import sys
from pathlib import Path

from framewitness.errors import ErrorCode, FramewitnessError

X11_LIBRARIES = {
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}
"""What Qt needs in addition to `LIBRARIES` under X11."""
LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}
"""The system libraries that Qt needs on Linux, each with its Debian package."""


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _check_linux() -> None:
    """Qt aborts the process if it finds no display or lacks a library, so both are checked first."""
    platform = os.environ.get("QT_QPA_PLATFORM") or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")
    if platform == "xcb" and not os.environ.get("DISPLAY"):
        raise FramewitnessError(
            "There is no display to open a window on; `framewitness analyze VIDEO` needs none.",
            ErrorCode.MISSING_DEPENDENCY,
        )
    needed = LIBRARIES | X11_LIBRARIES if platform == "xcb" else LIBRARIES
    if missing := [package for library, package in needed.items() if not _loads(library)]:
        raise FramewitnessError(
            f"The window needs system libraries; on Debian or Ubuntu, run: sudo apt install {' '.join(missing)}",
            ErrorCode.MISSING_DEPENDENCY,
        )


def launch(path: str | None = None) -> int:
    """Show the window, with `path` open if there is one, and return its exit status."""
    if sys.platform == "linux":
        _check_linux()
    from framewitness_desktop.app import run

    return run(Path(path) if path else None)
