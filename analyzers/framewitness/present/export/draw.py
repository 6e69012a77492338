"""Draw faces, heat and annotations onto a frame."""

import cv2
import numpy as np

from framewitness.case.heat import stored_heat
from framewitness.case.state import State
from framewitness.media.crop import Square
from framewitness.media.heat import paste
from framewitness.present.export.typeset import label
from framewitness.records import Person

INK = (240, 228, 66)
_LONGEST_LABEL = 300


def add_heat(image: np.ndarray, person: Person, frame: int, scale: float = 1.0) -> None:
    if heat := stored_heat(person, frame):
        left, top, side = Square(*(round(value * scale) for value in heat.square))
        paste(image, heat.rgba(max(side, 1)), left, top, 0.6)


def annotated(image: np.ndarray, state: State, frame: int, heat: bool = True, captions: bool = True) -> np.ndarray:
    """`image` may be a shrunken copy of the frame. `captions` puts notes without a shape at the bottom."""
    image = image.copy()
    height, width = image.shape[:2]
    scale, size = width / state.analysis.source.width, max(11, round((width * height) ** 0.5 / 42))
    line = max(1, size // 10)

    def write(text: str, left: int, top: int, above: bool = False) -> int:
        shown = text if len(text) <= _LONGEST_LABEL else f"{text[:_LONGEST_LABEL]}…"
        plate = label(" ".join(shown.split()), size, max(size, width - 2 * size))
        top = top - len(plate) if above else top
        paste(image, plate, max(0, min(left, width - plate.shape[1])), max(0, min(top, height - len(plate))))
        return len(plate)

    for person in state.analysis.people:
        if (row := person.track.row(frame)) is not None:
            if heat:
                add_heat(image, person, frame, scale)
            left, top, right, bottom = (round(float(value) * scale) for value in person.track.boxes[row])
            cv2.rectangle(image, (left, top), (right, bottom), (255, 255, 255), line)
            write(person.label, left, top, above=True)
    floor = height
    for note in (note for note in state.annotations if note.first <= frame <= note.last):
        x0, y0, x1, y1 = (round(np.clip(value * scale, -1e5, 1e5)) for value in note.points or (0, 0, 0, 0))
        if note.shape == "box":
            cv2.rectangle(image, (x0, y0), (x1, y1), INK, line + 1)
            x0, y0 = min(x0, x1), max(y0, y1) + line
        elif note.shape == "arrow":
            tip = min(0.5, size / max(1, np.hypot(x1 - x0, y1 - y0)))
            cv2.arrowedLine(image, (x0, y0), (x1, y1), INK, line + 1, cv2.LINE_AA, tipLength=tip)
        if note.text.strip() and note.points:
            write(note.text, x0, y0, above=note.shape == "arrow" and y1 > y0)
        elif note.text.strip() and captions:
            floor -= write(note.text, 0, floor, above=True)
    return image
