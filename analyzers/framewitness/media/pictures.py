"""Turn RGB arrays into picture files and back, and fit them to a size."""

from pathlib import Path

import cv2
import numpy as np

from framewitness.errors import ErrorCode, FramewitnessError
from framewitness.storage import replacing


def encode(image: np.ndarray, suffix: str = ".png") -> bytes:
    return cv2.imencode(suffix, cv2.cvtColor(image, cv2.COLOR_RGB2BGR))[1].tobytes()


def decode(data: bytes) -> np.ndarray:
    image = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR_RGB)
    if image is None:
        raise FramewitnessError("A stored picture is damaged.", ErrorCode.DAMAGED_CASE)
    return image


def write(image: np.ndarray, path: Path) -> None:
    if path.suffix.lower() not in (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff"):
        raise FramewitnessError(f"{path} needs a picture's extension, such as .png.")
    with replacing(path) as draft:
        draft.write_bytes(encode(image, path.suffix.lower()))


def shrink(image: np.ndarray, longest: int) -> np.ndarray:
    """The picture with its longer side at most `longest`."""
    height, width = image.shape[:2]
    scale = longest / max(height, width)
    if scale >= 1:
        return image
    return cv2.resize(
        image, (max(1, round(width * scale)), max(1, round(height * scale))), interpolation=cv2.INTER_AREA
    )


def letterbox(image: np.ndarray, width: int, height: int) -> np.ndarray:
    """The picture scaled to fit `width` x `height` with its shape kept, and centred on black."""
    if image.shape[:2] == (height, width):
        return image
    scale = min(width / image.shape[1], height / image.shape[0])
    size = max(1, round(image.shape[1] * scale)), max(1, round(image.shape[0] * scale))
    fitted = cv2.resize(image, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    spare_x, spare_y = width - size[0], height - size[1]
    left, top = spare_x // 2, spare_y // 2
    return cv2.copyMakeBorder(fitted, top, spare_y - top, left, spare_x - left, cv2.BORDER_CONSTANT)
