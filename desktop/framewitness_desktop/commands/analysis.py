"""The Analysis menu: analysing again, correcting who is who, and switching evidence on and off."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QInputDialog

from framewitness.declaration import Analyzer
from framewitness.errors import FramewitnessError
from framewitness.media.crop import upright_view
from framewitness.records import Regrouping
from framewitness_desktop.commands.base import SEPARATOR, Command, Menu, always, has_both, has_person, has_video
from framewitness_desktop.commands.edit import tool_command
from framewitness_desktop.dialogs.models import ModelsDialog
from framewitness_desktop.dialogs.progress import wait_for
from framewitness_desktop.playback.viewer import Tool
from framewitness_desktop.workbench import Workbench

_NUMBER_KEYS = "123456789"
"""One for each modality, in order. 0 fits the picture, so a tenth modality has only its menu entry and checkbox."""


def analyse_everything(workbench: Workbench) -> None:
    workbench.analyser.start(replace(workbench.session.options, span=None, region=None, depth="full"))


def analyse_quickly(workbench: Workbench) -> None:
    workbench.analyser.start(replace(workbench.session.options, depth="quick"))


def analyse_range(workbench: Workbench) -> None:
    if workbench.session.marked_range is None:
        raise FramewitnessError("Mark a range first, with I and O or by Shift-dragging on the timeline.")
    workbench.analyser.start(replace(workbench.session.options, span=workbench.session.marked_range))


def choose_models(workbench: Workbench) -> None:
    options = workbench.session.options
    ticked = *(options.models or ("default",)), *options.uncalibrated
    dialog = ModelsDialog(workbench.host, ticked, can_analyse=has_video(workbench))
    if dialog.exec():
        workbench.analyser.start(replace(options, models=dialog.ticked, uncalibrated=(), not_forensic=()))


def cancel_analysis(workbench: Workbench) -> None:
    workbench.analyser.cancel()


def select_next_person(workbench: Workbench) -> None:
    people = workbench.people.list
    people.setCurrentRow((people.currentRow() + 1) % max(1, people.count()))


def exclude_person(workbench: Workbench) -> None:
    if (case := workbench.session.case) and (person := workbench.session.person):
        case.exclude(person.id, person.id not in case.state.settings.excluded)


def split_person(workbench: Workbench) -> None:
    if person := workbench.session.person:
        frame = workbench.session.shown_frame
        _regroup(workbench, Regrouping("split", person.id, frame), f"Split {person.label} at frame {frame}")


def merge_people(workbench: Workbench) -> None:
    case, person = workbench.session.case, workbench.session.person
    others = {other.label: other.id for other in case.analysis.people if other is not person} if case else {}
    if person is None or not others:
        raise FramewitnessError("There is nobody else to merge with.")
    question = f"{person.label} is the same person as:"
    name, accepted = QInputDialog.getItem(workbench.host, "Merge", question, list(others), editable=False)
    if accepted:
        _regroup(workbench, Regrouping("merge", person.id, others[name]), f"Merge {name} into {person.label}")


def _regroup(workbench: Workbench, change: Regrouping, description: str) -> None:
    from framewitness.pipeline import portrait_of, regroup  # Slow to import, and seldom needed.

    session = workbench.session
    case, person, row, image = session.case, session.person, session.row, session.image
    if case and person:
        portrait = None
        if row is not None and image is not None:
            portrait = portrait_of(*upright_view(image, person.track.boxes[row], person.track.rolls[row]))
        analysis = wait_for(workbench.host, "Regrouping…", lambda _: regroup(case.analysis, change, portrait))
        case.conclude(analysis, description)


def switch_modality(name: str, workbench: Workbench) -> None:
    if case := workbench.session.case:
        case.switch(name, on=name in case.state.settings.off)


def switch_commands(modalities: Mapping[str, Analyzer]) -> list[Command]:
    """One for each modality of the open case. They follow `MENU`."""
    return [
        Command(
            f"switch_{name}",
            f"Switch {modality.title.replace('&', '&&')} evidence on or off",
            partial(switch_modality, name),
            _NUMBER_KEYS[position : position + 1],
        )
        for position, (name, modality) in enumerate(modalities.items())
    ]


def _is_running(workbench: Workbench) -> bool:
    return workbench.analyser.running


def _can_correct(workbench: Workbench) -> bool:
    """A running analysis may still number its people differently."""
    return has_person(workbench) and not _is_running(workbench)


MENU: Menu = [
    Command("analyse_everything", "Analyse &everything again", analyse_everything, "F5", when=has_video),
    Command("analyse_quickly", "Analyse &quickly", analyse_quickly, "Shift+F5", when=has_video),
    Command("models", "M&odels…", choose_models, when=always),
    Command("analyse_range", "Analyse only the marked &range", analyse_range, when=has_video),
    tool_command(Tool.REGION, "Analyse only a re&gion: drag it", "R", "crop", has_both),
    tool_command(Tool.FACE, "Draw a missed &face", "D", "face-recognition", has_both),
    Command("cancel", "&Stop the analysis", cancel_analysis, "Ctrl+.", when=_is_running),
    SEPARATOR,
    Command("next_person", "Next &person", select_next_person, "P", when=has_person),
    Command("split", "Split this person at the playhead", split_person, when=_can_correct),
    Command("merge", "&Merge this person with…", merge_people, when=_can_correct),
    Command("exclude", "E&xclude or include this person", exclude_person, when=_can_correct),
    SEPARATOR,
]
