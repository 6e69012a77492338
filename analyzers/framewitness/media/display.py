"""A decoded frame as a player shows it: upright, with square pixels, progressive, in 8-bit RGB."""

from fractions import Fraction

import av
import av.filter
import cv2
import numpy as np
from av.sidedata.sidedata import Type

from framewitness.media.colour import to_rgb

_ASPECT_LIMITS = (0.25, 4)
"""A pixel's width over its height. No format goes beyond these, so such a value is damage and is ignored."""
_COMB_LEVEL = 4
"""Grey levels by which a line must stand out from both its neighbours to count as combed, rather than as noise."""


class Display:
    """How to show the frames of one stream. Each keeps its own size; the first fixes the orientation."""

    def __init__(self, first: av.VideoFrame, codec_aspect: Fraction | None, container_aspect: Fraction | None) -> None:
        self._first_codec_aspect, self._first_aspect = codec_aspect, container_aspect or codec_aspect
        self._transposed, self._flip_x, self._flip_y = _orientation(first)

    @property
    def orientation(self) -> str:
        """In words, for the list of the file's facts."""
        flips = self._flip_x, self._flip_y
        turns = {(True, True, False): 90, (False, True, True): 180, (True, False, True): 270}
        if (self._transposed, *flips) in turns:
            return f"turned {turns[self._transposed, *flips]}° clockwise"
        return "mirrored" if self._transposed or any(flips) else "as stored"

    def size_of(self, frame: av.VideoFrame, codec_aspect: Fraction | None) -> tuple[int, int]:
        """Width and height as displayed. The container's pixel aspect overrules the codec's until that changes."""
        aspect = float((self._first_aspect if codec_aspect == self._first_codec_aspect else codec_aspect) or 1)
        width = max(1, round(frame.width * aspect)) if _ASPECT_LIMITS[0] <= aspect <= _ASPECT_LIMITS[1] else frame.width
        return (frame.height, width) if self._transposed else (width, frame.height)

    def render(self, frame: av.VideoFrame, size: tuple[int, int]) -> np.ndarray:
        """The frame's RGB pixels, at the size that `size_of` gave."""
        image = to_rgb(frame)
        if frame.interlaced_frame and frame.height > 4:
            image = _deinterlace(image)
        if (width := size[self._transposed]) != frame.width:
            image = cv2.resize(image, (width, frame.height), interpolation=cv2.INTER_CUBIC)
        if self._transposed:
            image = cv2.transpose(image)
        if self._flip_x or self._flip_y:
            image = cv2.flip(image, -1 if self._flip_x and self._flip_y else int(self._flip_x))
        return np.ascontiguousarray(image)


def _orientation(frame: av.VideoFrame) -> tuple[bool, bool, bool]:
    """Whether to transpose, then flip left to right, then flip top to bottom."""
    # PyAV frees the name of a colour profile twice once it has listed the side data, so the profile goes first.
    graph = av.filter.Graph()
    source = graph.add_buffer(width=frame.width, height=frame.height, format=frame.format, time_base=Fraction(1))
    graph.link_nodes(source, graph.add("sidedata", "mode=delete:type=ICC_PROFILE"), graph.add("buffersink")).configure()
    graph.vpush(frame)
    matrix = graph.vpull().side_data.get(Type.DISPLAYMATRIX)
    if matrix is None:
        return False, False, False
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    return (True, c < 0, b < 0) if abs(b) > abs(a) else (False, a < 0, d < 0)


def _deinterlace(image: np.ndarray) -> np.ndarray:
    """Redraw the lower field from the upper wherever the two comb. One frame suffices, so seeking changes nothing."""
    image = image.copy()
    above, between, below = image[:-2:2], image[1:-1:2], image[2::2]
    outside = cv2.add(cv2.subtract(between, cv2.max(above, below)), cv2.subtract(cv2.min(above, below), between))
    comb = cv2.blur(cv2.cvtColor(outside, cv2.COLOR_RGB2GRAY), (5, 3))
    combed = cv2.dilate(comb, np.ones((3, 3), np.uint8)) > _COMB_LEVEL
    np.copyto(between, cv2.addWeighted(above, 0.5, below, 0.5, 0), where=combed[..., None])
    return image
