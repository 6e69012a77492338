"""Pictures into a codec and back. FFmpeg's quick conversion would darken them by a grey level, which is a flicker."""

import av
import cv2
import numpy as np

REPEATABLE_X264 = {"x264-params": "cpu-independent=1"}
"""Without this option, x264 gives other bytes for the same frames from run to run on some processors."""


def to_codec(image: np.ndarray) -> av.VideoFrame:
    """An RGB or grey picture. An odd side is lengthened by a pixel."""
    even = cv2.copyMakeBorder(image, 0, image.shape[0] % 2, 0, image.shape[1] % 2, cv2.BORDER_REPLICATE)
    if image.ndim == 2:
        return av.VideoFrame.from_ndarray(np.asarray(even, np.uint8), "gray")
    return av.VideoFrame.from_ndarray(np.asarray(cv2.cvtColor(even, cv2.COLOR_RGB2YUV_I420), np.uint8), "yuv420p")


def luma_of(frame: av.VideoFrame) -> np.ndarray:
    """A decoded grey picture, as it is stored."""
    return np.frombuffer(bytes(frame.planes[0]), np.uint8).reshape(frame.height, -1)[:, : frame.width]


def from_codec(frame: av.VideoFrame) -> np.ndarray:
    planes = frame.to_ndarray(format="yuv420p", width=frame.width // 2 * 2, height=frame.height // 2 * 2, threads=1)
    return cv2.cvtColor(planes, cv2.COLOR_YUV2RGB_I420)
