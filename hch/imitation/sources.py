"""Finds the ways to get a value of an action from its situation: a constant, a copy, a look-up or a
calculation."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from hch.imitation import formulas
from hch.imitation.bits import commonest, members
from hch.imitation.lines import AGENT, NUMBER, POINTER, RUN, WORD
from hch.imitation.situations import Position, Situation

MAX_VALUES = 12
"""Only this many values of each kind, from each end of a line, can be copied."""

_WHOLE = re.compile(r"-?[0-9]{1,60}")
_GAP = re.compile(r"\s*,\s*|\s+")
_SPELLINGS: dict[str, Callable[[str], str]] = {
    "in capitals": str.upper,
    "in lower case": str.lower,
    "in title case": str.title,
    "spelt backwards": lambda text: text[::-1],
}
_PARTS: dict[str, Callable[[Any], Any]] = {
    "its first": lambda items: items[:1],
    "its last": lambda items: items[-1:],
    "without its first": lambda items: items[1:],
    "without its last": lambda items: items[:-1],
    "without its ends": lambda items: items[1:-1],
    "its first half": lambda items: items[: len(items) // 2],
    "its second half": lambda items: items[len(items) // 2 :],
    "up to its middle": lambda items: items[: (len(items) + 1) // 2],
    "after its middle": lambda items: items[(len(items) + 1) // 2 :],
    "reversed": lambda items: items[::-1],
    "sorted": lambda items: sorted(items, key=lambda each: (not each.isdecimal() or len(each), each)),
    "its length": lambda items: [str(len(items))],
    "the sum of its digits": lambda items: [
        str(sum(int(each) for each in items if each.isdecimal() and len(each) == 1))
    ],
}
_TOTALS: dict[tuple[str, str], Callable[[list[str]], object]] = {
    ("sum", NUMBER): lambda texts: sum(map(int, texts)),
    ("greatest", NUMBER): lambda texts: max(texts, key=int),
    ("least", NUMBER): lambda texts: min(texts, key=int),
    ("earliest", WORD): lambda texts: min(texts, key=str.casefold),
    ("latest", WORD): lambda texts: max(texts, key=str.casefold),
    ("longest", WORD): lambda texts: max(texts, key=len),
    ("shortest", WORD): lambda texts: min(texts, key=len),
    **{("count", kind): len for kind in (NUMBER, WORD, POINTER)},
}


class Constant(NamedTuple):
    """A source that gives the same text in every situation."""

    text: str

    def read(self, _: Situation) -> str:
        return self.text

    def __str__(self) -> str:
        return self.text


class Copy(NamedTuple):
    """A source that copies the value at a position. `change` may respell it, or take a part of it."""

    position: Position
    change: str = ""

    def read(self, situation: Situation) -> str | None:
        text = situation.value(self.position)
        return _changed(text, self.change, self.position.kind) if text and self.change else text

    def __str__(self) -> str:
        return f"{self.position}, {self.change}" if self.change else str(self.position)


class Joined(NamedTuple):
    """A source that joins two copies, with `gap` between them."""

    first: Copy
    gap: str
    second: Copy

    def read(self, situation: Situation) -> str | None:
        first, second = self.first.read(situation), self.second.read(situation)
        return first and second and first + self.gap + second

    def __str__(self) -> str:
        return f"{self.first}, then {self.second}"


class LookUp(NamedTuple):
    """A source that finds a key among the screen's values, and gives the value `distance` further on.

    If `distance` is None, the key is a number n, and the result is the screen's nth value.
    """

    key: Position
    distance: int | None

    def read(self, situation: Situation) -> str | None:
        key = situation.value(self.key)
        values = [
            each.text
            for position, line in situation.screens.items()
            if not position.back
            for each in line.values
        ]
        own = [each.text for each in situation.lines[Position(0, 0)].literals if self.key[:2] == (0, 0)]
        matches = [index for index, text in enumerate(values) if text == key]
        if key in own:
            del matches[0 if self.key.nth >= 0 else -1]
        index = int(key or 0) - 1 if self.distance is None else -1
        if self.distance and matches:
            index = matches[0] + self.distance
        return values[index] if 0 <= index < len(values) else None

    def __str__(self) -> str:
        if self.distance is None:
            return f"the value whose position is {self.key}"
        return f"the value {self.distance:+} from the screen's match for {self.key}"


class Total(NamedTuple):
    """A source that sums, counts or picks among the values of one kind.

    It covers the current screen or, with `all_screens`, every screen after the question.
    """

    name: str
    kind: str
    all_screens: bool

    def read(self, situation: Situation) -> str | None:
        oldest = next(iter(situation.screens)).back - 1 if self.all_screens else 0
        texts = [text for position, text in situation.values(self.kind) if position.back <= oldest]
        return str(_TOTALS[self.name, self.kind](texts)) if texts else None

    def __str__(self) -> str:
        where = "since the question" if self.all_screens else "on the screen"
        return f"the {self.name} of the {self.kind}s {where}"


Source = Constant | Copy | Joined | LookUp | Total
_PLAINEST_FIRST = (Copy, Constant, Total, LookUp, Joined)


@dataclass(frozen=True)
class Ways:
    """A set of ways to get a value: some sources, and a bit set of arithmetic formulas."""

    sources: frozenset[Source] = frozenset()
    formulas: int = 0

    def __and__(self, other: "Ways") -> "Ways":
        return Ways(self.sources & other.sources, self.formulas & other.formulas)

    def __or__(self, other: "Ways") -> "Ways":
        return Ways(self.sources | other.sources, self.formulas | other.formulas)

    def __bool__(self) -> bool:
        return bool(self.sources or self.formulas)

    @cached_property
    def ranked(self) -> list[Source]:
        return sorted(self.sources, key=_plainness)

    @cached_property
    def is_copy(self) -> bool:
        return any(isinstance(each, Copy) for each in self.sources)

    @cached_property
    def plain(self) -> "Ways":
        """These ways without the longer formulas, which often fit by chance."""
        return Ways(self.sources, self.formulas & formulas.ONE_STEP)

    @property
    def weight(self) -> float:
        """How much an example counts for when these ways explain it. Formulas count less, as some fit by
        chance."""
        return 1 if self.sources else 0.8 if self.plain else 0.45

    def best(self, others: Sequence["Ways"]) -> "Ways":
        """Choose the one of these ways that also explains the most of `others`."""
        counts = Counter(source for other in others for source in self.sources & other.sources)
        source = max(self.ranked, key=counts.__getitem__)
        best, score = Ways(frozenset([source])), float(counts[source])
        for among in Ways(formulas=self.plain.formulas), Ways(formulas=self.formulas & ~formulas.ONE_STEP):
            if among and score < among.weight * len(others):
                top = commonest((other.formulas for other in others), among.formulas)
                top &= -top
                if (theirs := among.weight * sum(bool(other.formulas & top) for other in others)) > score:
                    best, score = Ways(formulas=top), theirs
        return best


class Supply:
    """Knows every value that can be made from one situation, and the ways to make each."""

    def __init__(self, situation: Situation) -> None:
        self.situation = situation
        self._ways: dict[str, Ways] = {}

    def ways(self, text: str) -> Ways:
        """Return every way to get this text from the situation."""
        if text not in self._ways:
            worked = formulas.giving(int(text), self._operands) if _WHOLE.fullmatch(text) else 0
            self._ways[text] = Ways(frozenset([Constant(text), *self.sources(text)]), worked)
        return self._ways[text]

    def sources(self, text: str) -> list[Source]:
        return [*self._texts.get(text, ()), *self._joins(text)]

    def read(self, ways: Ways) -> list[str]:
        """Return the values that some ways give in this situation, the simplest way's first.

        The formulas may give many values, of which at most two are included: enough to show that they
        disagree.
        """
        texts = [text for source in ways.ranked if (text := source.read(self.situation))]
        left = ways.formulas
        for _ in range(2 if left else 0):
            if texts and _WHOLE.fullmatch(texts[0]):
                left &= ~formulas.giving(int(texts[0]), self._operands)
            results = (formulas.work_out(each, self._operands) for each in members(left))
            if (result := next((each for each in results if each is not None), None)) is not None:
                texts.append(str(result))
        return list(dict.fromkeys(texts))

    def name(self, ways: Ways) -> str:
        """Describe the simplest of the ways, for an explanation."""
        match ways.ranked:
            case []:
                return f"‹{formulas.written(next(members(ways.formulas)), self._numbers)}›"
            case [Constant(text), *_]:
                return text
            case [Copy(position, ""), *_] if (
                text := self.situation.value(position) or ""
            ) and position.kind != RUN:
                texts = [each.text for each in self.situation.lines[position.line].tokens]
                if texts.count(text) == 1:
                    return f"‹token {texts.index(text) + 1} of {position.line}›"
        return f"‹{ways.ranked[0]}›"

    @cached_property
    def _numbers(self) -> list[Position | None]:
        """The positions that formulas read: the screens' first four and last three numbers, and the last
        action's first."""
        positions: list[Position | None] = [position for position, _ in self.situation.values(NUMBER)]
        return [*(positions + [None] * 4)[:4], *([None] * 3 + positions)[-3:], Position(1, 0, NUMBER, 0)]

    @cached_property
    def _operands(self) -> formulas.Operands:
        texts = (position and self.situation.value(position) for position in self._numbers)
        return tuple(int(text) if text else None for text in texts)

    @cached_property
    def _texts(self) -> dict[str, list[Source]]:
        found: dict[str, list[Source]] = {}
        for source in self._candidates():
            if text := source.read(self.situation):
                found.setdefault(text, []).append(source)
        return found

    def _candidates(self) -> Iterator[Source]:
        """Yield every copy, look-up and total that this situation allows."""
        for line_position, line in self.situation.lines.items():
            for kind, values in line.by_kind.items():
                count = min(len(values), MAX_VALUES)
                for nth in range(-count, count):
                    yield from _sources_at(Position(line_position.back, line_position.row, kind, nth))
        yield from (Total(*total, all_screens) for total in _TOTALS for all_screens in (False, True))

    def _joins(self, text: str) -> Iterator[Joined]:
        for head, firsts in self._texts.items():
            for gap in ("", " ", ", ") if text.startswith(head) else ():
                seconds = self._texts.get(text[len(head + gap) :], []) if text.startswith(head + gap) else []
                yield from (Joined(a, gap, b) for a in _joinable(firsts) for b in _joinable(seconds))


def _joinable(sources: Sequence[Source]) -> list[Copy]:
    plain = ("", "its first", "its last", "without its first", "without its last")
    return [
        each for each in sources if isinstance(each, Copy) and each.change in plain and each.position.nth >= 0
    ]


def _changed(text: str, change: str, kind: str) -> str:
    if change in _SPELLINGS:
        return _SPELLINGS[change](text)
    if kind != RUN:
        return "".join(_PARTS[change](text))
    return (_GAP.search(text) or [" "])[0].join(_PARTS[change](_GAP.split(text)))


def _plainness(source: Source) -> tuple[object, ...]:
    if isinstance(source, Copy):
        return bool(source.change) * 2, source.position.kind == RUN, source.position.nth < 0, str(source)
    return _PLAINEST_FIRST.index(type(source)), False, False, str(source)


@lru_cache(maxsize=4096)  # Every example keeps its sources, and this lets them share the objects.
def _sources_at(position: Position) -> tuple[Source, ...]:
    """List the copies and look-ups that start from one value of a situation."""
    kind = position.kind
    if kind in (POINTER, AGENT) or position.back % 2 or not -1 <= position.nth < 4:
        return (Copy(position),)
    return (
        Copy(position),
        *(Copy(position, each) for each in (*_PARTS, *(_SPELLINGS if kind != NUMBER else ()))),
        *(LookUp(position, each) for each in (1, 2, -1) if kind != RUN),
        *[LookUp(position, None)] * (kind == NUMBER),
    )
