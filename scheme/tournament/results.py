"""The moves of many matches, packed. Scores are never kept here: they follow from moves and payoffs.

Invariants:
- A record with `chance` set is one match, in which a side drew a random number.
- A record without it stands for every repetition of its pairing, and bears the number of the first.
  Repetitions run alike until the first draw, so either all of a pairing's matches draw or none does.
- `error_a` and `error_b` are places in `errors`, whose first text is the empty one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

MOVES = ("C", "D", "failed")
COOPERATED, DEFECTED, FAILED = range(len(MOVES))

# Stored as it is, so this layout is part of the data format.
RECORD = np.dtype(
    [
        ("match", "<u4"),
        ("chance", "?"),
        ("move_a", "u1"),
        ("fuel_a", "<u4"),
        ("error_a", "<u4"),
        ("move_b", "u1"),
        ("fuel_b", "<u4"),
        ("error_b", "<u4"),
    ]
)
Records = NDArray[np.void]


@dataclass(frozen=True)
class Results:
    records: Records
    errors: Sequence[str]

    @classmethod
    def unpack(cls, packed: bytes, errors: Sequence[str]) -> Self:
        return cls(np.frombuffer(packed, RECORD), errors)

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """The records of all parts, in the order given."""
        places = {"": 0}
        joined = [np.empty(0, RECORD)]
        for part in parts:
            moved = np.array([places.setdefault(error, len(places)) for error in part.errors])
            joined.append(_with_errors_moved(part.records, moved))
        return cls(np.concatenate(joined), list(places))

    def __len__(self) -> int:
        return len(self.records)

    def select(self, which: NDArray[Any] | slice) -> Self:
        """Some of the records, with only the errors that they use."""
        records = self.records[which]
        used = np.zeros(len(self.errors), bool)
        used[0] = used[records["error_a"]] = used[records["error_b"]] = True
        errors = [self.errors[place] for place in np.flatnonzero(used).tolist()]
        return type(self)(_with_errors_moved(records, np.cumsum(used) - 1), errors)

    def in_order(self) -> Self:
        return self.select(np.argsort(self.records["match"], kind="stable"))


def change_seats(records: Records, which: NDArray[np.bool_]) -> None:
    """Exchange the sides a and b of some records, in place."""
    for field in ("move", "fuel", "error"):
        a, b = records[f"{field}_a"], records[f"{field}_b"]
        a[which], b[which] = b[which], a[which]


def _with_errors_moved(records: Records, places: NDArray[Any]) -> Records:
    moved = records.copy()
    if len(places) > 1:
        moved["error_a"], moved["error_b"] = places[records["error_a"]], places[records["error_b"]]
    return moved
