"""The dialog in which models are installed, removed and chosen, and the offer to download missing backbones."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QPushButton, QTreeWidget, QTreeWidgetItem, QWidget

from framewitness.errors import sentence
from framewitness.modalities import required_backbones
from framewitness.models import store
from framewitness.models.hub import BACKBONES
from framewitness.models.published import PRESETS
from framewitness.models.registry import GROUPS, MODELS, expand_presets
from framewitness_desktop.dialogs.messages import confirm
from framewitness_desktop.dialogs.progress import Cancelled, Progress, wait_for
from framewitness_desktop.preferences import preferences
from framewitness_desktop.widgets import column, label, make, row

_ABOUT = (
    "Ticked models run in the next analysis, each with its own lane and heat map. An installed model counts towards "
    "the verdict only once “framewitness calibrate” has measured it together with the other ticked ones. "
    "A backbone has no tick: it is a large network that an analyzer builds on, and uses once it is installed."
)


def _confirm_download(parent: QWidget, names: list[str], reason: str = "") -> bool:
    """Nothing is fetched without a Yes to this question, which names the host and, if it is known, the size."""
    entries = [store.entry(name) for name in names]
    megabytes = sum(entry.download_bytes for entry in entries) / 1e6
    size = f" ({megabytes:,.0f} MB)" if all(entry.download_bytes for entry in entries) else ""
    hosts = " and ".join(dict.fromkeys(entry.origin.partition("/")[0] for entry in entries))
    return confirm(parent, f"{reason}This uses the internet. Download {', '.join(names)}{size} from {hosts}?")


def offer_backbones(parent: QWidget) -> None:
    """Offer what `framewitness models add default` does, if a needed backbone is missing. A No is remembered."""
    missing = [name for name in required_backbones() if not store.entry(name).installed]
    if not missing or preferences().value("declined_backbones") == " ".join(missing):
        return
    reason = (
        "Some checks need a model that is too large to come with Framewitness, and are not assessed without it. "
        "You can also get it later, under Analysis > Models, or with “framewitness models add default”.\n\n"
    )
    if not _confirm_download(parent, missing, reason):
        preferences().setValue("declined_backbones", " ".join(missing))
        return
    with suppress(Cancelled):
        for name in missing:
            wait_for(parent, f"Downloading {name}…", partial(store.download, name), cancellable=True)


class ModelsDialog(QDialog):
    """It is accepted when the analyst wants the video analysed again with `ticked`."""

    def __init__(self, parent: QWidget, ticked: tuple[str, ...], can_analyse: bool) -> None:
        super().__init__(parent)
        self.setWindowTitle("Models")
        self.table = make(QTreeWidget, rootIsDecorated=False, accessibleName="Models")
        self.table.setHeaderLabels(["Model", "What it is", "Installed", "Weights"])
        self.table.setStyleSheet("QTreeView::indicator:unchecked { border: 1px solid gray; }")
        self.status, self._can_analyse = label(), can_analyse
        actions = {
            "Download…": self.download,
            "Add a file…": lambda: self.add(QFileDialog.getOpenFileName(self, "Weights")[0]),
            "Add a folder…": lambda: self.add(QFileDialog.getExistingDirectory(self, "Folder of weights")),
            "Remove": self.remove,
            "Analyse with the ticked models": self.accept,
            "Close": self.reject,
        }
        self.buttons = {text: QPushButton(text, autoDefault=False) for text in actions}
        for text, action in actions.items():
            self.buttons[text].clicked.connect(lambda *_, action=action: action())
        buttons = list(self.buttons.values())
        self.setLayout(column(label(_ABOUT), self.table, self.status, row(*buttons[:4], None, *buttons[4:]), margin=10))
        self._fill(expand_presets(ticked or ("default",)))
        self.table.currentItemChanged.connect(self._enable)
        self.table.itemChanged.connect(self._enable)
        self.resize(66 * self.fontMetrics().height(), 34 * self.fontMetrics().height())

    @property
    def ticked(self) -> tuple[str, ...]:
        return tuple(
            expand_presets(tuple(n for n, item in self.rows.items() if item.checkState(0) == Qt.CheckState.Checked))
        )

    @property
    def _current(self) -> str:
        return item.text(0) if (item := self.table.currentItem()) else ""

    def _fill(self, ticked: list[str] | tuple[str, ...]) -> None:
        self.rows: dict[str, QTreeWidgetItem] = {}
        self.table.clear()
        self._entries = {each.name: each for each in store.entries()}
        listed = [(each.name, each.description, each.installed, each.terms) for each in self._entries.values()]
        for name, members in PRESETS.items():
            listed.append(
                (name, "A preset", all(self._entries[each].installed for each in members), ", ".join(members))
            )
        for name, description, installed, terms in listed:
            description = f"Backbone: {description}" if name in BACKBONES else description
            item = QTreeWidgetItem([name, description, "yes" if installed else "", terms])
            if installed and name in (*MODELS, *GROUPS):
                item.setCheckState(0, Qt.CheckState.Checked if name in ticked else Qt.CheckState.Unchecked)
            self.table.addTopLevelItem(item)
            self.rows[name] = item
        for position in range(4):
            self.table.resizeColumnToContents(position)
        self._enable()

    def _members(self, installed: bool) -> list[str]:
        """The installed, or the missing, models that the selected row stands for. Shipped ones are left out."""
        names = expand_presets((self._current,)) if self._current else []
        return [name for name in names if name not in GROUPS["default"] and self._entries[name].installed == installed]

    def _enable(self, *_: object) -> None:
        self.buttons["Download…"].setEnabled(any(map(store.downloadable, self._members(installed=False))))
        self.buttons["Remove"].setEnabled(bool(self._members(installed=True)))
        self.buttons["Analyse with the ticked models"].setEnabled(self._can_analyse and bool(self.ticked))

    def _attempt(self, title: str, work: Callable[[Progress], object], cancellable: bool = False) -> bool:
        """Run slow work on the store, and show its failure in the dialog. Returns whether it succeeded."""
        ticked, problem = self.ticked, ""
        try:
            wait_for(self, title, work, cancellable)
        except Exception as error:
            problem = "Cancelled." if isinstance(error, Cancelled) else sentence(error)
        self.status.setText(problem)
        self._fill(ticked)
        return not problem

    def download(self) -> None:
        names = self._members(installed=False)
        if _confirm_download(self, names):
            all(self._attempt(f"Downloading {name}…", partial(store.download, name), True) for name in names)

    def add(self, place: str) -> None:
        """A file that its name does not identify is taken to be for the selected model."""
        path, selected = Path(place), self._members(installed=False)

        def install(_: Progress) -> None:
            named = selected if len(selected) == 1 and path.is_file() and not store.model_in(path) else []
            for name, file in store.files_in(path, named).items():
                store.install(name, file)

        if place:
            self._attempt("Checking the weights…", install)

    def remove(self) -> None:
        names = self._members(installed=True)
        if confirm(self, f"Delete the installed copy of {', '.join(names)}?"):
            self._attempt("Removing…", lambda _: list(map(store.remove, names)))
