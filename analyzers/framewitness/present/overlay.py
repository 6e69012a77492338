"""What is drawn over a frame, as lines and labels that the window and the exports each only have to paint."""

import math
from typing import Literal, NamedTuple

from framewitness.case.state import Annotation, State
from framewitness.present.colours import WHITE, YELLOW
from framewitness.records import QUALITY_WORDS, Box, FaceQuality, Person

Point = tuple[float, float]
"""x and y, in pixels of the frame."""

MAX_LABEL_LENGTH = 300
"""Characters. A longer note would hide the picture; the report and the notes panel give it whole."""
ARROW_HEAD_LENGTH = 14.0
"""Screen pixels."""
ARROW_HEAD_ANGLE = math.radians(25)
THIN, THICK = 1.0, 2.0
"""Widths of lines, in screen pixels."""


class Stroke(NamedTuple):
    points: tuple[Point, ...]
    """Joined by straight lines. A closed shape ends on its first point."""
    colour: str
    width: float
    """Screen pixels."""
    style: Literal["solid", "dotted", "dashed"] = "solid"


class Label(NamedTuple):
    """White text on a dark plate, which the painter moves as far as needed to keep it in view."""

    text: str
    anchor: Point | None
    """The plate's top left corner. Labels without one are stacked upwards from the bottom left."""
    above: bool = False
    """The anchor is the plate's bottom left corner instead."""


class Overlay(NamedTuple):
    strokes: list[Stroke]
    labels: list[Label]
    """Painted after the strokes."""


def frame_overlay(
    state: State, frame: int, pixel: float = 1.0, faces: bool = True, selected: int | None = None
) -> Overlay:
    """The analysed region, the faces and the annotations of one frame.

    `pixel` is the number of frame pixels that one screen pixel covers. `selected` is the id of a person to stress.
    """
    overlay = Overlay([], [])
    if region := state.analysis.options.region:
        overlay.strokes.append(Stroke(_outline(region), WHITE, THIN, "dashed"))
    for person in state.analysis.people if faces else ():
        if (row := person.track.row(frame)) is not None:
            _add_face(overlay, person, row, person.id in state.settings.excluded, person.id == selected)
    for note in state.annotations:
        if note.first <= frame <= note.last:
            _add_annotation(overlay, note, pixel)
    return overlay


def shape_strokes(shape: str, points: Box, pixel: float = 1.0) -> list[Stroke]:
    """The lines of an annotation's box or arrow. Its other shapes have none."""
    if shape == "box":
        return [Stroke(_outline(points), YELLOW, THICK)]
    if shape != "arrow":
        return []
    tail, tip = points[:2], points[2:]
    backwards = math.atan2(tail[1] - tip[1], tail[0] - tip[0])
    length = min(ARROW_HEAD_LENGTH * pixel, math.dist(tail, tip) / 2)
    left, right = (
        (tip[0] + length * math.cos(angle), tip[1] + length * math.sin(angle))
        for angle in (backwards - ARROW_HEAD_ANGLE, backwards + ARROW_HEAD_ANGLE)
    )
    return [Stroke((tail, tip), YELLOW, THICK), Stroke((left, tip, right), YELLOW, THICK)]


def _outline(box: Box) -> tuple[Point, ...]:
    left, top, right, bottom = box
    return (left, top), (right, top), (right, bottom), (left, bottom), (left, top)


def _add_face(overlay: Overlay, person: Person, row: int, excluded: bool, selected: bool) -> None:
    box, quality = tuple(person.track.boxes[row].tolist()), FaceQuality(person.track.quality[row])
    left_out = "excluded" if excluded else QUALITY_WORDS[quality] if quality != FaceQuality.USABLE else None
    overlay.strokes.append(Stroke(_outline(box), WHITE, THICK if selected else THIN, "dotted" if left_out else "solid"))
    overlay.labels.append(Label(f"{person.label}: {left_out}" if left_out else person.label, box[:2], above=True))


def _add_annotation(overlay: Overlay, note: Annotation, pixel: float) -> None:
    text = " ".join(note.text.split())
    label = Label(text if len(text) <= MAX_LABEL_LENGTH else f"{text[:MAX_LABEL_LENGTH]}…", None)
    if note.points:
        overlay.strokes.extend(shape_strokes(note.shape, note.points, pixel))
        x0, y0, x1, y1 = note.points
        # The label stands clear of the shape: under a box, and on the far side of an arrow's tail.
        anchor = (min(x0, x1), max(y0, y1) + THICK * pixel) if note.shape == "box" else (x0, y0)
        label = label._replace(anchor=anchor, above=note.shape == "arrow" and y1 > y0)
    if text:
        overlay.labels.append(label)
