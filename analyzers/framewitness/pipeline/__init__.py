"""From a file to an analysis. One decode feeds every analyzer."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from framewitness.pipeline.examination import examine, repeat
    from framewitness.pipeline.parts import reassess, regroup
    from framewitness.pipeline.piece import portrait_of
    from framewitness.pipeline.run import Run
    from framewitness.pipeline.selection import model_digests

__all__ = ["Run", "examine", "model_digests", "portrait_of", "reassess", "regroup", "repeat"]

_MODULES = {
    "Run": "run",
    "examine": "examination",
    "model_digests": "selection",
    "portrait_of": "piece",
    "reassess": "parts",
    "regroup": "parts",
    "repeat": "examination",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the window can import `pipeline.jobs` without loading a network."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
