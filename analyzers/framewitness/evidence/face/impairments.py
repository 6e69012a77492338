"""How poor the recording of a face is, row by row. The calibration discounts each detector as far as it suffers.

Each impairment is 0 in a good recording, and rises by 1 whenever its measure gets worse by a factor of e.
"""

import cv2
import numpy as np

from framewitness.evidence.face.extractor import FaceStep
from framewitness.faces.observations import FaceObservation
from framewitness.media.crop import Square, cut_out, square_around
from framewitness.records import FaceQuality, Series, Track
from framewitness.series import interpolate_runs, moving_mean

IMPAIRMENTS = "graininess", "blurriness", "smallness", "compression"
CLEAN_NOISE = 0.6
"""Grey levels of `noise_level`. Nineteen in twenty calibration clips have less."""
FULL_SHARPNESS = 0.14
"""The `clarity.sharpness` of an ordinary face in focus, a little under the calibration clips' median."""
FULL_SIZE = 160
"""Pixels along a face's longer side. From here up, no network's input has to be enlarged much."""
FULL_DETAIL = 0.3
"""The median `clarity.fine_detail` of the calibration clips. Compression takes the finest edges first."""
STEADY_SECONDS = 2.0
"""Impairments are averaged over this long, so that a codec's rhythm does not show in the lanes."""
NOISE_STRIDE = 5
"""Noise is measured in one frame of so many."""
NOISE_SIDE = 128
"""The most pixels along the side of the patch in which it is measured."""
_RESIDUAL = np.outer([1, -2, 1], [1, -2, 1]).astype(np.float32) / 6
"""Immerkær's kernel, which cancels smooth shading and straight edges and leaves white noise at its own strength."""


def noise_level(image: np.ndarray, box: np.ndarray) -> float:
    """The grain in the middle of a face, in grey levels of the frame's own pixels. Sharpening raises it too.

    It is the larger of that in brightness and that in colour, which video stores at half the resolution.
    """
    left, top, full = square_around(box, 0.6)
    side = min(full, NOISE_SIDE)
    patch = cut_out(image, Square(left + (full - side) // 2, top + (full - side) // 2, side))
    planes = cv2.cvtColor(patch.astype(np.float32), cv2.COLOR_RGB2YCrCb)
    colour = cv2.resize(planes, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)[..., 1:]
    residuals = (np.abs(cv2.filter2D(np.ascontiguousarray(each), -1, _RESIDUAL)) for each in (planes[..., 0], colour))
    # The strongest quarter is held down, because it is the face's own texture.
    return max(float(np.minimum(each, np.percentile(each, 75)).mean()) for each in residuals)


class NoiseStep(FaceStep):
    """Records `noise`."""

    _usable_rows = 0

    def see(self, observation: FaceObservation, row: int) -> None:
        if observation.quality == FaceQuality.USABLE:
            if self._usable_rows % NOISE_STRIDE == 0:
                self.columns.put("noise", row, noise_level(observation.frame.image, observation.face.box), np.float16)
            self._usable_rows += 1


def impairments_of(track: Track, times: np.ndarray, conditions: Series) -> Series:
    """Each of `IMPAIRMENTS`. It is NaN where its measure is missing, as in a case from an earlier release."""

    def steady(name: str) -> np.ndarray:
        values = conditions.get(name, np.full(len(times), np.nan)).astype(np.float32)
        return moving_mean(interpolate_runs(values, times, track.runs()), times, STEADY_SECONDS)

    losses = (
        np.log(np.maximum(steady("noise"), CLEAN_NOISE) / CLEAN_NOISE),
        np.log(FULL_SHARPNESS / steady("sharpness")),
        np.log(FULL_SIZE / track.sizes),
        FULL_DETAIL - steady("detail"),
    )
    return {name: np.maximum(loss, 0).astype(np.float16) for name, loss in zip(IMPAIRMENTS, losses, strict=True)}
