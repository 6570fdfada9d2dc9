"""Where a piece of an action can come from: it is a constant, is copied, is looked up, or is worked out."""

import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, product
from typing import Any, NamedTuple

from hch.imitation.scenes import Line, Scene, Source, line_name, token_name

MAX_OCCURRENCES = 4
MAX_OPERANDS = 8
KEY_DISTANCES = (1, 2, 3)
CONSTANTS = (*range(1, 11), 100)

_SPELLINGS: dict[str, Callable[[str], str]] = {
    "in capitals": str.upper,
    "in lower case": str.lower,
    "in title case": str.title,
    "backwards": lambda text: text[::-1],
    "with its words reversed": lambda text: " ".join(reversed(text.split())),
}
_OPERATIONS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": operator.floordiv,
    "mod": operator.mod,
    "max": max,
    "min": min,
}
_TOTALS: dict[str, Callable[[list[int]], int]] = {"sum": sum, "greatest": max, "least": min, "count": len}


class Place(NamedTuple):
    """A token of a line: by its index, or by its distance from where an `anchor` first stands."""

    offset: int
    anchor: str = ""

    def find(self, line: Line) -> int:
        """The token's index, which may be outside the line."""
        if self.anchor:
            return line.first[self.anchor] + self.offset if self.anchor in line.first else -1
        return self.offset if self.offset >= 0 else len(line.tokens) + self.offset

    def __str__(self) -> str:
        if self.anchor:
            return f"token {abs(self.offset)} {'after' if self.offset > 0 else 'before'} {self.anchor!r}"
        return token_name(self.offset)


@dataclass(frozen=True, eq=False)
class Constant:
    text: str

    def read(self, scene: Scene) -> str:
        return self.text

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, eq=False)
class Copy:
    back: int
    first: Place
    last: Place
    spelling: str = ""

    def read(self, scene: Scene) -> str | None:
        line = scene.lines[self.back]
        text = line.between(self.first.find(line), self.last.find(line))
        return _SPELLINGS[self.spelling](text) if text and self.spelling else text

    def __str__(self) -> str:
        span = self.first if self.first == self.last else f"{self.first} to {self.last}"
        return f"{span} of {line_name(self.back)} {self.spelling}".rstrip()


@dataclass(frozen=True, eq=False)
class LookUp:
    """What follows a key in the screen, where the key is read from somewhere else."""

    key: Copy
    distance: int

    def read(self, scene: Scene) -> str | None:
        screen, key = scene.lines[0], scene.read(self.key)
        own = self.key.first.find(screen) if self.key.back == 0 else None
        for index, token in enumerate(screen.tokens):
            if token == key and index != own:
                return screen.between(index + self.distance, index + self.distance)
        return None

    def __str__(self) -> str:
        return f"token {self.distance} after the screen's match for {self.key}"


@dataclass(frozen=True, eq=False)
class Calculation:
    left: Source
    operation: str
    right: Source

    def read(self, scene: Scene) -> str | None:
        try:
            left, right = int(scene.read(self.left) or ""), int(scene.read(self.right) or "")
            return str(_OPERATIONS[self.operation](left, right))
        except (ValueError, ZeroDivisionError):
            return None

    def __str__(self) -> str:
        return f"({self.left}) {self.operation} ({self.right})"


@dataclass(frozen=True, eq=False)
class Total:
    name: str

    def read(self, scene: Scene) -> str | None:
        numbers = [value for value in scene.lines[0].values if isinstance(value, int)]
        return str(_TOTALS[self.name](numbers)) if numbers else None

    def __str__(self) -> str:
        return f"the {self.name} of the screen's numbers"


@lru_cache(maxsize=2**16)
def _one(kind: Callable[..., Source], *fields: Any) -> Any:
    """Equal sources are one object, so that a scene can quickly look up what it has read."""
    return kind(*fields)


def sources_of(piece: Line, scene: Scene, *, aligned: bool) -> list[Source]:
    """Every way to get a piece from the scene. Among `aligned` scenes, an index is enough to name a place."""
    ways: list[Source] = [_one(Constant, piece.text), *_copies(piece, scene, aligned)]
    if len(piece.tokens) == 1:
        ways += _look_ups(piece, scene, aligned)
        if isinstance(piece.values[0], int):
            ways += _calculations(piece.values[0], scene, aligned)
    return [way for way in ways if scene.read(way) == piece.text]


def _places(line: Line, index: int, aligned: bool) -> list[Place]:
    if aligned:
        return [Place(index)]
    anchored = [
        Place(offset, line.tokens[index - offset])
        for offset in (1, -1, 2)
        if 0 <= index - offset < len(line.tokens)
        and line.first[line.tokens[index - offset]] == index - offset
    ]
    return [Place(index), Place(index - len(line.tokens)), *anchored]


def _copies_at(scene: Scene, back: int, index: int, aligned: bool) -> list[Copy]:
    return [_one(Copy, back, place, place, "") for place in _places(scene.lines[back], index, aligned)]


def _occurrences(piece: Line, scene: Scene, spell: Callable[[str], str] = str) -> Iterator[tuple[int, int]]:
    """The line and first index of each run of tokens that can be spelt as the piece, newest line first."""
    for back, line in enumerate(scene.lines):
        for first in range(len(line.tokens) - len(piece.tokens) + 1):
            if spell(line.between(first, first + len(piece.tokens) - 1) or "") == piece.text:
                yield back, first


def _copies(piece: Line, scene: Scene, aligned: bool) -> Iterator[Copy]:
    for spelling, spell in {"": str, **_SPELLINGS}.items():
        found = list(islice(_occurrences(piece, scene, spell), MAX_OCCURRENCES * len(scene.lines)))
        for back, first in found:
            line, last = scene.lines[back], first + len(piece.tokens) - 1
            for start, end in product(_places(line, first, aligned), _places(line, last, aligned)):
                yield _one(Copy, back, start, end, spelling)
        if found and not spelling:
            return


def _look_ups(piece: Line, scene: Scene, aligned: bool) -> Iterator[LookUp]:
    screen = scene.lines[0]
    indices = [index for index, token in enumerate(screen.tokens) if token == piece.text]
    for index, distance in product(indices[:MAX_OCCURRENCES], KEY_DISTANCES):
        if index >= distance and screen.tokens[index - distance][-1].isalnum():
            for back, at in _occurrences(Line(screen.tokens[index - distance]), scene):
                yield from (_one(LookUp, key, distance) for key in _copies_at(scene, back, at, aligned))


def _calculations(result: int, scene: Scene, aligned: bool) -> Iterator[Source]:
    read: list[tuple[Sequence[Source], int]] = [
        (_copies_at(scene, aspect.back, aspect.index, aligned)[:2], number)
        for aspect, number in scene.numbers[-MAX_OPERANDS:]
    ]
    constants = [([_one(Constant, str(number))], number) for number in CONSTANTS]
    for name, operation in _OPERATIONS.items():
        for (lefts, a), (rights, b) in product(read, [*read, *constants]):
            if (b or name not in ("//", "mod")) and operation(a, b) == result:
                yield from (_one(Calculation, left, name, right) for left in lefts for right in rights)
    yield from (_one(Total, name) for name in _TOTALS)
