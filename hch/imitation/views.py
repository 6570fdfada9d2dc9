"""Views: the ways of deciding which lessons bear on a transcript, from the strictest to the loosest."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from hch.imitation.rules import Rule, likeness
from hch.imitation.scenes import Facts, Scene, line_of
from hch.imitation.templates import Example, Piece, cut, generalise

MAX_LINES = 21
MAX_CHARACTERS = 2000
MAX_EXAMPLES = 200
MIN_LENGTHS = 3


@dataclass(frozen=True)
class View:
    """Shows the last `depth` lines, or else all. If `aligned`, only transcripts of one shape are compared."""

    depth: int | None = None
    aligned: bool = False

    def show(self, tail: Sequence[str], length: int) -> Sequence[str] | None:
        """The lines to learn from, of a transcript of this length. None if they are too many or too long."""
        depth = self.depth or length
        lines = tail[-depth:]
        return lines if len(lines) == depth and sum(map(len, lines)) <= MAX_CHARACTERS else None

    def key(self, lines: Sequence[str]) -> Hashable:
        return self, tuple(line_of(line).shape for line in lines) if self.aligned else len(lines)

    def facts(self, scene: Scene) -> Facts:
        return scene.aligned_facts if self.aligned else scene.facts

    def trusts(self, rule: Rule) -> bool:
        """Earlier lines may be ignored only once the rule has held at several points of a conversation."""
        return self.depth is None or len({example.turns for example in rule.right}) >= MIN_LENGTHS


VIEWS = (View(aligned=True), View(), View(1), View(3))


class Group:
    """The examples that have one key in one view, and the rules that they suggest."""

    def __init__(self, view: View) -> None:
        self.view = view
        self._examples: dict[str, Example] = {}
        self._pieces: dict[tuple[Example, bool], tuple[Piece, ...]] = {}
        self._shared: dict[Piece, Piece] = {}
        self._rules: dict[tuple[Piece, ...], Rule] = {}

    def add(self, example: Example) -> None:
        self._examples[example.lesson_id] = example
        self._rules.clear()

    def remove(self, lesson_id: str) -> None:
        example = self._examples.pop(lesson_id)
        self._pieces = {key: pieces for key, pieces in self._pieces.items() if key[0] is not example}
        self._shared = {piece: piece for pieces in self._pieces.values() for piece in pieces}
        self._rules.clear()

    def rules(self, facts: Facts, most: int) -> Iterator[Rule]:
        """Rules from the examples that are most like the facts, passing over those already explained."""
        newest = list(islice(reversed(self._examples.values()), MAX_EXAMPLES))
        explained: set[Example] = set()
        nearest = sorted(newest, key=lambda example: -likeness(facts, example))
        for seed in islice((each for each in nearest if each not in explained), most):
            for runs in (False,) if self.view.aligned else (False, True):
                rule = self._rule(seed, runs, newest[::-1])
                if runs or self.view.aligned:
                    explained.update(rule.right)
                yield rule

    def _rule(self, seed: Example, runs: bool, examples: list[Example]) -> Rule:
        key = seed, runs
        if key not in self._pieces:
            pieces = cut(seed, aligned=self.view.aligned, runs=runs)
            self._pieces[key] = tuple(self._shared.setdefault(piece, piece) for piece in pieces)
        if self._pieces[key] not in self._rules:
            template = generalise(self._pieces[key], examples)
            right = set(template.examples)
            others = [each for each in examples if each not in right]
            self._rules[self._pieces[key]] = Rule(template, template.examples, others)
        return self._rules[self._pieces[key]]
