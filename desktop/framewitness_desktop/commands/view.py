"""The View menu: what is drawn over the picture, zooming, and comparing."""

from functools import partial

from PySide6.QtWidgets import QFileDialog

from framewitness.media import Video
from framewitness_desktop.commands.base import SEPARATOR, Command, Menu, has_either, has_person
from framewitness_desktop.dialogs.progress import wait_for
from framewitness_desktop.workbench import Workbench

PICTURE_ZOOM_STEP, TIMELINE_ZOOM_STEP = 1.5, 2.0
"""Factors for one key press. The timeline's is larger because it spans hours to single frames."""


def show_heat(workbench: Workbench, visible: bool) -> None:
    workbench.heatmaps.set(visible=visible)


def show_boxes(workbench: Workbench, visible: bool) -> None:
    workbench.view.show_boxes(visible)


def zoom_picture(factor: float, workbench: Workbench) -> None:
    workbench.zoom.magnify(factor)


def fit_picture(workbench: Workbench) -> None:
    workbench.zoom.set()


def show_actual_pixels(workbench: Workbench) -> None:
    workbench.view.zoom_to_actual_size()


def zoom_to_face(workbench: Workbench) -> None:
    session = workbench.session
    if session.person and session.row is not None:
        workbench.view.zoom_to_box(tuple(session.person.track.boxes[session.row].tolist()))


def zoom_timeline(factor: float, workbench: Workbench) -> None:
    workbench.timeline.zoom(factor)


def pin_frame(workbench: Workbench) -> None:
    workbench.compare.pin()


def open_reference(workbench: Workbench) -> None:
    if name := QFileDialog.getOpenFileName(workbench, "Reference video")[0]:
        workbench.compare.open(wait_for(workbench, "Opening…", lambda _: Video(name)))


MENU: Menu = [
    Command("heat", "&Heat map", show_heat, "H", "fire", checked=True),
    Command("boxes", "Face &boxes", show_boxes, "Shift+B", checked=True),
    SEPARATOR,
    Command("zoom_in", "Zoom in", partial(zoom_picture, PICTURE_ZOOM_STEP), "+; =", when=has_either),
    Command("zoom_out", "Zoom out", partial(zoom_picture, 1 / PICTURE_ZOOM_STEP), "-", when=has_either),
    Command("fit", "&Fit the frame", fit_picture, "0", "fit-to-screen-outline", has_either),
    Command("actual_pixels", "&Actual pixels", show_actual_pixels, "Ctrl+0", when=has_either),
    Command("zoom_face", "&Zoom to the face", zoom_to_face, "Z", when=has_person),
    Command("timeline_in", "Zoom the timeline in", partial(zoom_timeline, TIMELINE_ZOOM_STEP), "]", when=has_either),
    Command(
        "timeline_out", "Zoom the timeline out", partial(zoom_timeline, 1 / TIMELINE_ZOOM_STEP), "[", when=has_either
    ),
    SEPARATOR,
    Command("pin", "&Pin this frame to compare", pin_frame, "C", "pin-outline", has_either),
    Command("reference", "Compare with a &reference video…", open_reference, when=has_either),
]
