"""Ordinary edits and damage, applied alike to a real face and its fake so that neither becomes a cue."""

from fractions import Fraction

import av
import cv2
import numpy as np

from framewitness.lab.data.yuv import REPEATABLE_X264, from_codec, luma_of, to_codec

FILTERS = (cv2.INTER_AREA, cv2.INTER_LINEAR, cv2.INTER_CUBIC, cv2.INTER_LANCZOS4)
"""The resampling filters that an editor or a generator may have used."""


def reframe(image: np.ndarray, zoom: float, drop: float, rng: np.random.Generator) -> np.ndarray:
    """Keep about `zoom` of the side, from `drop` of it lower down: jittered, perhaps mirrored, not rescaled."""
    side = len(image)
    kept = round(side * zoom * rng.uniform(0.92, 1.06))
    turn = rng.uniform(-10, 10) * (rng.random() < 0.4)
    matrix = cv2.getRotationMatrix2D((side / 2, side / 2), turn, 1).astype(float)
    matrix[:, 2] += np.round((kept - side) / 2 + rng.normal((0, -drop), 0.025 * zoom) * side)
    image = cv2.warpAffine(image, matrix, (kept, kept), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
    return cv2.flip(image, 1) if rng.random() < 0.5 else image


def grade(image: np.ndarray, rng: np.random.Generator, strength: float = 1.0) -> np.ndarray:
    """Change exposure, contrast, white balance and saturation."""
    levels = np.linspace(0, 1, 256)[:, None] ** np.exp(rng.normal(0, 0.15 * strength))
    gain = 1 + strength * (rng.normal(0, 0.1) + rng.normal(0, 0.035, 3))
    table = np.clip((levels * gain + rng.normal(0, 0.03 * strength)) * 255, 0, 255).round().astype(np.uint8)
    image = cv2.LUT(image, table[None])
    grey = cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    saturation = 1 + rng.normal(0, 0.18 * strength)
    return cv2.addWeighted(image, saturation, grey, 1 - saturation, 0)


def sharpen(image: np.ndarray, amount: float, radius: float = 1.2) -> np.ndarray:
    return cv2.addWeighted(image, 1 + amount, cv2.GaussianBlur(image, (0, 0), radius), -amount, 0)


def temporal_blur(images: np.ndarray, reach: int) -> np.ndarray:
    """Each frame averaged with `reach` frames on either side."""
    return cv2.blur(images.reshape(len(images), -1), (1, 2 * reach + 1)).reshape(images.shape)


def jpeg(image: np.ndarray, quality: int) -> np.ndarray:
    _, encoded = cv2.imencode(".jpg", image[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, quality])
    return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR_RGB))


def h264(images: np.ndarray, quantiser: int) -> np.ndarray:
    """Square pictures, in RGB or grey, after a real H.264 encode and decode as one video."""
    side = images.shape[1] // 2 * 2
    encoder = av.CodecContext.create("libx264", "w")
    encoder.width = encoder.height = side
    frames = [to_codec(image[:side, :side]) for image in images]
    encoder.pix_fmt, encoder.time_base, encoder.thread_count = frames[0].format.name, Fraction(1, 25), 1
    encoder.options = {"qp": str(quantiser), "preset": "veryfast", "tune": "zerolatency", **REPEATABLE_X264}
    packets = [packet for frame in (*frames, None) for packet in encoder.encode(frame)]
    decoder = av.CodecContext.create("h264", "r")
    decoded = [frame for packet in (*packets, None) for frame in decoder.decode(packet)]
    return np.stack([from_codec(frame) if images.ndim == 4 else luma_of(frame) for frame in decoded])


def degrade(image: np.ndarray, common_side: int, rng: np.random.Generator) -> np.ndarray:
    """Pass a face through a random chain of edits.

    `common_side` is the resolution of the smaller face of the pair. Most pairs are brought to it or below it,
    because fakes in the training data tend to be larger and sharper than real faces.
    """
    side = max(56, round(common_side * min(1.0, rng.uniform(0.45, 1.3))))
    method = FILTERS[rng.integers(len(FILTERS))]
    if rng.random() < 0.7:
        image = cv2.resize(image, (side, side), interpolation=cv2.INTER_AREA if rng.random() < 0.6 else method)
    if rng.random() < 0.7:
        image = grade(image, rng)
    finish = rng.random()
    if finish < 0.1:
        image = cv2.GaussianBlur(image, (0, 0), rng.uniform(0.003, 0.014) * side)
    elif finish < 0.14:
        image = cv2.blur(image, (round(rng.uniform(0.02, 0.05) * side), 1 + int(rng.integers(2))))
    elif finish < 0.26:
        image = sharpen(image, rng.uniform(0.3, 1.5))
    elif finish < 0.38:
        image = cv2.bilateralFilter(image, 9, rng.uniform(10, 55), 4)
    codec, severity, grain, sigma = rng.random(), rng.random(), rng.random(), rng.uniform(1, 6)
    if grain < 0.12:
        image = np.clip(image + rng.normal(0, sigma, (*image.shape[:2], 1)), 0, 255).astype(np.uint8)
    if codec < 0.15:
        return jpeg(image, round(95 - 60 * severity))
    if codec < 0.5:
        return h264(image[None], round(20 + 17 * severity))[0]
    return image
