"""When a template applies: what its examples share, and what sets them apart from those it gets wrong."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import log2

from hch.imitation.scenes import Aspect, Fact, Facts, kind_of
from hch.imitation.templates import Example

OPEN_AFTER = 5
"""A slot takes any value once it has had this many, and a range loses an end that has moved this often."""

SMALL = 3
"""Base cases live among the numbers this near to 0, so a range never stretches to one that it has not met."""

SIGNIFICANT_BITS = 10
"""What a distinction must tell about which examples a template gets right. Less may be chance."""


class Slot:
    """The values that one aspect has had, in order, and which others can be trusted to act like them."""

    def __init__(self, values: Sequence[Fact]) -> None:
        self.values = dict.fromkeys(values)
        self.is_open = len(self.values) >= OPEN_AFTER
        self._kinds = set(map(kind_of, self.values)) if self.is_open else set()

    def admits(self, value: Fact | None) -> bool:
        if value in self.values:
            return True
        if value is None or kind_of(value) not in self._kinds:
            return False
        return self._admits_number(value) if isinstance(value, int) else True

    def _admits_number(self, number: int) -> bool:
        numbers = [value for value in self.values if isinstance(value, int)]
        if min(numbers) < number < max(numbers):
            return True
        records = set(accumulate(numbers, max if number > numbers[0] else min))
        return len(records) >= OPEN_AFTER and abs(number) > SMALL

    def __str__(self) -> str:
        listed = "|".join(map(str, self.values))
        return "‹any›" if self.is_open else listed if len(self.values) == 1 else f"‹{listed}›"


class Condition:
    """The least that covers some examples: a slot for each aspect that they all have."""

    def __init__(self, examples: Sequence[Example]) -> None:
        first, *others = (example.facts for example in examples)
        same = first.pairs.intersection(*(facts.pairs for facts in others))
        self.constants = dict(same)
        varied = [aspect for aspect in first if aspect not in self.constants]
        self.slots = {
            aspect: Slot([example.facts[aspect] for example in examples])
            for aspect in varied
            if all(aspect in facts for facts in others)
        }

    def admits(self, facts: Facts) -> bool:
        return self.constants.items() <= facts.items() and all(
            slot.admits(facts.get(aspect)) for aspect, slot in self.slots.items()
        )


@dataclass(frozen=True)
class Distinction:
    """An aspect's value is among `values`, or is not. None stands for a scene that lacks the aspect."""

    aspect: Aspect
    values: frozenset[Fact | None]
    among: bool = True

    def holds(self, value: Fact | None) -> bool:
        return (value in self.values) == self.among

    def __str__(self) -> str:
        listed = ", ".join(sorted("no" if value is None else str(value) for value in self.values))
        return f"{self.aspect} is {'one' if self.among else 'none'} of: {listed}"


@dataclass(frozen=True)
class Bound:
    """A number is at most the limit, or with `sign` -1 at least."""

    aspect: Aspect
    limit: int
    sign: int

    def holds(self, value: Fact | None) -> bool:
        return isinstance(value, int) and self.sign * value <= self.sign * self.limit

    def __str__(self) -> str:
        return f"{self.aspect} is at {'most' if self.sign > 0 else 'least'} {self.limit}"


Test = Distinction | Bound
Tally = Counter[Fact | None]


def best_test(facts: Facts, right: Sequence[Example], wrong: Sequence[Example]) -> Test | None:
    """The test that these facts pass which best parts the right examples from the wrong, unless by chance."""
    best, best_bits = None, float(SIGNIFICANT_BITS)
    if _information(len(right), len(wrong)) <= best_bits:
        return None
    examples = (*right, *wrong)
    for aspect in dict.fromkeys([*facts, *wrong[-1].facts]):
        values = [example.facts.get(aspect) for example in examples]
        rights, wrongs = Counter(values[: len(right)]), Counter(values[len(right) :])
        for test, cost in _tests(aspect, facts.get(aspect), rights, wrongs):
            if (bits := _gain(test, rights, wrongs) - cost) > best_bits:
                best, best_bits = test, bits
    return best


def _tests(aspect: Aspect, value: Fact | None, rights: Tally, wrongs: Tally) -> Iterator[tuple[Test, float]]:
    """Each with the bits that it takes to write down, so that a list of the examples gains nothing."""
    distinct = len(rights.keys() | wrongs.keys())
    if distinct == 1:
        return
    yield Distinction(aspect, frozenset([value])), 0
    if distinct > 2 and value in rights:
        yield Distinction(aspect, frozenset(rights)), distinct
    if distinct > 2 and value not in wrongs:
        yield Distinction(aspect, frozenset(wrongs), among=False), len(wrongs) * log2(distinct)
    if distinct > 2 and isinstance(value, int):
        for sign in (1, -1):
            beyond = [sign * each for each in wrongs if isinstance(each, int) and sign * each > sign * value]
            if beyond:
                near = [sign * each for each in rights if isinstance(each, int) and sign * each < min(beyond)]
                yield Bound(aspect, sign * max([sign * value, *near]), sign), 2


def _gain(test: Test, rights: Tally, wrongs: Tally) -> float:
    right, wrong = (sum(n for value, n in tally.items() if test.holds(value)) for tally in (rights, wrongs))
    inside, outside = _information(right, wrong), _information(rights.total() - right, wrongs.total() - wrong)
    return _information(rights.total(), wrongs.total()) - inside - outside


def _information(right: int, wrong: int) -> float:
    """The bits that it takes to say which examples are which."""
    return sum(count * log2((right + wrong) / count) for count in (right, wrong) if count)
