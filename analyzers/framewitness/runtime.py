"""Run networks with ONNX Runtime. Each is converted from torch once and cached, so an analysis never loads torch."""

import io
import threading
import warnings
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import onnxruntime

from framewitness.storage import cache_folder, replacing
from framewitness.version import __version__

if TYPE_CHECKING:
    import torch

BUNDLED = Path(str(files("framewitness_resources") / "converted"))
"""Where the installer puts networks that it converted in advance."""
_converting = threading.Lock()

Builder = Callable[[], tuple["torch.nn.Module", "torch.Tensor", tuple[int, ...]]]
"""Returns the module, an example input, and the axes of the input whose length may vary."""


class Network:
    """One network on one thread: several run side by side, and each always gives the same numbers.

    `key` must change whenever the weights do.
    """

    def __init__(self, key: str, build: Builder) -> None:
        name = f"{key}-{__version__}.onnx"
        self.path = BUNDLED / name if (BUNDLED / name).exists() else cache_folder("networks") / name
        if not self.path.exists():
            with _converting, replacing(self.path) as draft:
                draft.write_bytes(_convert(build))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        self._session = onnxruntime.InferenceSession(str(self.path), options, providers=["CPUExecutionProvider"])

    def __call__(self, inputs: np.ndarray) -> list[np.ndarray]:
        return self._session.run(None, {"input": np.ascontiguousarray(inputs, np.float32)})


def _convert(build: Builder) -> bytes:
    import torch

    model = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        module, example, varying = build()
        axes = {"input": {axis: f"axis{axis}" for axis in varying}}
        torch.onnx.export(module.eval(), (example,), model, input_names=["input"], dynamic_axes=axes, dynamo=False)  # type: ignore[arg-type]
    return model.getvalue()
