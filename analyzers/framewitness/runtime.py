"""Run networks with ONNX Runtime. Each is converted from torch once and cached, so an analysis never loads torch."""

import io
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import onnxruntime

from framewitness.cache import BUNDLED, cached_file, is_intact
from framewitness.errors import ErrorCode, FramewitnessError
from framewitness.version import __version__

if TYPE_CHECKING:
    import torch

ACCELERATORS = {
    "CUDAExecutionProvider": {"use_tf32": "0", "cudnn_conv_algo_search": "HEURISTIC"},
    "CoreMLExecutionProvider": {"ModelFormat": "MLProgram", "MLComputeUnits": "CPUAndGPU"},
}
"""ONNX Runtime's providers for graphics cards, each set to compute at full precision."""
_converting = threading.Lock()
"""torch's exporter keeps global state, so only one thread may use it at a time."""

Builder = Callable[[], tuple["torch.nn.Module", "torch.Tensor", tuple[int, ...]]]
"""Returns the module, an example input, and the axes of the input whose length may vary."""


class Network:
    """A network that computes on one thread, so that it always gives the same numbers. Several run side by side.

    `key` must change whenever the weights do. A `large` network runs on a graphics card if ONNX Runtime has one.
    """

    def __init__(self, key: str, build: Builder, large: bool = False) -> None:
        self.path = _converted(f"{key}-{__version__}.onnx", build)
        self._session = _session(self.path, "CPUExecutionProvider", {})
        for provider in sorted(ACCELERATORS.keys() & onnxruntime.get_available_providers()) if large else ():
            self._try_accelerator(provider)

    def _try_accelerator(self, provider: str) -> None:
        """Move to an accelerator only if it works and gives the processor's numbers, on which the calibration rests."""
        probe = np.random.default_rng(0).uniform(0, 255, self._session.get_inputs()[0].shape).astype(np.float32)
        with suppress(Exception):
            session = _session(self.path, provider, ACCELERATORS[provider])
            if np.allclose(session.run(None, {"input": probe})[1], self(probe)[1], rtol=1e-3, atol=5e-3):
                self._session = session

    def __call__(self, inputs: np.ndarray) -> list[np.ndarray]:
        return self._session.run(None, {"input": np.ascontiguousarray(inputs, np.float32)})


def _converted(name: str, build: Builder) -> Path:
    """An intact ONNX file: the bundle's, or one in the cache, which is made again if it is damaged."""
    if not (BUNDLED / name).exists():
        with _converting:
            return cached_file("networks", name, lambda file: file.write(_convert(build)))
    if not is_intact(BUNDLED / name):
        raise FramewitnessError(f"{BUNDLED / name} is damaged; install Framewitness again.", ErrorCode.INVALID_MODEL)
    return BUNDLED / name


def _session(path: Path, provider: str, settings: dict[str, str]) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    return onnxruntime.InferenceSession(str(path), options, providers=[(provider, settings)])


def _convert(build: Builder) -> bytes:
    import torch

    model = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        module, example, varying = build()
        axes = {"input": {axis: f"axis{axis}" for axis in varying}}
        torch.onnx.export(module.eval(), (example,), model, input_names=["input"], dynamic_axes=axes, dynamo=False)  # type: ignore[arg-type]
    return model.getvalue()
