"""What the heat maps' worker process runs. It imports no Qt, and loads the networks only inside that process."""

from collections.abc import Iterator
from importlib.util import find_spec

import numpy as np

from framewitness.models.inputs import View


def explain_installed(model: str, view: View) -> Iterator[np.ndarray]:
    """The heat map of a model that the analyst installed, for one face."""
    from framewitness.models.installed import read_views

    yield read_views(model, [view])[1][0]


def explain(model: str, face: np.ndarray) -> Iterator[np.ndarray]:
    """A shipped detector's Grad-CAM map. The bundle has no torch, and takes the same map from the patch logits."""
    if find_spec("captum"):
        from framewitness.models.gradcam import gradcam, torch_detector

        yield gradcam(torch_detector(model), face)
    else:
        from framewitness.models.scorers import read_face

        yield read_face(model, face).patch_logits
