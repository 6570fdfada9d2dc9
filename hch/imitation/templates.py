"""Templates: how to build an action from a scene, generalised from one example and tested on the others.

Each piece keeps every source that the examples have not ruled out. While those disagree on a scene, the
template gives several actions there, and so knows that it does not know.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import islice, product
from operator import and_, or_

from hch.imitation.scenes import Facts, Line, Scene, Source, line_of
from hch.imitation.sources import Constant, sources_of

MAX_ACTIONS = 8
MAX_PIECES = 64


@dataclass(frozen=True, eq=False)
class Example:
    """A lesson as one view shows it. A later lesson has a higher `order`."""

    lesson_id: str
    order: int
    turns: int
    scene: Scene
    facts: Facts
    action: Line


@dataclass(frozen=True)
class Piece:
    """Part of an action, after some white space. A set of its sources is a number, with a bit for each."""

    gap: str
    sources: tuple[Source, ...]
    _fits: dict[tuple[Example, int], dict[int, int]] = field(default_factory=dict, compare=False)

    def fits(self, example: Example, start: int) -> dict[int, int]:
        """Where this piece can end in the example's action if it begins at `start`, and by which sources."""
        if (example, start) not in self._fits:
            ends = self._fits[example, start] = {}
            for index, source in enumerate(self.sources):
                text = example.scene.read(source)
                if text is not None and example.action.text.startswith(self.gap + text, start):
                    end = start + len(self.gap) + len(text)
                    ends[end] = ends.get(end, 0) | 1 << index
        return self._fits[example, start]

    def only(self, kept: int) -> "Piece":
        return Piece(self.gap, tuple(each for index, each in enumerate(self.sources) if kept >> index & 1))

    def texts(self, scene: Scene) -> list[str]:
        """What the sources give, copies before the constant."""
        constants_last = sorted(self.sources, key=lambda source: isinstance(source, Constant))
        read = (scene.read(source) for source in constants_last)
        return [self.gap + text for text in dict.fromkeys(read) if text is not None]

    def __str__(self) -> str:
        source = self.sources[0]
        return self.gap + (source.text if isinstance(source, Constant) else f"‹{source}›")


@dataclass(frozen=True)
class Template:
    pieces: tuple[Piece, ...]
    examples: tuple[Example, ...]

    def actions(self, scene: Scene) -> list[str]:
        choices = product(*(piece.texts(scene) for piece in self.pieces))
        return ["".join(texts) for texts in islice(choices, MAX_ACTIONS)]

    def __str__(self) -> str:
        return "".join(map(str, self.pieces))


def cut(example: Example, *, aligned: bool, runs: bool) -> list[Piece]:
    """The example's action in pieces: a token each, or with `runs` each the longest that the scene holds."""
    action, pieces, done = example.action, [], 0
    spans = list(_runs(example)) if runs else [(index, index) for index in range(len(action.tokens))]
    for first, last in spans if len(spans) <= MAX_PIECES else [(0, len(action.tokens) - 1)]:
        text = line_of(action.between(first, last) or "")
        sources = sources_of(text, example.scene, aligned=aligned)
        pieces.append(Piece(action.text[done : action.starts[first]], tuple(sources)))
        done = action.ends[last]
    if done < len(action.text) or not pieces:
        pieces.append(Piece(action.text[done:], (Constant(""),)))
    return pieces


def generalise(pieces: Sequence[Piece], examples: Sequence[Example]) -> Template:
    """Piece by piece, keep the sources that go on to explain the most examples."""
    reached = dict.fromkeys(examples, 0)
    agreeing: list[dict[Example, int]] = []
    for number, piece in enumerate(pieces, 1):
        fits = [
            (example, end, sources)
            for example, done in reached.items()
            for end, sources in piece.fits(example, done).items()
            if (end == len(example.action.text) if number == len(pieces) else end in example.action.ends)
        ]
        best = _commonest(Counter(sources for _, _, sources in fits))
        reached = {example: end for example, end, sources in fits if sources & best}
        agreeing.append({example: sources for example, _, sources in fits if sources & best})
    kept = (reduce(and_, (each[example] for example in reached), -1) for each in agreeing)
    return Template(tuple(map(Piece.only, pieces, kept)), tuple(reached))


def _commonest(tally: Counter[int]) -> int:
    """The bit that is set most often, and of several such the lowest."""
    parts = [(reduce(or_, tally, 0), 0)]
    for bits, count in tally.items():
        split = (
            (part & side, total + more) for part, total in parts for side, more in ((bits, count), (~bits, 0))
        )
        parts = [(part, total) for part, total in split if part]
    return -max(((total, -(part & -part)) for part, total in parts), default=(0, 0))[1]


def _runs(example: Example) -> Iterator[tuple[int, int]]:
    """The first and last token of each run. Letter case is ignored, since a copy may change it."""
    lines = [" ".join(("", *line.tokens, "")).lower() for line in example.scene.lines]
    tokens, first = example.action.tokens, 0
    while first < len(tokens):
        last = first
        while last + 1 < len(tokens):
            longer = " ".join(("", *tokens[first : last + 2], "")).lower()
            if not any(longer in line for line in lines):
                break
            last += 1
        yield first, last
        first = last + 1
