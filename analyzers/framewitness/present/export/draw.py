"""Paint heat and a frame's overlay onto its picture."""

import cv2
import numpy as np

from framewitness.case.heat import stored_heat
from framewitness.case.state import State
from framewitness.media.crop import Square
from framewitness.media.heat import paste
from framewitness.present.export.typeset import label_plate
from framewitness.present.overlay import Label, Stroke, frame_overlay
from framewitness.records import Person

HEAT_OPACITY = 0.6
MIN_TEXT_SIZE = 11
"""Pixels. Smaller labels cannot be read."""
TEXT_SHARE = 1 / 42
"""The size of labels, as a share of the picture's mean side."""
_SCREEN_TEXT_SIZE = 14
"""Pixels. An overlay's widths are meant for a screen with text of this size, and grow with the labels."""
_DASHES = {"dotted": (1, 3), "dashed": (5, 4)}
"""The lengths of a mark and of a gap, in screen pixels."""


def add_heat(image: np.ndarray, person: Person, frame: int, scale: float = 1.0) -> None:
    """In place. `scale` is the image's size as a multiple of the frame's."""
    if heat := stored_heat(person, frame):
        left, top, side = Square(*(round(value * scale) for value in heat.square))
        paste(image, heat.rgba(max(side, 1)), left, top, HEAT_OPACITY)


def annotated(image: np.ndarray, state: State, frame: int, heat: bool = True, captions: bool = True) -> np.ndarray:
    """A painted copy of `image`, which may be a resized frame. `captions` puts notes without a shape at the bottom."""
    image = image.copy()
    height, width = image.shape[:2]
    scale = width / state.analysis.source.size_at(frame)[0]
    text_size = max(MIN_TEXT_SIZE, round((width * height) ** 0.5 * TEXT_SHARE))
    pixel = text_size / _SCREEN_TEXT_SIZE
    for person in state.analysis.people if heat else ():
        add_heat(image, person, frame, scale)
    overlay = frame_overlay(state, frame, pixel / scale)
    for stroke in overlay.strokes:
        _paint_stroke(image, stroke, scale, pixel)
    _paint_labels(image, [label for label in overlay.labels if label.anchor or captions], scale, text_size)
    return image


def _paint_stroke(image: np.ndarray, stroke: Stroke, scale: float, pixel: float) -> None:
    # OpenCV takes whole numbers of limited size, and an annotation's points may lie far outside the frame.
    reach = 20 * max(image.shape)
    points = np.clip(np.array(stroke.points) * scale, -reach, reach)
    lines = [points]
    if stroke.style in _DASHES:
        mark, gap = (length * pixel for length in _DASHES[stroke.style])
        along = np.concatenate([[0], np.hypot(*np.diff(points, axis=0).T).cumsum()])
        ends = np.arange(0, along[-1], mark + gap)[:, None] + [0, mark]
        lines = list(np.stack([np.interp(ends, along, coordinates) for coordinates in points.T], axis=-1))
    colour, thickness = tuple(bytes.fromhex(stroke.colour[1:])), max(1, round(stroke.width * pixel))
    cv2.polylines(image, [line.round().astype(np.int32) for line in lines], False, colour, thickness, cv2.LINE_AA)


def _paint_labels(image: np.ndarray, labels: list[Label], scale: float, text_size: int) -> None:
    height, width = image.shape[:2]
    floor = height
    for label in labels:
        plate = label_plate(label.text, text_size, max(text_size, width - 2 * text_size))
        if label.anchor:
            left, top = round(label.anchor[0] * scale), round(label.anchor[1] * scale) - len(plate) * label.above
        else:
            floor -= len(plate)
            left, top = 0, floor
        paste(image, plate, max(0, min(left, width - plate.shape[1])), max(0, min(top, height - len(plate))))
