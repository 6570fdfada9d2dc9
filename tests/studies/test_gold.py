"""Gold turns."""

import pytest

from hch.syntax import escape
from service.participants import claims, enrolment, people
from service.studies import gold, memo
from store.errors import Refused
from store.studies.records import GoldTurn
from tests.studies.lab import Lab
from tests.support.reading import table, words

CAPITAL = GoldTurn(("Name the capital of #0", "view #0", "France"), ("reply Paris",))


def accuracy(lab, name):
    work = people.figures(lab.context, lab.id)[lab.person(name)]
    return work.accuracy, work.accuracy_at_most


@pytest.fixture
def lab(context):
    lab = Lab(context, gold_rate=1)
    [lab.gold] = gold.add(context, lab.id, [CAPITAL])
    return lab


def test_gold_comes_once_to_each_person_and_gives_an_accuracy(lab):
    question = lab.ask("Real work")
    assert lab.answer("return  PARIS", "ann") == lab.answer("view #0", "bob") == "France"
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


def test_correcting_gold_grades_people_again_and_reaches_whoever_holds_it(lab):
    lab.ask("Real work")
    lab.answer("reply It is Paris.", "ann")
    lab.answer("reply Lyon", "bob")
    held = lab.claim("cy")
    with pytest.raises(Refused, match="there is no #5"):
        gold.correct(lab.context, lab.id, lab.gold, ["view #5"])
    assert gold.correct(lab.context, lab.id, lab.gold, ["reply Lyon"]) == 2
    lab.submit("cy", held, "reply Lyon")
    assert lab.answer("reply Lyon", "di") == "France"
    assert [accuracy(lab, name) for name in ("ann", "bob", "cy", "di")] == [(0, 1), (1, 1), (1, 1), (1, 1)]
    assert lab.claim("ann").transcript == ("Real work",)


@pytest.mark.parametrize(
    ("settings", "accuracies"),
    [
        ({}, [(1, 1), (0, 0), (0, 1)]),
        ({"tolerance": 0.5}, [(1, 1), (1, 1), (0, 1)]),
        ({"grading": "exact"}, [(0, 0)] * 3),
    ],
)
def test_gold_is_graded_by_the_studys_rule(context, settings, accuracies):
    lab = Lab(context, gold_rate=1, **settings)
    gold.add(context, lab.id, [GoldTurn(("2 + 2?",), ("reply 4", "ask what is 2 + 2"))])
    lab.ask("Real work")
    answers = {"ann": "reply $4.00", "bob": "reply 4.5", "cy": "reply 4 or 5"}
    for name, command in answers.items():
        lab.answer(command, name)
    assert [accuracy(lab, name) for name in answers] == accuracies


@pytest.mark.parametrize("accepted", ["4", "reply 4"])
@pytest.mark.parametrize(
    ("agent", "screen", "typed"),
    [
        ("Human", "f(2) + 2?", "4"),
        ("HCH(Human)", r"f\(2\) + 2?", "reply 4"),
        ("amplify(Human)", r"#0: f\(2\) + 2?", "reply 4"),
    ],
)
def test_a_claim_of_gold_equals_that_of_the_same_real_question(
    context, client_of, agent, screen, typed, accepted
):
    condition = {"name": "only", "agent": agent, "instructions": "Be brief.", "lease_seconds": 300}
    other = {"name": "other", "instructions": "Take your time."}
    lab = Lab(context, gold_rate=1, conditions=[condition, other], one_condition_each=True)
    gold.add(context, lab.id, [GoldTurn(("f(2) + 2?",), (accepted,))])
    lab.ask_all("f(2) + 2?", literal=True)
    seen = {}
    for name in ("ann", "bob"):
        me = client_of(enrolment.admit(context, name, lab.id).token)
        for turns in range(2):
            claim = me.post("/api/claims?reading=true").json
            assert claim.pop("progress")["turns"] == turns
            command = typed if claim["instructions"] == "Be brief." else "reply 4"
            assert me.post(f"/api/claims/{claim.pop('id')}", json={"command": command}).status_code == 200
            seen.setdefault(claim["instructions"], []).append(
                claim | {"seconds_left": round(claim["seconds_left"], -2)}
            )
    assert seen["Be brief."][0]["transcript"] == [screen]
    assert [golden == real for golden, real in seen.values()] == [True, True]
    assert [(each.gold, each.accuracy) for each in people.figures(context, lab.id).values()] == [(1, 1)] * 2


def test_gold_with_pointers_is_only_for_people_inside_hch(context):
    with pytest.raises(Refused, match="nobody in this study works inside HCH"):
        gold.add(context, Lab(context, agent="Human").id, [CAPITAL])
    lab = Lab(context, gold_rate=1)
    gold.add(context, lab.id, [CAPITAL])
    lab.change(agent="Human")
    lab.ask("Real work")
    assert lab.claim().transcript == ("Real work",)


@pytest.mark.parametrize(
    ("turn", "shown"),
    [
        (GoldTurn(("Who was president #1?",), ("president #1",)), [r"Who was president \#1?"]),
        (GoldTurn(("@0: Who was president #1?",), ("reply Washington",)), [r"@0: Who was president \#1?"]),
        (GoldTurn(("@0: Is #1 president #16?",), ("view #1",)), [r"@0: Is #1 president \#16?"]),
        (GoldTurn(("Is #0 (x)?",), ("no",), literal=True), [r"Is \#0 \(x\)?"]),
        (GoldTurn((r"Is #3 \(x\)?",), ("no",), literal=False), [r"Is #3 \(x\)?"]),
        (
            GoldTurn(("A\nB", "ask f(1)?\nask b?", "@0: 1\n@1: 2\n3"), ("3",)),
            [r"A\nB", "ask f\\(1\\)?\nask b?", "@0: 1\n@1: 2\\n3"],
        ),
    ],
)
def test_what_is_a_pointer_in_a_gold_turn(context, turn, shown):
    lab = Lab(context, gold_rate=1)
    gold.add(context, lab.id, [turn])
    lab.ask("Real work")
    assert list(lab.claim().transcript) == shown


@pytest.mark.parametrize("accepted", ["reply (0, 0)", "(0, 0)", r"reply \(0, 0\)"])
def test_brackets_in_the_right_answer_are_text(context, accepted):
    lab = Lab(context, gold_rate=1)
    gold.add(context, lab.id, [GoldTurn(("The origin?",), (accepted,))])
    lab.ask("Real work")
    lab.answer(f"reply {escape('(0, 0)')}")
    assert accuracy(lab, "ann") == (1, 1)


def test_ungraded_gold_makes_a_range_until_it_is_judged(client, context):
    lab = Lab(context, gold_rate=1)
    ids = gold.add(context, lab.id, [GoldTurn((f"{n} + 1?",), (str(n + 1),)) for n in range(6)])
    lab.ask("Real work")
    right = int(lab.claim().transcript[0][0])
    for command in [f"reply {right + 1}", *["reply no idea"] * 5]:
        lab.answer(command)
    study, api = f"/studies/{lab.id}", f"/api/studies/{lab.id}"
    for page in (f"{study}/people", f"{study}/people/{lab.person('ann')}"):
        assert "17% to 100% of 6" in words(client.get(page))
    [row] = table(client, lab.id, "people")
    assert (row["accuracy"], row["accuracy_at_most"]) == (0.167, 1)
    assert client.get(f"{api}/participants").json["items"][0]["figures"]["accuracy_at_most"] == 1
    assert words(client.get(f"{study}/gold")).count("reply no idea") == 5

    first, second, *_ = client.get(f"{api}/gold/answers?ungraded=true").json["items"]
    assert (
        client.put(f"/api/studies/default/gold/answers/{first['id']}", json={"correct": True}).status_code
        == 404
    )
    client.put(f"{api}/gold/answers/{first['id']}", json={"correct": True})
    client.post(f"{study}/gold/answers/{second['id']}/wrong")
    assert accuracy(lab, "ann") == (2 / 6, 5 / 6)
    assert gold.correct(context, lab.id, ids[int(first["transcript"][0][0])], ["99"]) == 0
    client.put(f"{api}/gold/answers/{first['id']}", json={"correct": None})
    assert accuracy(lab, "ann") == (1 / 6, 5 / 6)


def test_removing_gold_removes_its_verdicts_even_for_whoever_holds_it(lab):
    lab.ask("Real work")
    lab.answer("reply Lyon", "ann")
    held = lab.claim("bob")
    gold.remove(lab.context, lab.id, lab.gold)
    lab.submit("bob", held, "reply Paris")
    figures = people.figures(lab.context, lab.id).values()
    assert [(each.answered, each.gold, each.accuracy) for each in figures] == [(1, 0, None)] * 2
    assert gold.answers(lab.context, lab.id, ungraded=False).items == []
