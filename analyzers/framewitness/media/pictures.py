"""RGB arrays to picture files and back."""

from pathlib import Path

import cv2
import numpy as np

from framewitness.errors import FramewitnessError
from framewitness.storage import replacing


def encode(image: np.ndarray, suffix: str = ".png") -> bytes:
    return cv2.imencode(suffix, cv2.cvtColor(image, cv2.COLOR_RGB2BGR))[1].tobytes()


def decode(data: bytes) -> np.ndarray:
    image = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR_RGB)
    if image is None:
        raise FramewitnessError("A stored picture is damaged.")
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
