"""The Export menu, and copying pictures. Every file is written by `_export`, under the overwrite rule."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from framewitness.case import export
from framewitness.case.file import SUFFIX, save_case
from framewitness.case.locate import protect
from framewitness.case.model import Case
from framewitness.errors import ErrorCode, FramewitnessError
from framewitness.media import pictures
from framewitness.storage import overwriting, refuse_overwriting, replacing
from framewitness_desktop.commands.base import SEPARATOR, Command, Menu, always, has_both
from framewitness_desktop.dialogs import signing
from framewitness_desktop.dialogs.files import Destination, ask_destination
from framewitness_desktop.dialogs.progress import Cancelled, Progress, wait_for
from framewitness_desktop.widgets import pixmap
from framewitness_desktop.workbench import Workbench

Writer = Callable[[Case, Path, Progress], object]


def _export(
    workbench: Workbench,
    destination: Destination | None,
    writer: Writer,
    cancellable: bool = False,
    inputs: Sequence[Path] = (),
) -> None:
    """Run `writer` on a thread. No answer of the analyst's lets it replace a file that is open, or one of `inputs`."""
    workbench.commit_typing()
    if destination is None or workbench.session.case is None:
        return
    snapshot, path, reference = workbench.session.case.fork(), destination.path, workbench.compare.reader
    refuse_overwriting(path, [workbench.document.path, reference.video.path if reference else None, *inputs])

    def write(progress: Progress) -> None:
        protect(snapshot, path)
        with overwriting(destination.overwrite):
            writer(snapshot, path, progress)

    with suppress(Cancelled):
        wait_for(workbench.host, "Exporting…", write, cancellable)
        workbench.announce(f"Wrote {path}")


def _ask(workbench: Workbench, kind: str, ending: str) -> Destination | None:
    return ask_destination(workbench.host, "Export", workbench.document.suggested_path(ending), kind)


def export_report(workbench: Workbench) -> None:
    _export(workbench, _ask(workbench, "PDF report", ".pdf"), lambda case, path, _: export.write_report(case, path))


def export_csv(workbench: Workbench) -> None:
    _export(workbench, _ask(workbench, "Scores by frame", ".csv"), lambda case, path, _: export.write_csv(case, path))


def export_json(workbench: Workbench) -> None:
    _export(workbench, _ask(workbench, "JSON", ".json"), lambda case, path, _: export.write_json(case, path))


def export_video(workbench: Workbench) -> None:
    _export(workbench, _ask(workbench, "MP4 video", "-annotated.mp4"), export.write_video, cancellable=True)


def export_stills(workbench: Workbench) -> None:
    """Choosing a folder is no agreement to replace the files in it."""
    if folder := QFileDialog.getExistingDirectory(workbench.host, "Folder for the stills"):
        _export(workbench, Destination(Path(folder)), lambda case, path, _: export.write_stills(case, path))


def export_annotated_frame(workbench: Workbench) -> None:
    frame = workbench.session.shown_frame
    destination = _ask(workbench, "PNG picture", f"-frame-{frame}-annotated.png")
    _export(workbench, destination, lambda case, path, _: export.write_still(case, path, frame))


def export_frame(workbench: Workbench) -> None:
    if (image := workbench.session.image) is not None:
        destination = _ask(workbench, "PNG picture", f"-frame-{workbench.session.shown_frame}.png")
        _export(workbench, destination, lambda _case, path, _: pictures.write(image, path))


def export_case(workbench: Workbench, embed: bool = False, sign: bool = False) -> None:
    """Write a copy of the case. The window goes on working on the original."""
    key, inputs = None, []
    if sign:
        if (chosen := signing.ask_key(workbench.host)) is None:
            return
        key, inputs = chosen[1], [chosen[0]]
    if destination := _ask(workbench, "Framewitness case", f"-{'signed' if sign else 'copy'}{SUFFIX}"):
        write = partial(save_case, embed=embed, key=key, overwrite=destination.overwrite)
        _export(workbench, destination, lambda case, path, _: write(case, path), inputs=inputs)


def create_key(workbench: Workbench) -> None:
    signing.create_key(workbench.host)


def save_widget(workbench: Workbench, widget: QWidget) -> None:
    """Export a panel as it looks on the screen."""
    picture = widget.grab().toImage()

    def write(_case: Case, path: Path, _: Progress) -> None:
        with replacing(path) as draft:
            if not picture.save(str(draft), "PNG"):  # type: ignore[call-overload]
                raise FramewitnessError(f"Cannot write {path}.", ErrorCode.WRITE_FAILED)

    name = "-".join(re.findall(r"\w+", widget.accessibleName().lower()))
    _export(workbench, _ask(workbench, "PNG picture", f"-{name}.png"), write)


def copy_frame(workbench: Workbench) -> None:
    if workbench.session.image is not None:
        _copy(workbench, pixmap(workbench.session.image))


def copy_widget(workbench: Workbench, widget: QWidget) -> None:
    _copy(workbench, widget.grab())


def _copy(workbench: Workbench, picture: QPixmap) -> None:
    QApplication.clipboard().setPixmap(picture)
    workbench.announce("Copied")


MENU: Menu = [
    Command("report", "PDF &report…", export_report, "Ctrl+P"),
    SEPARATOR,
    Command("embedded", "Case with its &video inside…", partial(export_case, embed=True), when=has_both),
    Command("signed", "Si&gned case…", partial(export_case, sign=True)),
    Command(
        "signed_embedded", "Signed case with its video…", partial(export_case, embed=True, sign=True), when=has_both
    ),
    Command("new_key", "New signing &key…", create_key, when=always),
    SEPARATOR,
    Command("csv", "Scores by frame (&CSV)…", export_csv),
    Command("json", "&JSON…", export_json),
    Command("stills", "Annotated key &frames…", export_stills, when=has_both),
    Command("mp4", "Annotated video (&MP4)…", export_video, when=has_both),
    SEPARATOR,
    Command("frame", "This frame, &untouched…", export_frame, "Ctrl+E", when=has_both),
    Command("still", "This frame, &annotated…", export_annotated_frame, "Ctrl+Shift+E", when=has_both),
]
