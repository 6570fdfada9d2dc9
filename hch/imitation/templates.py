"""Templates: how to build an action from a scene, generalised from one example and tested on the others.

Each piece keeps every source that the examples have not ruled out. While those disagree on a scene, the
template gives several actions there, and so knows that it does not know.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product

from hch.imitation.scenes import Facts, Line, Scene, line_of
from hch.imitation.sources import Constant, Source, sources_of

MAX_ACTIONS = 8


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
    """Part of an action, after some white space."""

    gap: str
    sources: tuple[Source, ...]

    def texts(self, scene: Scene) -> list[str]:
        """What the sources give, copies before the constant."""
        constants_last = sorted(self.sources, key=lambda source: isinstance(source, Constant))
        read = (source.read(scene) for source in constants_last)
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
    for first, last in _runs(example) if runs else ((index, index) for index in range(len(action.tokens))):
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
    kept = []
    for number, piece in enumerate(pieces, 1):
        outcomes = [_advance(reached, piece.gap, source, number == len(pieces)) for source in piece.sources]
        reached = max(outcomes, key=len)
        kept.append((piece, outcomes))
    return Template(tuple(_narrowed(piece, outcomes, reached) for piece, outcomes in kept), tuple(reached))


Reached = dict[Example, int]
"""How many characters of each example's action have been explained."""


def _advance(reached: Reached, gap: str, source: Source, to_the_end: bool) -> Reached:
    further = {}
    for example, done in reached.items():
        action, text = example.action, source.read(example.scene)
        if text is not None and action.text.startswith(gap + text, done):
            end = done + len(gap) + len(text)
            if end == len(action.text) if to_the_end else end in action.ends:
                further[example] = end
    return further


def _narrowed(piece: Piece, outcomes: list[Reached], explained: Reached) -> Piece:
    best = max(outcomes, key=len)
    sources = [
        source
        for source, outcome in zip(piece.sources, outcomes, strict=True)
        if all(outcome.get(example) == best[example] for example in explained)
    ]
    return Piece(piece.gap, tuple(sources))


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
