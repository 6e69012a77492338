"""Run a slow iterator a few items ahead, on another thread."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")


def prefetch(items: Iterator[Item], count: int = 6) -> Iterator[Item]:
    """The same items, of which none may be None. Up to `count` of them wait in memory."""
    with ThreadPoolExecutor(1) as executor:
        coming = deque(executor.submit(next, items, None) for _ in range(count))
        while (item := coming.popleft().result()) is not None:
            coming.append(executor.submit(next, items, None))
            yield item
