"""Whether wordings that nothing on the screens tells apart are ways to say one thing."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations

from hch.imitation.bits import members
from hch.imitation.examples import Group
from hch.imitation.rules import Rule
from hch.imitation.templates import Phrasing

ENOUGH_OF_TWO = 6


def say_one_thing(group: Group, rule: Rule, row: int, has_literals: bool) -> bool:
    """An ask, or a reply that brings a value, says it in any words. Another reply is all in its words."""
    phrasings = rule.phrasings[row]
    lines = {each.action[row].wording: each.action[row] for each in rule.examples}
    recurring = list(_recurring(phrasings))
    if not rule.examples[0].action[row].answers:
        return vary_freely(phrasings)
    if group.wrappers.issuperset(lines) or all(each.says_yes_or_no for each in lines.values()):
        return True
    return vary_freely(phrasings) and (
        group.wrappers.issuperset(recurring)
        or rule.brings_news
        or any(lines[each].says_yes_or_no for each in recurring)
        or (has_literals and _is_one_case(group, rule) and not _contrast(recurring))
    )


def vary_freely(phrasings: Mapping[Phrasing, int]) -> bool:
    """Two may be two things, unless both are common and differ by over a word. One-offs are free text."""
    recurring = _recurring(phrasings)
    if len(recurring) == 2:
        return not _swap(*recurring) and min(recurring.values()) >= ENOUGH_OF_TWO
    return len(recurring) > 2 and 3 * recurring.total() >= 2 * sum(phrasings.values()).bit_count()


def _is_one_case(group: Group, rule: Rule) -> bool:
    """Whether its condition sets apart other cases of the same question, and not just other questions."""
    asked = {each.situation.question.wording for each in rule.examples}
    others = (group.examples[each] for each in members(rule.template.pool & ~rule.pool))
    return any(each.situation.question.wording in asked for each in others)


def _recurring(phrasings: Mapping[Phrasing, int]) -> Counter[str]:
    uses = Counter[str]()
    for (wording, _), examples in phrasings.items():
        uses[wording] += examples.bit_count()
    return Counter({wording: count for wording, count in uses.items() if count > 1})


def _contrast(wordings: Sequence[str]) -> bool:
    """Whether one word seems to make the difference, as `before` and `after` would."""
    swaps = [_swap(*pair) for pair in combinations(wordings, 2)]
    return all(swaps) or max(Counter(filter(None, swaps)).values(), default=0) > 1


def _swap(one: str, other: str) -> frozenset[str]:
    """The two words, if these differ in just one."""
    first, second = one.split(), other.split()
    differing = [pair for pair in zip(first, second, strict=False) if pair[0] != pair[1]]
    return frozenset(differing[0] if len(first) == len(second) and len(differing) == 1 else ())
