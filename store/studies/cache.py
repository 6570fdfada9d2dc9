"""What a process keeps of its reads, in a few megabytes."""

from collections.abc import Hashable
from typing import TypeVar

T = TypeVar("T")

MAX_ITEMS = 4096
MAX_LENGTH = 2000


class Cache(dict[Hashable, T]):
    """Keeps only short items, and starts afresh when it is full. Threads may share it."""

    def offer(self, key: Hashable, item: T, length: int) -> None:
        if len(self) >= MAX_ITEMS:
            self.clear()
        if length <= MAX_LENGTH:
            self[key] = item
