"""An answer's one task runs its ask, and falls back on the turn's job whenever more is to be done."""

from collections import Counter

import pytest
from pymongo.collection import Collection

from service.participants import claims, people
from service.studies import questions, retraction, studies
from store.jobs import MAX_ATTEMPTS
from store.learners.tables import LESSONS
from store.studies import claims as records
from store.studies.tables import ASKS, CLAIMS, TURNS
from tests.studies.lab import Lab, counting, sum_of, summing
from tests.studies.test_slices import tasks
from tests.support.ledger import pass_time
from workers.studies import running

READS = ("find", "aggregate", "count_documents", "distinct")  # `find_one` calls `find`.
WRITES = ("insert_many", "update_one", "update_many", "bulk_write", "find_one_and_update", "delete_many")


class Crash(BaseException):
    """Stands for `kill -9`, so no handler catches it."""


def crash(*_, **__):
    raise Crash


def send(lab, command, name="ann"):
    """Submits an answer without running the jobs that follow from it."""
    claims.submit(lab.context, lab.person(name), (claim := lab.claim(name)).id, command)
    return claim


def is_at_rest(lab):
    return not any(lab.find(table, **{"job.due": {"$exists": True}}) for table in (ASKS, TURNS))


@pytest.mark.parametrize(("single", "expected"), [(False, {"turns": 1}), (True, {"turns": 1, "asks": 1})])
def test_an_only_childs_reply_runs_its_parent_in_the_same_task(context, single, expected):
    lab = Lab(context, task_per_ask=single)
    lab.ask("count 1")
    lab.work(counting, most=1)
    send(lab, "reply done")
    assert tasks(context) == expected
    assert lab.claim().transcript[-1].endswith("done") and is_at_rest(lab)


def test_the_task_that_follows_an_answer_also_teaches_the_learner(context):
    lab = Lab(context, routing="learner")
    question = lab.ask("Which?")
    send(lab, "reply this")
    assert tasks(context) == {"turns": 1, "models": 1}
    assert (lab.question(question).answer, context.db[LESSONS].count_documents({})) == ("this", 1)


def test_a_turn_that_two_asks_wait_for_tells_both(context):
    lab = Lab(context)
    asked = [lab.ask("Is it (a)?"), lab.ask("Is it (b)?")]
    send(lab, "reply #0")
    assert tasks(context) == {"turns": 1, "asks": 2}
    assert [lab.question(each).answer for each in asked] == ["a", "b"]


def test_a_turn_that_a_lower_k_settles_credits_who_agreed(context):
    lab = Lab(context, answers_per_turn=3)
    question = lab.ask("Which?")
    for name in ("ann", "bob"):
        lab.answer("reply this", name)
    lab.change(answers_per_turn=2)
    assert lab.question(question).answer == "this"
    assert [each.agreement for each in people.figures(context, lab.id).values()] == [1, 1]


@pytest.mark.parametrize("is_sent_again", [False, True])
def test_an_answer_counts_once_if_its_request_dies_before_the_claim_is_credited(
    context, monkeypatch, is_sent_again
):
    lab = Lab(context)
    question, claim = lab.ask("Which?"), lab.claim()
    with monkeypatch.context() as patch, pytest.raises(Crash):
        patch.setattr(records, "credit", crash)
        lab.submit("ann", claim, "reply this")
    assert [each["outcome"] for each in lab.find(CLAIMS)] == ["held"]
    if is_sent_again:
        lab.submit("ann", claim, "reply this")
    pass_time(context, 3)
    assert lab.question(question).answer == "this"
    assert [(each["_id"], each["outcome"]) for each in lab.find(CLAIMS)] == [(claim.id, "answered")]


@pytest.mark.parametrize("is_claimed_again", [False, True])
def test_a_hold_whose_request_died_before_its_record_was_stored_can_be_answered(
    context, monkeypatch, is_claimed_again
):
    lab = Lab(context)
    question = lab.ask("Which?")
    with monkeypatch.context() as patch, pytest.raises(Crash):
        patch.setattr(records, "begin", crash)
        lab.claim()
    [[hold]] = [each["holds"] for each in lab.find(TURNS)]
    assert not is_claimed_again or lab.claim().id == hold["claim"]
    claims.submit(context, hold["participant"], hold["claim"], "reply this")
    lab.run()
    assert lab.question(question).answer == "this"
    assert [(each["_id"], each["outcome"]) for each in lab.find(CLAIMS)] == [(hold["claim"], "answered")]


@pytest.mark.parametrize("routing", ["people", "learner"])
@pytest.mark.parametrize("event", ["cancel", "pause", "retract"])
def test_what_happens_between_the_read_and_the_record_is_not_lost(context, monkeypatch, event, routing):
    lab = Lab(context, routing=routing)
    question, work = lab.ask("Which?"), running._work

    def overtaken(*arguments, **options):
        monkeypatch.setattr(running, "_work", work)
        if event == "retract":
            retraction.retract(context, lab.id, entry=lab.entry("reply this"))
        else:
            studies.pause(context, lab.id) if event == "pause" else questions.cancel(context, question)
        lab.run()
        work(*arguments, **options)

    send(lab, "reply this")
    monkeypatch.setattr(running, "_work", overtaken)
    lab.run()
    studies.resume(context, lab.id)
    lab.run()
    lab.work(lambda _: "reply that", "bob")
    assert lab.question(question).answer == {"cancel": None, "pause": "this", "retract": "that"}[event]
    assert is_at_rest(lab)


def test_an_ask_that_always_fails_after_an_answer_is_shown_as_failed_and_can_be_retried(context, monkeypatch):
    lab = Lab(context)
    question = lab.ask("Which?")
    with monkeypatch.context() as patch:
        patch.setattr(running, "_advance", lambda run: 1 / 0)
        lab.answer("reply this")
        for _ in range(MAX_ATTEMPTS):
            pass_time(context, 10)
    assert lab.question(question).status == "failed" and "ZeroDivisionError" in lab.question(question).reason
    questions.retry(context, question)
    lab.run()
    assert lab.question(question).answer == "this"


def test_an_ask_that_kills_each_worker_after_an_answer_ends_as_failed(context, monkeypatch):
    lab, deaths = Lab(context), 0
    question = lab.ask("Which?")
    monkeypatch.setattr(running, "_advance", crash)
    send(lab, "reply this")
    for _ in range(3 * MAX_ATTEMPTS):
        try:
            pass_time(context, 25)
        except Crash:
            deaths += 1
    assert lab.question(question).status == "failed" and deaths <= 2 * MAX_ATTEMPTS


def test_a_human_turn_takes_few_operations(context, monkeypatch):
    lab, done = Lab(context, memo=False), Counter()

    def counted(operation):
        def count(collection, *arguments, **options):
            done[collection.name] += 1
            return operation(collection, *arguments, **options)

        return count

    lab.person("ann")
    for name in (*READS, *WRITES):
        monkeypatch.setattr(Collection, name, counted(getattr(Collection, name)))
    question = lab.ask(sum_of(*range(8)))
    taken = lab.work(summing)
    assert lab.question(question).answer == "28"
    assert 8 < done.total() / taken <= 18, done
