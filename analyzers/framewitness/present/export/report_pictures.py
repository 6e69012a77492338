"""The report's pictures: portraits, and key frames with a face enlarged beside them."""

from base64 import b64encode
from typing import Any

import numpy as np

from framewitness.case.keyframes import capture, key_frames
from framewitness.case.model import Case
from framewitness.media import pictures
from framewitness.media.crop import crop, upright_view
from framewitness.present.export.draw import add_heat, annotated
from framewitness.present.figures import timecode
from framewitness.records import Person

CLOSE_UP_SCALE = 1.25
"""The side of a close-up, as a multiple of the face's box."""
CLOSE_UP_SIZE = 320
"""Pixels, for a print 44 mm high."""


def picture(image: np.ndarray, kind: str = "jpeg") -> dict[str, Any]:
    """A picture inside an SVG, which is the one form in which Typst takes a picture as text."""
    height, width = image.shape[:2]
    address = f"data:image/{kind};base64,{b64encode(pictures.encode(image, f'.{kind}')).decode()}"
    size = f'width="{width}" height="{height}"'
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" {size}><image {size} href="{address}"/></svg>'
    return {"svg": svg, "aspect": width / height}


def key_frame_figures(case: Case) -> list[dict[str, Any]]:
    """Each key frame that is at hand, with its caption."""
    analysis, kept, figures = case.analysis, capture(case), []
    for frame, why in key_frames(case.state):
        if frame in kept:
            image = pictures.decode(kept[frame])
            shown = [annotated(image, case.state, frame, heat=False, captions=False)]
            if person := _featured_person(case, frame, why):
                shown += _close_ups(image, person, frame, image.shape[1] / analysis.source.size_at(frame)[0])
            caption = f"Frame {frame}, at {timecode(analysis.times[frame])}. {why}."
            figures.append({"pictures": [picture(each) for each in shown], "caption": caption})
    return figures


def _featured_person(case: Case, frame: int, why: str) -> Person | None:
    """The person for whose sake the frame was chosen, or else the most suspect one that a detector judged in it."""
    judged = [
        person
        for person in case.state.ranked_people
        if person.track.row(frame) is not None
        and any(evidence.measured and evidence.detectors for evidence in person.evidence.values())
    ]
    return min(judged, key=lambda person: not why.endswith(person.label), default=None)


def _close_ups(image: np.ndarray, person: Person, frame: int, scale: float) -> list[np.ndarray]:
    """The face turned upright: as it is, and with heat."""
    heated, row = image.copy(), person.track.row(frame)
    box, roll = person.track.boxes[row] * scale, float(person.track.rolls[row])
    add_heat(heated, person, frame, scale)
    return [crop(*upright_view(each, box, roll), CLOSE_UP_SCALE, CLOSE_UP_SIZE) for each in (image, heated)]
