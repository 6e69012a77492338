"""Typst, which shapes text in any script. Users' text reaches it only as data, never as markup."""

from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path

import cv2
import numpy as np
import typst

RESOURCES = Path(str(files("framewitness_resources")))
TEMPLATES = RESOURCES / "report"


@cache
def fonts() -> typst.Fonts:
    """The shipped fonts cover Latin, Greek, Cyrillic, Arabic, Chinese and Japanese; the system's do the rest."""
    return typst.Fonts(font_paths=[str(RESOURCES / "fonts")])


@lru_cache(maxsize=256)
def label(text: str, size: int, widest: int) -> np.ndarray:
    """White text on a dark plate, as RGBA."""
    inputs = {"text": text, "size": str(size), "widest": str(widest)}
    png = typst.compile(str(TEMPLATES / "label.typ"), font_paths=fonts(), format="png", ppi=72, sys_inputs=inputs)
    assert isinstance(png, bytes)
    return cv2.cvtColor(
        np.asarray(cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_UNCHANGED)), cv2.COLOR_BGRA2RGBA
    )
