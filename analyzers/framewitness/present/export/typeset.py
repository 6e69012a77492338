"""Typst, which shapes text in any script. Users' text reaches it only as data, never as markup."""

import json
from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import typst

RESOURCES = Path(str(files("framewitness_resources")))
FONT_FOLDER = RESOURCES / "fonts"
_TEMPLATES = RESOURCES / "report"
_PIXELS_PER_INCH = 72
"""At this resolution one of Typst's points is one pixel."""


@cache
def _fonts() -> typst.Fonts:
    """The shipped fonts, which `text.typ` puts in order, and the system's for whatever those lack."""
    return typst.Fonts(font_paths=[str(FONT_FOLDER)])


def _compile(template: str, data: dict[str, Any], **options: Any) -> bytes:
    """The data is handed over in memory, so that a killed export leaves no picture or note in a temporary folder."""
    inputs = {"data": json.dumps(data, allow_nan=False)}
    document = typst.compile(str(_TEMPLATES / template), font_paths=_fonts(), sys_inputs=inputs, **options)
    assert isinstance(document, bytes)
    return document


def typeset_report(data: dict[str, Any]) -> bytes:
    """The PDF that `report.typ` makes of `data`."""
    return _compile("report.typ", data)


@lru_cache(maxsize=256)
def label_plate(text: str, size: int, max_width: int) -> np.ndarray:
    """White text on a dark plate, as RGBA. Both sizes are in pixels. Cached, since a video repeats its labels."""
    png = _compile(
        "label.typ", {"text": text, "size": size, "max_width": max_width}, format="png", ppi=_PIXELS_PER_INCH
    )
    plate = np.asarray(cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_UNCHANGED))
    return cv2.cvtColor(plate, cv2.COLOR_BGRA2RGBA)
