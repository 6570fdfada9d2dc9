"""What a process keeps of what it has read or worked out."""

from collections.abc import Callable, Hashable
from typing import TypeVar

T = TypeVar("T")

MAX_ITEMS = 10_000
MAX_LENGTH = 2000


class Cache(dict[Hashable, T]):
    """Starts afresh when it is full. Threads may share it."""

    def of(self, key: Hashable, work_out: Callable[[], T]) -> T:
        try:
            return self[key]
        except KeyError:
            item = work_out()
        self.offer(key, item)
        return item

    def offer(self, key: Hashable, item: T, length: int = 0) -> None:
        """Keep an item, unless its `length` in characters is great."""
        if len(self) >= MAX_ITEMS:
            self.clear()
        if length <= MAX_LENGTH:
            self[key] = item
