"""A rule is a template, a condition, and the examples for and against it that meet the condition."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property, reduce
from itertools import islice, product
from operator import and_

from hch.imitation.bits import members
from hch.imitation.conditions import Condition, gain, unexplained
from hch.imitation.examples import Example, Group
from hch.imitation.lines import WORD, Line
from hch.imitation.situations import COUNT, SENDER, VALUE, WORDING, Aspect, Fact, Place, Situation
from hch.imitation.sources import Supply, Ways
from hch.imitation.templates import Phrasing, Template
from hch.imitation.vocabulary import OPEN_AFTER

SURE_AFTER = 8
EXCEPTION_COST = 12
RECOVERY = 3
MAX_BY_CHANCE = 24
MAX_ACTIONS = 8
MAX_SHOWN = 3


class Rule:
    """`pool` are the examples that meet the condition, and `right` those of them that did as it does."""

    def __init__(self, group: Group, template: Template, condition: Condition, pool: int, right: int) -> None:
        self.group, self.template, self.condition, self.pool = group, template, condition, pool
        self.right, self.wrong = right, pool & ~right
        self._met: dict[Aspect, dict[Fact, int]] = {}

    @cached_property
    def examples(self) -> list[Example]:
        return [self.group.examples[each] for each in members(self.right)]

    @cached_property
    def lessons(self) -> tuple[str, ...]:
        return tuple(each.lesson_id for each in self.examples)

    @cached_property
    def evidence(self) -> int:
        """The examples for it, less the cost of those against. Any from before its time cost little."""
        before = (self.wrong & (self.right & -self.right) - 1).bit_count()
        exceptions = self.wrong.bit_count() - before
        run = (self.right >> self.wrong.bit_length()).bit_count()
        overall = self.right.bit_count() - EXCEPTION_COST * exceptions if run >= RECOVERY else 0
        return max(0, max(overall, run - RECOVERY * exceptions) - before - self._by_chance)

    @property
    def _by_chance(self) -> int:
        """A condition that leaves the template's other examples a muddle may have parted these by luck."""
        muddle = (
            self.group.once(unexplained, self.template.pool, self.template.explains) if self.condition else 0
        )
        return min(MAX_BY_CHANCE, 3 * max(0, muddle - self.wrong.bit_count()))

    def met(self, aspect: Aspect) -> dict[Fact, int]:
        """The facts that its examples have had, in order, and which examples had each."""
        if aspect not in self._met:
            having = self.group.having.get(aspect, {})
            self._met[aspect] = {
                fact: bits & self.right for fact, bits in having.items() if bits & self.right
            }
        return self._met[aspect]

    def is_in_a_list(self, place: Place) -> bool:
        return place.nth > 0 and len(self.met(Aspect(COUNT, (place.line,)))) >= OPEN_AFTER - 1

    @cached_property
    def closed(self) -> list[Aspect]:
        """The aspects of the screens that are one of a few things: wordings, and places with few words."""
        return [
            aspect
            for aspect in self.group.having
            if (place := aspect.places[0]).back % 2 == 0
            if aspect.name in (WORDING, SENDER)
            or (
                (aspect.name, place.kind) == (VALUE, WORD)
                and 0 < len(self.met(aspect)) < OPEN_AFTER
                and not self.is_in_a_list(place)
            )
        ]

    @cached_property
    def ways(self) -> list[list[Ways]]:
        """For each value of each line, every way to get it that no example has ruled out."""
        return [
            [reduce(and_, map(Supply.ways, (each.supply for each in self.examples), texts)) for texts in line]
            for line in self._texts
        ]

    @cached_property
    def _texts(self) -> list[list[Sequence[str]]]:
        rows = range(len(self.template.sizes))
        return [
            list(zip(*(self.template.texts(each, row) for each in members(self.right)), strict=True))
            for row in rows
        ]

    @cached_property
    def brings_news(self) -> bool:
        """Whether its reply tells the asker a value or picks one out, or only repeats the question's."""
        asked = [{each.text for each in example.situation.question.values} for example in self.examples]
        words = set.intersection(*asked)
        said = [{each.text for each in example.action[0].values} - words for example in self.examples]
        return any(theirs and theirs != ours - words for ours, theirs in zip(asked, said, strict=True))

    @cached_property
    def is_fixed(self) -> bool:
        """Whether it gives an answer that says yes or no, or whose words and numbers have never varied."""
        lines = [line for each in self.examples for line in each.action]
        if not lines[0].answers:
            return False
        if any(each.says_yes_or_no and each.wording not in self.group.wrappers for each in lines):
            return True
        if self.examples[0].situation.question.wants_yes_or_no and not self.brings_news:
            return True
        return all(
            len(set(texts)) == 1 or (texts[0].startswith("#") and ways.is_copy)
            for line in zip(self._texts, self.ways, strict=True)
            for texts, ways in zip(*line, strict=True)
        )

    @cached_property
    def phrasings(self) -> list[dict[Phrasing, int]]:
        return [
            {key: bits & self.right for key, bits in each.items() if bits & self.right}
            for each in self.template.phrasings
        ]

    def suitable(self, situation: Situation) -> list[Phrasing | None]:
        """For each line, the phrasing that has best gone with such facts, or else the shortest.

        Always choosing alike spares the readers from learning every wording.
        """
        chosen: list[Phrasing | None] = []
        for phrasings, hints in zip(self.phrasings, self._hints, strict=True):
            misses = {
                each: 0 for each, bits in phrasings.items() if bits.bit_count() > 1 or len(phrasings) == 1
            }
            for aspect, fact, binding, used in hints:
                if situation.facts.get(aspect) == fact:
                    misses = {
                        each: count + (each not in used)
                        for each, count in misses.items()
                        if each in used or not binding
                    }
            in_two_orders = len({wording for wording, _ in misses}) < len(misses)
            chosen.append(
                None
                if in_two_orders
                else min(misses, key=lambda each: (misses[each], len(each[0]), each), default=None)
            )
        return chosen

    @cached_property
    def _hints(self) -> list[list[tuple[Aspect, Fact, bool, set[Phrasing]]]]:
        return [list(self._hints_for(each)) if len(each) > 1 else [] for each in self.phrasings]

    def _hints_for(
        self, phrasings: dict[Phrasing, int]
    ) -> Iterator[tuple[Aspect, Fact, bool, set[Phrasing]]]:
        """Facts that the choice of words may hang on, whether it seems to, and what has been said on each."""
        sorts, closed = list(phrasings.values()), set(self.closed)
        for aspect in self.group.having:
            for fact, bits in self.met(aspect).items() if aspect in closed or aspect.name != VALUE else ():
                used = {each for each, theirs in phrasings.items() if theirs & bits}
                if len(used) < len(phrasings):
                    binding = aspect.name == SENDER or gain(bits, sorts) > (0 if aspect in closed else 2)
                    if binding or aspect in closed:
                        yield aspect, fact, binding, used

    def actions(self, supply: Supply) -> list[str]:
        """One for each reading that the examples leave open."""
        choices = [
            [text.zfill(0 if ways.sources else _padding(texts)) for text in supply.read(ways)]
            for line in zip(self._texts, self.ways, strict=True)
            for texts, ways in zip(*line, strict=True)
        ]
        phrasings = self.suitable(supply.situation)
        return [self._written(phrasings, iter(texts)) for texts in islice(product(*choices), MAX_ACTIONS)]

    def _written(self, phrasings: Sequence[Phrasing | None], texts: Iterator[str]) -> str:
        lines = []
        for phrasing, models in zip(phrasings, self._models, strict=True):
            phrasing = phrasing or next(iter(models))
            values = list(islice(texts, len(phrasing[1])))
            lines.append(
                models[phrasing].filled(self.template.by_runs, [values[index] for index in phrasing[1]])
            )
        return "\n".join(lines)

    @cached_property
    def _models(self) -> list[dict[Phrasing, Line]]:
        """For each phrasing of each line, the commonest first, an example's line in its usual spelling."""
        return [
            {
                key: self._model(row, bits)
                for key, bits in sorted(each.items(), key=lambda pair: -pair[1].bit_count())
            }
            for row, each in enumerate(self.phrasings)
        ]

    def _model(self, row: int, examples: int) -> Line:
        lines = [self.group.examples[each].action[row] for each in members(examples)]
        spellings = [each.filled(self.template.by_runs, [""] * len(each.values)) for each in lines]
        return lines[spellings.index(Counter(spellings).most_common(1)[0][0])]

    def explain(self, supply: Supply) -> str:
        names = (supply.name(ways) for line in self.ways for ways in line)
        return "\n".join(
            [
                *(
                    f"When {place} is: {self._pattern(place, line)}"
                    for place, line in supply.situation.screens.items()
                ),
                *(f"and {test.claim(holds)}" for test, holds in self.condition),
                f"the action is: {self._written(self.suitable(supply.situation), names)}",
                f"Examples for: {len(self.examples)}. Against: {self.wrong.bit_count()}. The newest for:",
                *(
                    f"{each.situation.lines[Place(0, 0)].text} → {each.action[0].text}"
                    for each in self.examples[-MAX_SHOWN:]
                ),
            ]
        )

    def _pattern(self, place: Place, line: Line) -> str:
        facts = [
            self.met(Aspect(VALUE, (place._replace(kind=kind, nth=nth),)))
            for kind, texts in line.by_kind.items()
            for nth in range(len(texts))
        ]
        always = {str(*each) for each in facts if len(each) == 1}
        return line.filled(
            False,
            [
                each.text if each.text.casefold() in always or each not in line.literals else "‹any›"
                for each in line.values
            ],
        )


def _padding(numbers: Sequence[str]) -> int:
    return max((len(each) for each in numbers if each.startswith("0")), default=0)
