"""Gold turns."""

import pytest

from service.studies import claims, gold, memo, people
from store.errors import Refused
from store.studies.records import GoldTurn
from tests.studies.lab import Lab

CAPITAL = GoldTurn(("Name the capital of #0", "view #0", "France"), ("reply Paris",))


@pytest.fixture
def lab(context):
    lab = Lab(context, gold_rate=1)
    [lab.gold] = gold.add(context, lab.id, [CAPITAL])
    return lab


def test_gold_comes_once_to_each_person_and_gives_an_accuracy(lab):
    question = lab.ask("Real work")
    assert lab.answer("return  PARIS", "ann") == lab.answer("reply Lyon", "bob") == "France"
    assert lab.answer("reply done", "ann") == "Real work"
    figures = people.figures(lab.context, lab.id)
    ann, bob = (figures[lab.person(name)] for name in ("ann", "bob"))
    assert (ann.answered, ann.gold, ann.accuracy, bob.accuracy) == (2, 1, 1, 0)
    assert lab.question(question).turns == 1
    assert [entry.action for entry in memo.taught(lab.context, lab.id)] == ["reply done"]


def test_gold_fills_no_idle_time(lab):
    assert lab.claim() is None


def test_gold_refuses_a_mistake_as_a_real_turn_would(lab):
    lab.ask("Real work")
    with pytest.raises(claims.Mistaken, match=r"there is no #1\. The last pointer shown is number 0"):
        lab.answer("view #1")


def test_gold_that_is_removed_is_not_dealt(lab):
    lab.ask("Real work")
    gold.remove(lab.context, lab.id, lab.gold)
    assert lab.claim().transcript == ("Real work",)


@pytest.mark.parametrize(
    ("turn", "says"),
    [
        (GoldTurn(("screen", "reflect"), ("reply x",)), "from a screen to a screen"),
        (GoldTurn(("screen",), ()), "at least one right command"),
        (GoldTurn(("screen",), ("view #0",)), "there is no #0"),
    ],
)
def test_a_bad_gold_turn_is_named_and_none_is_added(lab, turn, says):
    with pytest.raises(Refused, match=f"Gold turn 2: .*{says}"):
        gold.add(lab.context, lab.id, [GoldTurn(("fine",), ("reflect",)), turn])
    assert list(gold.listed(lab.context, lab.id).values()) == [CAPITAL]
