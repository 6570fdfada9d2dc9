"""Finding the rules that bear on a situation."""

from collections.abc import Iterator
from itertools import islice

from hch.imitation.bits import commonest
from hch.imitation.conditions import Among, Condition, narrow
from hch.imitation.examples import Group
from hch.imitation.rules import Rule
from hch.imitation.situations import WORDING, Aspect, Place, Situation
from hch.imitation.templates import template_for
from hch.imitation.wordings import say_one_thing, vary_freely

MAX_RIVALS = 3


def rules_for(group: Group, situation: Situation, pool: int, most: int) -> Iterator[Rule]:
    """Rules from the examples that are most like the situation, passing over those already explained."""
    sharing = [
        bits
        for aspect, fact in situation.facts.items()
        for bits in [group.sharing(aspect, fact)] * (3 if aspect.name == WORDING else 1)
    ]
    left = pool
    for _ in range(most):
        if not left:
            return
        nearest = commonest(sharing, left).bit_length() - 1
        template = template_for(group, nearest, pool)
        left &= ~template.explains & ~(1 << nearest)
        rule = _narrowed(group.once(Rule, template, (), pool, template.explains), situation)
        yield from islice(_by_meaning(rule, situation, 0), MAX_RIVALS)


def worded_alike(group: Group, situation: Situation, places: list[Place]) -> int:
    """The examples whose lines in these places have the situation's wordings."""
    alike = group.everything
    for place in places:
        alike &= group.sharing(Aspect(WORDING, (place,)), situation.lines[place].wording)
    return alike


def _by_meaning(rule: Rule, situation: Situation, row: int) -> Iterator[Rule]:
    """The rule, narrowed to where each line's wordings say one thing. Failing that, they are rivals."""
    if not rule.right or row == len(rule.phrasings):
        yield from [rule] if rule.right else []
        return
    rule = _within(rule, *narrow(rule.group, situation.facts, rule.pool, list(rule.phrasings[row].values())))
    same = _on_the_same_screens(rule, situation) if len(rule.phrasings[row]) > 1 else None
    if len(rule.phrasings[row]) < 2 or rule.group.once(say_one_thing, rule, row, same is None):
        yield from _by_meaning(rule, situation, row + 1)
    elif same and (len(same.phrasings[row]) == 1 or vary_freely(same.phrasings[row])):
        yield from _by_meaning(same, situation, row + 1)
    else:
        *others, commonest = sorted(rule.phrasings[row].values(), key=int.bit_count)
        for right in commonest, max(others):
            rival = rule.group.once(Rule, rule.template, rule.condition, rule.pool, right)
            yield from _by_meaning(_narrowed(rival, situation), situation, row + 1)


def _on_the_same_screens(rule: Rule, situation: Situation) -> Rule | None:
    """Where the screens have no word or number to go by, whatever was said on the same screens will do."""
    places = situation.since_asking
    if any(situation.lines[each].literals for each in places):
        return None
    condition = tuple(
        (Among(Aspect(WORDING, (each,)), (situation.lines[each].wording,)), True) for each in places
    )
    return _within(rule, rule.pool & worded_alike(rule.group, situation, places), condition)


def _narrowed(rule: Rule, situation: Situation) -> Rule:
    return _within(rule, *narrow(rule.group, situation.facts, rule.pool, (rule.right, rule.wrong)))


def _within(rule: Rule, pool: int, condition: Condition) -> Rule:
    return rule.group.once(Rule, rule.template, rule.condition + condition, pool, rule.right & pool)
