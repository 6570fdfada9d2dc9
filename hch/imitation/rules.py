"""A rule is a template with the condition under which it can be trusted, and the evidence for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod

from hch.imitation.conditions import Bound, Condition, Test, best_test
from hch.imitation.scenes import Aspect, Facts, Scene, line_name
from hch.imitation.templates import Example, Template

SETTLED = 32
"""After this many agreeing examples in a row, a contrary one no longer casts doubt on scenes like its own."""

FEW_COMBINATIONS = 9
"""With no more ways than this to combine a screen's few words, each is asked about before it is trusted."""

MAX_EXAMPLES_SHOWN = 3


def likeness(facts: Facts, example: Example) -> int:
    return len(facts.codes & example.facts.codes)


@dataclass(frozen=True)
class Rule:
    """`right` are the examples that the template explains, and `others` the rest. All pass the `tests`."""

    template: Template
    right: Sequence[Example]
    others: Sequence[Example]
    tests: tuple[Test, ...] = ()

    @cached_property
    def condition(self) -> Condition:
        return Condition(self.right)

    @cached_property
    def wrong(self) -> list[Example]:
        """The examples that meet the condition, and had another action."""
        return [example for example in self.others if self.condition.admits(example.facts)]

    def around(self, facts: Facts) -> "Rule":
        """This rule, narrowed to the side that the facts are on for as long as that sheds wrong examples."""
        while self.covers(facts) and self.wrong and (test := best_test(facts, self.right, self.wrong)):
            right, wrong = (
                [each for each in examples if test.holds(each.facts.get(test.aspect))]
                for examples in (self.right, self.wrong)
            )
            self = Rule(self.template, right, wrong, (*self.tests, test))
        return self

    def covers(self, facts: Facts) -> bool:
        bounds = (test for test in self.tests if isinstance(test, Bound))
        return bool(self.right) and self.condition.admits(facts) and all(map(self._has_met, bounds))

    def evidence(self, facts: Facts) -> int:
        """The agreeing examples since the last contrary one, less one for each contrary one."""
        if not self.covers(facts) or self._is_new_combination(facts):
            return 0
        if not self.wrong:
            return len(self.right)
        run = sum(example.order > self.wrong[-1].order for example in self.right)
        if run <= len(self.wrong) or (run < SETTLED and self._looks_wrong(facts)):
            return 0
        if self._has_only_failed(facts):
            return 0
        return run - len(self.wrong)

    def explain(self, scene: Scene, facts: Facts) -> str:
        nearest = sorted(self.right, key=lambda example: -likeness(facts, example))[:MAX_EXAMPLES_SHOWN]
        backs = reversed(range(len(scene.lines)))
        return "\n".join(
            [
                *(f"When {line_name(back)} is: {self._pattern(scene, back)}" for back in backs),
                *(f"and {test}" for test in self.tests),
                f"the action is: {self.template}",
                f"Examples for: {len(self.right)}. Against: {len(self.wrong)}. The nearest for:",
                *(f"{each.scene.lines[0].text} → {each.action.text}" for each in nearest),
            ]
        )

    def _has_met(self, bound: Bound) -> bool:
        """Between the last right example and the first wrong one, nobody knows where the line is."""
        return any(example.facts.get(bound.aspect) == bound.limit for example in self.right)

    def _looks_wrong(self, facts: Facts) -> bool:
        right, wrong = (max(likeness(facts, each) for each in side) for side in (self.right, self.wrong))
        return wrong > right

    def _has_only_failed(self, facts: Facts) -> bool:
        """Where a screen has a few possible words, each may be fine alone and their combination not."""
        return self._has_combined(facts, self.wrong) and not self._has_combined(facts, self.right)

    def _is_new_combination(self, facts: Facts) -> bool:
        """Three rows of a truth table do not give the fourth."""
        return self._combinations <= FEW_COMBINATIONS and not self._has_combined(facts, self.right)

    def _has_combined(self, facts: Facts, examples: Sequence[Example]) -> bool:
        return any(all(each.facts.get(aspect) == facts[aspect] for aspect in self._few) for each in examples)

    @cached_property
    def _few(self) -> list[Aspect]:
        """The places on the screen that have had only a few words."""
        slots = self.condition.slots
        return [each for each in slots if (each.name, each.back) == ("token", 0) and not slots[each].is_open]

    @cached_property
    def _combinations(self) -> int:
        """Places that have always held the same word as each other count once."""
        columns = {tuple(each.facts[aspect] for each in self.right) for aspect in self._few}
        return prod(len(set(column)) for column in columns)

    def _pattern(self, scene: Scene, back: int) -> str:
        line, constants, pattern, done = scene.lines[back], self.condition.constants, "", 0
        for index, token in enumerate(line.tokens):
            forward, backward = Aspect("token", back, index), Aspect("token", back, index - len(line.tokens))
            fixed = forward in constants or backward in constants or Aspect("has", back, token) in constants
            pattern += line.text[done : line.starts[index]]
            pattern += token if fixed else str(self.condition.slots.get(forward, "‹any›"))
            done = line.ends[index]
        return pattern
