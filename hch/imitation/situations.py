"""A transcript as the imitator sees it: values in named places, and general facts about them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import combinations
from typing import NamedTuple

from hch.imitation.lines import NUMBER, POINTER, SENT, WORD, Line

MAX_PLACES = {NUMBER: 4, WORD: 8}
ENDS = 3
"""Only this many numbers, and words, from each end of a transcript are compared with one another."""


class Place(NamedTuple):
    """A line, or one of its values. Line 0 of turn 0 begins the screen, and odd turns back are actions."""

    back: int
    row: int
    kind: str = ""
    nth: int = 0

    @property
    def line(self) -> "Place":
        return Place(self.back, self.row)

    def __str__(self) -> str:
        turns = (self.back + 1) // 2
        name = f"the {'action' if self.back % 2 else 'screen'} {turns} back" if self.back else "the screen"
        name = f"line {self.row + 1} of {name}" if self.row else name
        if not self.kind:
            return name
        return f"{self.kind} {self.nth + 1 if self.nth >= 0 else f'{-self.nth} from the end'} of {name}"


class Aspect(NamedTuple):
    """Something that can be asked about one or more places."""

    name: str
    places: tuple[Place, ...]

    def __str__(self) -> str:
        return f"the {self.name} of {' and '.join(map(str, self.places))}"


Fact = str | int
WORDING, COUNT, VALUE = "wording", "count", "value"
SENDER, DENIAL, REPETITION = "sender", "denial", "repetition"
USUAL = (
    WORDING,
    COUNT,
    VALUE,
    "size",
    "parity",
    "order",
    "carry",
    "adjacency",
    "kinds",
    "first kind",
    "first letters",
    REPETITION,
    SENDER,
)
"""A rule is not trusted where one of these aspects is as none of its examples had it."""

COINCIDENCES = ("divisibility", "matching ends")
"""Nor where one of these, which held for all of its examples, does not."""


class Situation:
    """Some turns of a transcript, given oldest first, each as its lines."""

    def __init__(self, turns: Sequence[Sequence[Line]]) -> None:
        self.lines = {
            Place(len(turns) - 1 - number, row): line
            for number, lines in enumerate(turns)
            for row, line in enumerate(lines)
        }
        self.screens = {place: line for place, line in self.lines.items() if place.back % 2 == 0}

    @property
    def question(self) -> Line:
        return next(iter(self.screens.values()))

    def value(self, place: Place) -> str | None:
        line = self.lines.get(place.line)
        values = line.by_kind.get(place.kind, ()) if line else ()
        return values[place.nth] if -len(values) <= place.nth < len(values) else None

    def values(self, kind: str) -> list[tuple[Place, str]]:
        """Those on the screens, oldest first."""
        return [
            (Place(place.back, place.row, kind, nth), text)
            for place, line in self.screens.items()
            for nth, text in enumerate(line.by_kind.get(kind, ()))
        ]

    @cached_property
    def since_asking(self) -> list[Place]:
        """The screens' lines since the agent last asked anybody."""
        asked = min(
            (place.back for place, line in self.lines.items() if place.back % 2 and line.asks), default=None
        )
        return [place for place in self.screens if asked is None or place.back < asked]

    @cached_property
    def given(self) -> set[str]:
        """The values that came with the question or from a view, and not from a helper."""
        first = next(iter(self.screens)).back
        lines = (line for place, line in self.screens.items() if place.back == first or line.verb != SENT)
        return {each.text.casefold() for line in lines for each in line.values}

    @cached_property
    def facts(self) -> dict[Aspect, Fact]:
        facts: dict[Aspect, Fact] = {}
        for place, line in self.lines.items():
            facts |= _of_line(place, line)
        for kind in (NUMBER, WORD):
            values = self.values(kind)
            counts = Counter(text.casefold() for _, text in values)
            ends = dict(values[:ENDS] + values[-ENDS:])
            if len(values) > len(ends):
                facts |= {
                    Aspect(REPETITION, (place,)): _yes(counts[ends[place].casefold()] > 1) for place in ends
                }
            facts.update(_among_numbers(ends) if kind == NUMBER else _among_words(ends))
        return facts


@lru_cache(maxsize=4096)
def _of_line(place: Place, line: Line) -> dict[Aspect, Fact]:
    facts: dict[Aspect, Fact] = {Aspect(WORDING, (place,)): line.wording}
    if place.back % 2:
        return facts | {Aspect("pointers", (place,)): " ".join(line.by_kind.get(POINTER, ()))}
    facts[Aspect(SENDER, (place,))] = "an agent" if line.verb == SENT else "nobody"
    facts[Aspect(DENIAL, (place,))] = _yes(line.denies)
    facts[Aspect(COUNT, (place,))] = len(line.literals)
    facts[Aspect("kinds", (place,))] = " and ".join(kind for kind in MAX_PLACES if kind in line.by_kind)
    for name, each in zip(("first kind", "last kind"), line.literals[:1] + line.literals[-1:], strict=False):
        facts[Aspect(name, (place,))] = each.kind
    for kind, most in MAX_PLACES.items():
        for nth, text in enumerate(line.by_kind.get(kind, ())[:most]):
            at = (Place(place.back, place.row, kind, nth),)
            facts[Aspect("matching ends", at)] = _yes(text[0].casefold() == text[-1].casefold())
            if kind == WORD:
                facts |= {
                    Aspect(VALUE, at): text.casefold(),
                    Aspect("size", at): ("one letter", "two letters", "longer")[min(len(text), 3) - 1],
                }
            else:
                facts |= {Aspect(VALUE, at): int(text), Aspect("size", at): size(int(text))}
                facts[Aspect("parity", at)] = "odd" if int(text) % 2 else "even"
    return facts


def size(number: int) -> str:
    """Base cases live among the small numbers."""
    return (
        "negative" if number < 0 else str(number) if number < 2 else "one digit" if number < 10 else "longer"
    )


def _among_numbers(texts: Mapping[Place, str]) -> Iterator[tuple[Aspect, Fact]]:
    numbers = {place: int(text) for place, text in texts.items()}
    for places in combinations(numbers, 2):
        a, b = numbers[places[0]], numbers[places[1]]
        yield Aspect("order", places), _order(a, b)
        yield Aspect("divisibility", places), _yes(a and b and (a % b == 0 or b % a == 0))
        if places[0].line == places[1].line:
            yield Aspect("adjacency", places), _yes(abs(a - b) == 1)
            yield (
                Aspect("square of the less, against the greater,", places),
                _order(min(a, b) ** 2, max(a, b)),
            )
        if 0 <= min(a, b) <= max(a, b) < 10:
            yield Aspect("carry", places), _yes(a + b > 9)
        for third, c in numbers.items() if len(numbers) <= 4 else ():
            if third not in places:
                yield Aspect("sum, against the last,", (*places, third)), _order(a + b, c)


def _among_words(texts: Mapping[Place, str]) -> Iterator[tuple[Aspect, Fact]]:
    for places in combinations(texts, 2):
        a, b = (texts[place].casefold() for place in places)
        yield Aspect("order", places), _order(a, b)
        yield Aspect("lengths", places), _order(len(a), len(b))
        yield Aspect("first letters", places), "equal" if a[0] == b[0] else "different"


def _order(a: int | str, b: int | str) -> str:
    return "equal" if a == b else "rising" if [a] < [b] else "falling"


def _yes(holds: object) -> str:
    return "yes" if holds else "no"
