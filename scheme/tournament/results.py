"""The moves of many matches, packed. Scores are never kept here: they follow from moves and payoffs.

Invariants:
- A record with `chance` set is one match, in which chance played a part.
- A record without it stands for every repetition of its pairing, and bears the number of the first.
  Repetitions run alike until the first draw, so either all of a pairing's matches draw or none does.
- `move_a` and `move_b` have a place for each round that the rules allow, and `fuel_a` and `fuel_b` are sums.
- `error_a` and `error_b` are places in `errors`, whose first text is the empty one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

MOVES = "CDF"
COOPERATED, DEFECTED, FAILED, UNPLAYED = range(len(MOVES) + 1)  # The last fills a match that ended early.
_LETTERS = np.frombuffer(MOVES.encode() + b"\0", np.uint8)

Records = NDArray[np.void]


def record_type(rounds: int) -> np.dtype[np.void]:
    """Stored as it is, so this layout is part of the data format."""
    side = {"move": ("u1", (rounds,)), "fuel": "<u4" if rounds == 1 else "<u8", "error": "<u4"}
    sides = [(f"{field}_{seat}", kind) for seat in "ab" for field, kind in side.items()]
    return np.dtype([("match", "<u4"), ("chance", "?"), *sides])


@dataclass(frozen=True)
class Results:
    records: Records
    errors: Sequence[str]

    @classmethod
    def unpack(cls, packed: bytes, errors: Sequence[str], rounds: int = 1) -> Self:
        return cls(np.frombuffer(packed, record_type(rounds)), errors)

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """The records of one part or more, in the order given."""
        places = {"": 0}
        joined = []
        for part in parts:
            moved = np.array([places.setdefault(error, len(places)) for error in part.errors])
            joined.append(_with_errors_moved(part.records, moved))
        return cls(np.concatenate(joined), list(places))

    def sides(self, seat: str) -> list[tuple[str, int, str]]:
        """For each record, the seat's moves as letters, its fuel and its error."""
        moves = np.ascontiguousarray(_LETTERS[self.records[f"move_{seat}"]])
        letters = map(bytes.decode, moves.view(f"S{moves.shape[1]}").ravel().tolist())
        errors = map(self.errors.__getitem__, self.records[f"error_{seat}"].tolist())
        return list(zip(letters, self.records[f"fuel_{seat}"].tolist(), errors, strict=True))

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
