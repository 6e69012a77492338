"""The File menu's exports."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QApplication, QFileDialog, QInputDialog, QLineEdit, QMainWindow, QMessageBox, QWidget

from framewitness.case import export, signing
from framewitness.case.file import SUFFIX, save_case
from framewitness.case.locate import protect
from framewitness.case.lock import holding
from framewitness.case.model import Case
from framewitness.errors import FramewitnessError
from framewitness.media import pictures
from framewitness.storage import refuse_overwriting, replacing
from framewitness_desktop.background import Cancelled, wait_for
from framewitness_desktop.document import Document, ask_where
from framewitness_desktop.session import Session
from framewitness_desktop.widgets import message, pixmap

Writer = Callable[[Case, Path, Callable[[int, int], None]], object]


class Exports:
    def __init__(self, window: QMainWindow, session: Session, document: Document) -> None:
        self._window, self._session, self._document = window, session, document

    def _write(self, path: Path | None, writer: Writer, cancellable: bool = False) -> None:
        self._document.flushing.emit()
        if path and self._session.case:
            twin = self._session.case.fork()
            protect(twin, path)
            refuse_overwriting(path, [self._document.path])
            with suppress(Cancelled):
                wait_for(self._window, "Exporting…", lambda progress: writer(twin, path, progress), cancellable)
                self._window.statusBar().showMessage(f"Wrote {path}", 8000)

    def _ask(self, kind: str, ending: str) -> Path | None:
        return ask_where(self._window, "Export", self._document.suggestion(ending), kind)

    def report(self) -> None:
        self._write(self._ask("PDF report", ".pdf"), lambda case, path, _: export.write_report(case, path))

    def csv(self) -> None:
        self._write(self._ask("Scores by frame", ".csv"), lambda case, path, _: export.write_csv(case, path))

    def json(self) -> None:
        self._write(self._ask("JSON", ".json"), lambda case, path, _: export.write_json(case, path))

    def video(self) -> None:
        self._write(self._ask("MP4 video", "-annotated.mp4"), export.write_video, cancellable=True)

    def stills(self) -> None:
        folder = QFileDialog.getExistingDirectory(self._window, "Folder for the stills")
        self._write(Path(folder) if folder else None, lambda case, path, _: export.write_stills(case, path))

    def still(self) -> None:
        frame = self._session.shown_frame
        path = self._ask("PNG picture", f"-frame-{frame}-annotated.png")
        self._write(path, lambda case, path, _: export.write_still(case, path, frame))

    def frame(self) -> None:
        if (image := self._session.image) is not None:
            path = self._ask("PNG picture", f"-frame-{self._session.shown_frame}.png")
            self._write(path, lambda _case, path, _: pictures.write(image, path))

    def copy_frame(self) -> None:
        if self._session.image is not None:
            self._copy(pixmap(self._session.image))

    def copy_view(self, widget: QWidget) -> None:
        self._copy(widget.grab())

    def save_view(self, widget: QWidget) -> None:
        picture = widget.grab().toImage()

        def write(_case: Case, path: Path, _: object) -> None:
            with replacing(path) as draft:
                if not picture.save(str(draft), "PNG"):  # type: ignore[call-overload]
                    raise FramewitnessError(f"Cannot write {path}.")

        self._write(self._ask("PNG picture", f"-{widget.accessibleName().lower().replace(' ', '-')}.png"), write)

    def _copy(self, picture: QPixmap) -> None:
        QApplication.clipboard().setPixmap(picture)
        self._window.statusBar().showMessage("Copied", 3000)

    def case(self, embed: bool, signed: bool) -> None:
        key = None
        if signed:
            name, _ = QFileDialog.getOpenFileName(self._window, "Your signing key", "", "Key (*.pem);;All files (*)")
            if not name:
                return
            try:
                key = signing.load_key(Path(name))
            except signing.PassphraseNeeded:
                if (passphrase := self._passphrase("Passphrase of the key:")) is None:
                    return
                key = signing.load_key(Path(name), passphrase)

        def write(case: Case, path: Path, _: object) -> None:
            with holding(path):
                save_case(case, path, embed, key)

        self._write(self._ask("Framewitness case", f"-{'signed' if signed else 'copy'}{SUFFIX}"), write)

    def new_key(self) -> None:
        path = ask_where(self._window, "New signing key", Path.home() / "examiner.pem", "Key")
        if path and (passphrase := self._passphrase("Passphrase (empty for none):")) is not None:
            if passphrase and passphrase != self._passphrase("The passphrase again:"):
                raise FramewitnessError("The two passphrases differ.")
            fingerprint = signing.fingerprint(signing.public_hex(signing.create_key(path, passphrase)))
            QApplication.clipboard().setText(fingerprint)
            text = f"Give this fingerprint, now on the clipboard, to those who check your cases:\n\n{fingerprint}"
            message(self._window, QMessageBox.Icon.Information, text, QMessageBox.StandardButton.Ok).exec()

    def _passphrase(self, question: str) -> str | None:
        text, accepted = QInputDialog.getText(self._window, "Signing key", question, QLineEdit.EchoMode.Password)
        return text if accepted else None
