"""What must hold once the faults have stopped and the work has run out."""

import re
from collections import Counter

from hch import HCH, StatelessAgent, parse_message
from store.studies import values
from store.studies.tables import ASKS, CLAIMS, RETRACTIONS, TURNS
from tests.simulation.study import JOBS, LEVELS, LIAR, LIE
from tests.studies.lab import sum_of, summing

PRESENT = {"$exists": True}


def nothing_is_left_to_do(study):
    for jobs in JOBS:
        assert not study.context.db[jobs].find_one({"job.due": PRESENT}), f"{jobs.name} has work left"
    assert not (left := study.lab.find(TURNS, state="open")), f"nobody needs or may take {left}"
    assert not study.lab.find(RETRACTIONS, finished={"$exists": False}), "a retraction never finished"
    unfinished = {"state": {"$nin": ["answered", "cancelled"]}}
    assert not study.lab.find(ASKS, **unfinished), "an ask waits for ever"


def each_question_ends_as_in_the_library_with_no_liar(study):
    for question_id, numbers in study.asked.items():
        question = study.lab.question(question_id)
        if question_id in study.cancelled:
            assert question.status == "cancelled"
            continue
        steps = study.lab.steps(question_id, question.revision)
        half_cancelled = study.lab.find(ASKS, question=question_id, dropped=True)
        total = sum(numbers[: len(numbers) // 2] if half_cancelled else numbers)
        assert (question.status, question.answer) == ("answered", str(total))
        if not half_cancelled and study.settings["agent"] != LEVELS:
            assert Counter((each["observation"], each["action"]) for each in steps) == _in_library(numbers)
            assert question.turns == len(steps)


def each_acknowledged_answer_counts_once(study):
    records = {each["_id"]: each for each in study.lab.find(CLAIMS, outcome="answered")}
    standing = Counter(answer["claim"] for turn in study.lab.find(TURNS) for answer in turn["answers"])
    assert standing == {claim: 1 for claim, record in records.items() if "retraction" not in record}
    for claim, given in study.acknowledged.items():
        assert (records[claim]["participant"], records[claim]["action"]) == given
    assert all(records[claim]["action"] == LIE for claim in records.keys() - study.acknowledged.keys())


def no_turn_has_too_many_answers_or_a_lie(study):
    assert not study.overfull(), "a turn went to too many people"
    for turn in study.lab.find(TURNS):
        people = [each["participant"] for each in turn["answers"] + turn["holds"]]
        assert sorted(set(people)) == sorted(people)
        assert turn["answered_by"].split() == [each["participant"] for each in turn["answers"]]
        assert len(people) == turn["takers"] + turn["extra"]
        assert study.ids.get(LIAR) not in turn["answered_by"].split(), "a turn keeps a retracted answer"
        if turn.get("action") == LIE:  # With the other half cancelled, a lie's honest sum is the lie.
            transcript = values.load(study.context.db, turn["transcript"])
            assert summing(tuple(transcript)) == LIE, "the memo keeps a retracted action"
        assert "basis" not in turn or not re.fullmatch("[0-9]{2,}", turn["action"]), (
            "it keeps what a lie led to"
        )


LAWS = (
    nothing_is_left_to_do,
    each_question_ends_as_in_the_library_with_no_liar,
    each_acknowledged_answer_counts_once,
    no_turn_has_too_many_answers_or_a_lie,
)


def _in_library(numbers):
    steps = Counter()

    def policy(observations, actions):
        transcript = [line for pair in zip(observations, [*actions, ""], strict=True) for line in pair][:-1]
        steps[transcript[-1], action := summing(transcript)] += 1
        return action

    HCH(StatelessAgent(policy)).act(parse_message(sum_of(*numbers)))
    return steps
