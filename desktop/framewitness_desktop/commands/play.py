"""The Play menu: playing, stepping, jumping, and marking a range."""

from functools import partial

from PySide6.QtWidgets import QInputDialog

from framewitness.present.answers import flagged_segments
from framewitness_desktop.commands.base import SEPARATOR, Command, Menu, has_either, has_video
from framewitness_desktop.playback.navigation import neighbour, parse_position
from framewitness_desktop.workbench import Workbench


def toggle_playback(workbench: Workbench) -> None:
    workbench.player.toggle()


def shuttle(direction: int, workbench: Workbench) -> None:
    workbench.player.shuttle(direction)


def stop(workbench: Workbench) -> None:
    workbench.player.pause()


def set_looping(workbench: Workbench, looping: bool) -> None:
    workbench.player.set(looping=looping)


def set_muted(workbench: Workbench, muted: bool) -> None:
    workbench.player.set(muted=muted)


def step(frames: int, workbench: Workbench) -> None:
    workbench.player.step(frames)


def go_to_start(workbench: Workbench) -> None:
    workbench.player.go_to(0)


def go_to_end(workbench: Workbench) -> None:
    workbench.player.go_to(workbench.session.last_frame)


def go_to_position(workbench: Workbench) -> None:
    text, accepted = QInputDialog.getText(workbench, "Go to", "Frame number (120) or time (4.5 or 1:02.5):")
    if accepted:
        workbench.player.go_to(parse_position(text, workbench.session.times))


def _jump(workbench: Workbench, frames: list[int], direction: int, kind: str) -> int | None:
    """Go to the next of `frames` and return it, or say that there is no mark of this `kind`."""
    frame = neighbour(frames, workbench.session.frame, direction)
    if frame is None:
        workbench.announce(f"There is no {kind}.")
    else:
        workbench.player.go_to(frame)
    return frame


def jump_to_flag(direction: int, workbench: Workbench) -> None:
    """Also selects the subject that is flagged there."""
    if case := workbench.session.case:
        flagged = reversed(flagged_segments(case.analysis, case.verdict))
        subjects = {segment.first: subject for subject, segment in flagged if segment.first is not None}
        if (frame := _jump(workbench, list(subjects), direction, "flagged stretch")) is not None:
            workbench.session.select(subjects[frame].question, subjects[frame].id)


def jump_to_note(direction: int, workbench: Workbench) -> None:
    if case := workbench.session.case:
        _jump(workbench, [note.first for note in case.state.annotations], direction, "note")


def mark_in(workbench: Workbench) -> None:
    workbench.session.mark_range(first=workbench.session.frame)


def mark_out(workbench: Workbench) -> None:
    workbench.session.mark_range(last=workbench.session.frame)


def clear_range(workbench: Workbench) -> None:
    workbench.session.mark_range()


MENU: Menu = [
    Command("play", "&Play or pause", toggle_playback, "Space", "play", has_video),
    Command("shuttle_back", "Play backwards, then faster", partial(shuttle, -1), "J", when=has_video),
    Command("stop", "Stop", stop, "K", when=has_video),
    Command("shuttle_forward", "Play forwards, then faster", partial(shuttle, 1), "L", when=has_video),
    Command("loop", "&Loop the marked range", set_looping, "Ctrl+L", "repeat", has_video, checked=False),
    Command("mute", "&Mute", set_muted, "M", "volume-off", has_video, checked=False),
    SEPARATOR,
    Command("back", "Previous frame", partial(step, -1), "Left", "step-backward", has_either),
    Command("forward", "Next frame", partial(step, 1), "Right", "step-forward", has_either),
    Command("back_10", "Back 10 frames", partial(step, -10), "Shift+Left", when=has_either),
    Command("forward_10", "Forward 10 frames", partial(step, 10), "Shift+Right", when=has_either),
    Command("start", "First frame", go_to_start, "Home", when=has_either),
    Command("end", "Last frame", go_to_end, "End", when=has_either),
    Command("go_to", "&Go to frame or time…", go_to_position, "Ctrl+G; G", when=has_either),
    SEPARATOR,
    Command("next_flag", "Next &flagged stretch", partial(jump_to_flag, 1), "F", "flag-outline"),
    Command("previous_flag", "Previous flagged stretch", partial(jump_to_flag, -1), "Shift+F"),
    Command("next_note", "Next note", partial(jump_to_note, 1), "."),
    Command("previous_note", "Previous note", partial(jump_to_note, -1), ","),
    SEPARATOR,
    Command("mark_in", "Mark the range's start", mark_in, "I", when=has_either),
    Command("mark_out", "Mark the range's end", mark_out, "O", when=has_either),
    Command("clear_range", "Clear the range", clear_range, "X", when=has_either),
]
