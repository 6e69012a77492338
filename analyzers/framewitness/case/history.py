"""The steps that an analyst can undo and redo. They live in memory only and are never saved."""

from typing import Any, NamedTuple


class Step(NamedTuple):
    """One edit: the fields of `State` that it changes, by name, as they were before and after it."""

    description: str
    before: dict[str, Any]
    after: dict[str, Any]


class History:
    def __init__(self) -> None:
        self._done: list[Step] = []
        self._undone: list[Step] = []

    def add(self, step: Step) -> None:
        """A new edit ends the chance to redo what was undone."""
        self._done.append(step)
        self._undone.clear()

    @property
    def next_undo(self) -> Step | None:
        return self._done[-1] if self._done else None

    @property
    def next_redo(self) -> Step | None:
        return self._undone[-1] if self._undone else None

    def undo(self) -> Step | None:
        """The step to take back, if there is one."""
        if step := self.next_undo:
            self._undone.append(self._done.pop())
        return step

    def redo(self) -> Step | None:
        """The step to take again, if there is one."""
        if step := self.next_redo:
            self._done.append(self._undone.pop())
        return step
