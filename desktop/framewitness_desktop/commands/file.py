"""The File menu: opening, saving and closing, with the questions that keep work from being lost."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMessageBox

from framewitness.case.document import load
from framewitness.case.file import SUFFIX
from framewitness.case.locate import attach, open_video
from framewitness.errors import FramewitnessError, sentence
from framewitness.records import Options
from framewitness_desktop.commands.base import SEPARATOR, Command, Menu, always, has_either
from framewitness_desktop.dialogs.files import Destination, ask_destination
from framewitness_desktop.dialogs.messages import Button, inform, message_box
from framewitness_desktop.dialogs.progress import wait_for
from framewitness_desktop.dialogs.trust import TrustDialog
from framewitness_desktop.preferences import add_recent_file
from framewitness_desktop.workbench import Workbench


def open_file(workbench: Workbench, path: Path, recovered: bool = False) -> None:
    """Open a case, or open and analyse a video. What is open stays open if the new file cannot be read."""
    if workbench.document.is_at(path):
        return
    loaded = wait_for(workbench.host, "Opening…", lambda _: load(path))
    if not close_file(workbench):
        loaded.release()
        return
    workbench.document.open(loaded, recovered)
    if not recovered:
        add_recent_file(path)
    workbench.session.open(loaded.video, loaded.case)
    if loaded.case is None:
        workbench.analyser.start(Options(), cache=True)


def close_file(workbench: Workbench) -> bool:
    """False if the analyst chose to go on working, or their work could not be saved."""
    workbench.commit_typing()
    if workbench.document.unsaved:
        buttons = Button.Save | Button.Discard | Button.Cancel
        answer = message_box(workbench.host, QMessageBox.Icon.Question, "Save your work on this case?", buttons).exec()
        if answer != Button.Discard and (answer != Button.Save or not save(workbench)):
            return False
    workbench.analyser.cancel()
    workbench.session.open(None, None)
    workbench.document.close()
    return True


def save(workbench: Workbench) -> bool:
    """False if nothing was saved."""
    path = workbench.document.path
    return _save_to(workbench, Destination(path)) if path else save_as(workbench)


def save_as(workbench: Workbench) -> bool:
    suggestion = workbench.document.suggested_path(SUFFIX)
    destination = ask_destination(workbench.host, "Save case", suggestion, "Framewitness case")
    return destination is not None and _save_to(workbench, destination)


def _save_to(workbench: Workbench, destination: Destination) -> bool:
    workbench.commit_typing()
    host = workbench.host
    if workbench.document.is_at(destination.path):  # A Yes to "Replace it?" is no agreement to drop its signature.
        destination = Destination(destination.path)
    try:
        written = workbench.document.save(*destination, run=lambda write: wait_for(host, "Saving…", lambda _: write()))
    except (FramewitnessError, OSError) as error:
        workbench.session.problem.emit(sentence(error))
        return False
    add_recent_file(written)
    workbench.announce(f"Saved {written}")
    if written != destination.path:
        inform(
            host,
            f"{destination.path.name} is signed, so it was left as it is. Your work was saved beside it as "
            f"{written.name}, which is not signed. To sign it, use Export > Signed case.",
        )
    return True


def locate_video(workbench: Workbench) -> None:
    case, host = workbench.session.case, workbench.host
    if case and (name := QFileDialog.getOpenFileName(host, "Locate the case's video")[0]):
        wait_for(host, "Checking the video…", lambda _: attach(case, Path(name)))
        workbench.session.open(wait_for(host, "Opening…", lambda _: open_video(case)), case)


def choose_trusted_signers(workbench: Workbench) -> None:
    if TrustDialog(workbench.host, can_analyse=workbench.session.video is not None).exec():
        workbench.analyser.start(workbench.session.options, cache=True)


def _video_is_lost(workbench: Workbench) -> bool:
    return workbench.session.video_is_lost


MENU: Menu = [
    Command("save", "&Save case", save, "Ctrl+S"),
    Command("save_as", "Save case &as…", save_as, "Ctrl+Shift+S"),
    Command("locate", "&Locate video…", locate_video, when=_video_is_lost),
    Command("close", "&Close", close_file, "Ctrl+W", when=has_either),
    SEPARATOR,
    Command("trusted_signers", "&Trusted signers…", choose_trusted_signers, when=always),
]
