"""From a decoded frame's colour encoding to 8-bit RGB for an ordinary screen.

Matrices and transfer functions are known by their numbers in ITU-T H.273. Light is linear, and 1 is reference white.
"""

import threading
from enum import IntEnum
from functools import cache

import av
import cv2
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc, Interpolation, VideoReformatter

from framewitness.media.metadata import HDR_TRANSFERS


class _Matrix(IntEnum):
    YCGCO = 8
    BT2020_CONSTANT_LUMINANCE = 10
    SMPTE2085 = 11
    ICTCP = 14


_FFMPEG_MATRICES = {0, 1, 2, 4, 5, 6, 7, 9}
"""Those that FFmpeg's scaler converts. It refuses the rest."""
_BT2020_LUMINANCE = np.array([0.2627, 0.6780, 0.0593], np.float32)
_BT2020_TO_BT709 = np.array([[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]])
_YCGCO_TO_RGB = np.array([[1, -1, 1], [1, 1, 0], [1, -1, -1]], float)
_YDZDX_TO_XYZ = np.array([[0.991902, 0, 2], [1, 0, 0], [1 / 0.986566, 2 / 0.986566, 0]])
_XYZ_TO_BT2020 = np.array([[1.7167, -0.3557, -0.2534], [-0.6667, 1.6165, 0.0158], [0.0176, -0.0428, 0.9421]])
_LMS_TO_BT2020 = np.linalg.inv(np.array([[1688, 2146, 262], [683, 2951, 462], [99, 309, 3688]]) / 4096)
_ICTCP_TO_LMS: dict[int, np.ndarray] = {
    ColorTrc.SMPTE2084: np.linalg.inv(np.array([[2048, 2048, 0], [6610, -13613, 7003], [17933, -17390, -543]]) / 4096),
    ColorTrc.ARIB_STD_B67: np.linalg.inv(np.array([[2048, 2048, 0], [3625, -7465, 3840], [9500, -9212, -288]]) / 4096),
}
_CONSTANT_LUMINANCE_SCALES = {"blue": (1.9404, 1.5816), "red": (1.7184, 0.9936)}
"""For negative and for positive colour differences (ITU-R BT.2020)."""

_WHITE_NITS, _PEAK_NITS = 203, 1000
"""HDR reference white, and the display for which HLG and most PQ video are graded (ITU-R BT.2408)."""
_HLG_SYSTEM_GAMMA = 1.2
"""For a display of `_PEAK_NITS` (ITU-R BT.2100)."""
_KNEE = 0.5
"""The light up to which HDR is shown unchanged. Well-exposed skin lies below it."""
_SCREEN_GAMMA = 2.4
"""Of a standard screen (ITU-R BT.1886)."""

_per_thread = threading.local()


def _reformatted(frame: av.VideoFrame, pixel_format: str, matrix: Colorspace | None = None) -> np.ndarray:
    """FFmpeg's conversion, with `matrix` in place of the frame's own tag."""
    # A reformatter keeps its tables between frames, but cannot be shared between threads.
    reformatter = vars(_per_thread).setdefault("reformatter", VideoReformatter())
    return reformatter.reformat(
        frame,
        format=pixel_format,
        src_colorspace=matrix,
        dst_colorspace=matrix,
        interpolation=Interpolation.BICUBIC,
        threads=1,
    ).to_ndarray()


def to_rgb(frame: av.VideoFrame) -> np.ndarray:
    """The frame's pixels as 8-bit RGB, with HDR brought down to an ordinary screen's range."""
    matrix, transfer, hdr = frame.colorspace, frame.color_trc, frame.color_trc in HDR_TRANSFERS
    if hdr and matrix in (_Matrix.ICTCP, _Matrix.SMPTE2085):
        ictcp = matrix == _Matrix.ICTCP
        codes = _codes(cv2.transform(_components(frame), _ICTCP_TO_LMS[transfer] if ictcp else _YDZDX_TO_XYZ))
        light = cv2.transform(_light_table(transfer)[codes], _LMS_TO_BT2020 if ictcp else _XYZ_TO_BT2020)
        return _on_screen(light, transfer, ColorPrimaries.BT2020)
    if matrix == _Matrix.YCGCO:
        codes = _codes(cv2.transform(_components(frame), _YCGCO_TO_RGB))
    elif matrix == _Matrix.BT2020_CONSTANT_LUMINANCE:
        codes = _from_constant_luminance(_components(frame), transfer)
    else:
        wide = frame.color_primaries == ColorPrimaries.BT2020
        nearest = None if matrix in _FFMPEG_MATRICES else Colorspace.BT2020 if wide else Colorspace.ITU709
        if not hdr:
            return _reformatted(frame, "rgb24", nearest)
        codes = _reformatted(frame, "rgb48le", nearest)
    return tone_mapped(codes, transfer, frame.color_primaries) if hdr else cv2.convertScaleAbs(codes, alpha=1 / 257)


def _components(frame: av.VideoFrame) -> np.ndarray:
    """The stored values at full resolution: brightness from 0 to 1, and two colour differences from -0.5 to 0.5."""
    levels = _reformatted(frame, "yuv444p16le", Colorspace.ITU709).astype(np.float32) / 256
    if frame.color_range == ColorRange.JPEG:
        black, spans = 0, (255, 255, 255)
    else:
        black, spans = 16, (219, 219, 219) if frame.colorspace == _Matrix.YCGCO else (219, 224, 224)
    return (levels - np.array([black, 128, 128], np.float32)) / np.array(spans, np.float32)


def _codes(values: np.ndarray) -> np.ndarray:
    """Values from 0 to 1 as 16-bit codes."""
    return (np.clip(values, 0, 1) * 65535 + 0.5).astype(np.uint16)


def _from_constant_luminance(components: np.ndarray, transfer: int) -> np.ndarray:
    """RGB codes. Green is not stored, and follows from the luminance in linear light."""
    luma, blue_difference, red_difference = np.moveaxis(components, -1, 0)
    blue, red = (
        _codes(luma + difference * np.where(difference < 0, *_CONSTANT_LUMINANCE_SCALES[name]))
        for name, difference in (("blue", blue_difference), ("red", red_difference))
    )
    light, (red_share, green_share, blue_share) = _light_table(transfer), _BT2020_LUMINANCE
    green_light = (light[_codes(luma)] - red_share * light[red] - blue_share * light[blue]) / green_share
    return np.dstack([red, np.searchsorted(light, green_light).clip(0, 65535).astype(np.uint16), blue])


def tone_mapped(codes: np.ndarray, transfer: int, primaries: int) -> np.ndarray:
    """16-bit RGB codes of HDR video as 8-bit BT.709."""
    return _on_screen(_light_table(transfer)[codes], transfer, primaries)


def _on_screen(light: np.ndarray, transfer: int, primaries: int) -> np.ndarray:
    """Roll off the highlights. A pixel's three colours are scaled alike, or bright skin would turn yellow."""
    luminance = cv2.transform(light, _BT2020_LUMINANCE[None])
    if primaries != ColorPrimaries.BT709:
        light = cv2.transform(light, _BT2020_TO_BT709)
    colours = [cv2.max(colour, 1e-9) for colour in cv2.split(light)]  # type: ignore[call-overload]
    brightest = cv2.max(cv2.max(colours[0], colours[1]), colours[2])
    displayed = brightest
    if transfer == ColorTrc.ARIB_STD_B67:  # HLG stores the scene's light, and leaves the contrast to the display.
        displayed = brightest * np.maximum(luminance * (_WHITE_NITS / _PEAK_NITS), 0) ** (_HLG_SYSTEM_GAMMA - 1)
    gain = _rolled_off(displayed) / brightest
    return cv2.merge([cv2.convertScaleAbs((colour * gain) ** (1 / _SCREEN_GAMMA), alpha=255) for colour in colours])


def _rolled_off(light: np.ndarray) -> np.ndarray:
    """Unchanged up to `_KNEE`, and then Reinhard's extended curve, which reaches 1 at `_PEAK_NITS`."""
    peak = (_PEAK_NITS / _WHITE_NITS - _KNEE) / (1 - _KNEE)
    excess = np.clip((light - _KNEE) / (1 - _KNEE), 0, peak)
    return np.minimum(light, _KNEE) + (1 - _KNEE) * excess * (1 + excess / peak**2) / (1 + excess)


@cache
def _light_table(transfer: int) -> np.ndarray:
    """The light for each 16-bit code, by the inverse of PQ, HLG (ITU-R BT.2100), or else the BT.709 camera curve."""
    code = np.linspace(0, 1, 65536)
    if transfer == ColorTrc.SMPTE2084:
        root = code ** (1 / 78.84375)
        nits = 10000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125)
    elif transfer == ColorTrc.ARIB_STD_B67:
        scene = np.where(code <= 0.5, code**2 / 3, (np.exp((code - 0.55991073) / 0.17883277) + 0.28466892) / 12)
        nits = _PEAK_NITS * scene
    else:
        nits = _WHITE_NITS * np.where(code < 0.081, code / 4.5, ((code + 0.099) / 1.099) ** (1 / 0.45))
    return (nits / _WHITE_NITS).astype(np.float32)
