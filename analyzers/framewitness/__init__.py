"""Framewitness examines a video for manipulated faces: `examine("clip.mp4").verdict`."""

import os
from typing import TYPE_CHECKING, Any

from framewitness.errors import ErrorCode, FramewitnessError
from framewitness.version import __version__

if TYPE_CHECKING:
    from framewitness.case.file import open_case
    from framewitness.pipeline import examine

__all__ = ["ErrorCode", "FramewitnessError", "__version__", "examine", "open_case"]

# ONNX Runtime reports to its maker unless this is set before it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def __getattr__(name: str) -> Any:
    """Import on first use, so that `framewitness --help` loads no numerical library."""
    if name == "examine":
        from framewitness.pipeline import examine

        return examine
    if name == "open_case":
        from framewitness.case.file import open_case

        return open_case
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
