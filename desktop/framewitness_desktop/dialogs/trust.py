"""The dialog in which the analyst chooses whose Content Credentials to believe."""

from pathlib import Path

from PySide6.QtWidgets import QDialog, QFileDialog, QListWidget, QPushButton, QWidget

from framewitness.errors import FramewitnessError, sentence
from framewitness.evidence.origin import trust
from framewitness_desktop.widgets import column, label, make, row

_ABOUT = (
    "Anyone can sign a file under any name. A signer is confirmed only if their certificate comes from one on your "
    "trust list, a PEM file of certificates. Any other name is shown as a claim. The list applies to later analyses."
)


class TrustDialog(QDialog):
    """It is accepted when the analyst wants the open file analysed again with the list."""

    def __init__(self, parent: QWidget, can_analyse: bool) -> None:
        super().__init__(parent)
        self.setWindowTitle("Trusted signers")
        self.names, self.status = make(QListWidget, accessibleName="Trusted certificates"), label()
        self.choose_button, self.forget_button, self.analyse_button, close = (
            QPushButton(text, autoDefault=False)
            for text in ("Choose a trust list…", "Trust nobody", "Analyse again with this list", "Close")
        )
        self.choose_button.clicked.connect(self._choose)
        self.forget_button.clicked.connect(self._forget)
        self.analyse_button.clicked.connect(self.accept)
        self.analyse_button.setEnabled(can_analyse)
        close.clicked.connect(self.reject)
        buttons = row(self.choose_button, self.forget_button, None, self.analyse_button, close)
        self.setLayout(column(label(_ABOUT), self.names, self.status, buttons, margin=10))
        self._show_list()

    def _choose(self) -> None:
        kinds = "Certificates (*.pem *.crt);;All files (*)"
        if name := QFileDialog.getOpenFileName(self, "Trust list", "", kinds)[0]:
            try:
                trust.keep_trust_list(Path(name))
            except (FramewitnessError, OSError) as error:
                self.status.setText(sentence(error))
            else:
                self._show_list()

    def _forget(self) -> None:
        trust.forget_trust_list()
        self._show_list()

    def _show_list(self) -> None:
        kept = trust.kept_trust_list()
        self.names.clear()
        self.forget_button.setEnabled(kept is not None)
        self.status.setText("" if kept else "There is no trust list, so every signer's name is only a claim.")
        try:
            self.names.addItems(trust.trusted_names(kept) if kept else [])
        except FramewitnessError as error:
            self.status.setText(sentence(error))
