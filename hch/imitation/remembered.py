"""What a model has worked out since its last lesson."""

from collections.abc import Callable, Hashable
from typing import TypeVar

T = TypeVar("T")

MAX_REMEMBERED = 10_000


class Remembered(dict[Hashable, T]):
    """Starts afresh when it is full."""

    def of(self, key: Hashable, work_out: Callable[[], T]) -> T:
        if key not in self:
            if len(self) >= MAX_REMEMBERED:
                self.clear()
            self[key] = work_out()
        return self[key]
