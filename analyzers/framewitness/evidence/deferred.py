"""Run networks on other threads without letting timing change any result."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor, Future
from typing import Any, TypeVar

Result = TypeVar("Result")

LAG_STEPS = 16
"""Frames after which a result is handed back. It is enough to keep eight threads busy."""


class DeferredWork:
    """Runs work on a pool, and hands each result back on the analysis' own thread a fixed number of steps later.

    A step is a frame, or a chunk of sound in a file without pictures. Because the lag is fixed, what an analyzer knows
    at any step never depends on timing, and every run gives the same numbers.
    """

    def __init__(self, executor: Executor) -> None:
        self._executor = executor
        self._waiting: deque[tuple[int, Future, Callable[[Any], None]]] = deque()
        self._steps = 0

    def run(self, work: Callable[[], Result], then: Callable[[Result], None]) -> None:
        self._waiting.append((self._steps, self._executor.submit(work), then))

    def afterwards(self, then: Callable[[], None]) -> None:
        """Call `then` once the results of all the work given so far have been handed back."""
        self.run(lambda: None, lambda _: then())

    def step(self) -> None:
        self._steps += 1
        self._hand_back(self._steps - LAG_STEPS)

    def finish(self) -> None:
        """Wait for all the work, and hand its results back."""
        self._hand_back(self._steps)

    def _hand_back(self, last_step: int) -> None:
        while self._waiting and self._waiting[0][0] <= last_step:
            _, future, then = self._waiting.popleft()
            then(future.result())
