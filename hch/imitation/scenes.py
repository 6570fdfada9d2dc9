"""How a learner sees a transcript: as lines of tokens, and as general facts about those tokens.

Lines are counted back from the newest, so line 0 is the screen, and odd lines are the agent's own actions.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import combinations
from typing import Any, NamedTuple, Protocol

MAX_ORDERED_NUMBERS = 6

_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"  # Written without spaces, so each is a token.
_NUMBER = re.compile(r"-?[0-9]{1,18}")
_TOKEN = re.compile(rf"[#@][0-9]+|(?<!\w)-[0-9]+(?!\w)|[^\W{_IDEOGRAPHS}]+|\n|\S")


class Aspect(NamedTuple):
    """Something about a scene that has a value. `index` counts tokens from 0, or back from -1."""

    name: str
    back: int = 0
    index: Any = None

    def __str__(self) -> str:
        if self.name == "token":
            return f"{token_name(self.index)} of {line_name(self.back)}"
        if self.name == "length":
            return f"the length of {line_name(self.back)}"
        if self.name == "has":
            return f"whether {line_name(self.back)} has {self.index!r}"
        if self.name == "order":
            return "the order of {} and {}".format(*self.index)
        return f"the {self.name} of {self._replace(name='token')}"


Fact = str | int


@lru_cache(maxsize=2**16)
def _code(pair: tuple[Aspect, Fact]) -> str:
    return repr(pair)


class Facts(dict[Aspect, Fact]):
    """Not changed once made."""

    @cached_property
    def pairs(self) -> frozenset[tuple[Aspect, Fact]]:
        return frozenset(self.items())

    @cached_property
    def codes(self) -> frozenset[str]:
        """Stand for the pairs where only a count is needed, and compare much faster."""
        return frozenset(map(_code, self.items()))


def line_name(back: int) -> str:
    turns = (back + 1) // 2
    return "the screen" if not back else f"the {'action' if back % 2 else 'screen'} {turns} back"


def token_name(index: int) -> str:
    return f"token {index + 1}" if index >= 0 else f"token {-index} from the end"


def kind_of(token: Fact) -> str:
    if isinstance(token, int):
        return "number"
    return token[0] if token[0] in "#@\n" else "word" if token[0].isalnum() else "mark"


class Line:
    """A screen or an action. `values` are its tokens, with numbers as numbers."""

    def __init__(self, text: str) -> None:
        found = list(_TOKEN.finditer(text))
        self.text = text
        self.tokens = [each[0] for each in found]
        self.starts = [each.start() for each in found]
        self.ends = [each.end() for each in found]
        self.values: list[Fact] = [int(each) if _NUMBER.fullmatch(each) else each for each in self.tokens]
        self.first = {token: index for index, token in reversed(list(enumerate(self.tokens)))}
        self.shape = "".join(token[0] if token[0] in "#@\n" else "." for token in self.tokens)

    def between(self, first: int, last: int) -> str | None:
        """The text from one token to another, both included, if there are such tokens."""
        return (
            self.text[self.starts[first] : self.ends[last]] if 0 <= first <= last < len(self.ends) else None
        )


line_of = lru_cache(maxsize=4096)(Line)


class Source(Protocol):
    """Where a piece of an action comes from."""

    def read(self, scene: "Scene", /) -> str | None:
        """The text of the piece, or None if the scene has no such thing."""

    def __hash__(self) -> int: ...


class Scene:
    """The last lines of a transcript, given oldest first."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.lines = [line_of(text) for text in reversed(texts)]
        self._read: dict[Source, str | None] = {}

    def read(self, source: Source) -> str | None:
        try:
            return self._read[source]
        except KeyError:
            return self._read.setdefault(source, source.read(self))

    @cached_property
    def numbers(self) -> list[tuple[Aspect, int]]:
        """The numbers on the screens, oldest first."""
        return [
            (Aspect("token", back, index), value)
            for back, line in reversed(list(enumerate(self.lines)))
            for index, value in enumerate(line.values)
            if isinstance(value, int) and back % 2 == 0
        ]

    @cached_property
    def aligned_facts(self) -> Facts:
        """Enough to tell apart scenes of one shape, whose tokens stand in the same places."""
        facts = Facts()
        for back, line in enumerate(self.lines):
            facts.update(_tokens(line, back))
        facts.update(self._repeats())
        facts.update(self._arithmetic())
        return facts

    @cached_property
    def facts(self) -> Facts:
        """Those, and the facts that hold up when a part of a line grows or shrinks."""
        facts = Facts(self.aligned_facts)
        for back, line in enumerate(self.lines):
            facts.update(_unaligned(line, back))
        return facts

    def _repeats(self) -> Iterator[tuple[Aspect, Fact]]:
        seen: set[str] = set()
        for back in reversed(range(0, len(self.lines), 2)):
            for index, token in enumerate(self.lines[back].tokens):
                yield Aspect("novelty", back, index), "repeated" if token in seen else "new"
                seen.add(token)

    def _arithmetic(self) -> Iterator[tuple[Aspect, Fact]]:
        numbers, half = self.numbers, MAX_ORDERED_NUMBERS // 2
        for aspect, number in numbers:
            yield aspect._replace(name="parity"), "odd" if number % 2 else "even" if number else "zero"
        for (one, a), (other, b) in combinations(numbers[:half] + numbers[half:][-half:], 2):
            yield Aspect("order", 0, (one, other)), "rising" if a < b else "falling" if a > b else "equal"


@lru_cache(maxsize=4096)
def _tokens(line: Line, back: int) -> dict[Aspect, Fact]:
    return {Aspect("token", back, index): value for index, value in enumerate(line.values)}


@lru_cache(maxsize=4096)
def _unaligned(line: Line, back: int) -> dict[Aspect, Fact]:
    return {
        Aspect("length", back): len(line.tokens),
        **{Aspect("token", back, index): value for index, value in enumerate(line.values, -len(line.values))},
        **{Aspect("has", back, token): "yes" for token in line.first},
    }
