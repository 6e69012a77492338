"""From a file to an analysis. One decode feeds every analyzer."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from framewitness.pipeline.examination import examine, repeat
    from framewitness.pipeline.fingerprints import fingerprint, model_digests
    from framewitness.pipeline.recorder import portrait_of
    from framewitness.pipeline.regrouping import regroup
    from framewitness.pipeline.run import Run
    from framewitness.pipeline.tracklets import reassess

__all__ = ["Run", "examine", "fingerprint", "model_digests", "portrait_of", "reassess", "regroup", "repeat"]

_MODULES = {
    "Run": "run",
    "examine": "examination",
    "fingerprint": "fingerprints",
    "model_digests": "fingerprints",
    "portrait_of": "recorder",
    "reassess": "tracklets",
    "regroup": "regrouping",
    "repeat": "examination",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the window can import `pipeline.jobs` without loading a network."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
