"""The lease protocol, on a kind of job that only these tests have."""

import logging
import re
from pathlib import Path

import pytest
from pymongo.errors import AutoReconnect

from broker_config.queues import Queue
from store.jobs import MAX_ATTEMPTS, Jobs
from tests.support.ledger import pass_time
from tests.support.post import deliver
from workers import jobs

CHORES = Jobs("chores", queue=Queue.ASKS, lease_seconds=20)
COUNT = {"$inc": {"runs": 1}}


@pytest.fixture
def handle(context, monkeypatch):
    """Adds the chore "x", to be handled by the function given."""

    def install(handler, give_up=None):
        monkeypatch.setitem(jobs.kinds(), CHORES.name, jobs.Kind(CHORES, handler, give_up))
        CHORES.add(context.db, [{"_id": "x", "runs": 0}])

    return install


def count(context, lease):
    lease.commit(COUNT)


def runs(context):
    return context.db[CHORES].find_one("x")["runs"]


def test_a_message_delivered_twice_does_the_work_once(context, handle):
    handle(count)
    assert CHORES.add(context.db, [{"_id": "x", "runs": 7}]) == 0
    deliver(context, times=2)
    assert (pass_time(context, 1000), runs(context)) == (0, 1)


def test_a_job_that_has_moved_to_another_queue_is_left_to_that_queues_workers(context, handle):
    handle(count)
    CHORES.wake(context.db, "x", queue=Queue.LEARNERS)
    assert (deliver(context, most=1), runs(context)) == (1, 0)
    assert (deliver(context), runs(context)) == (1, 1)


def test_a_lost_message_is_sent_again(context, handle):
    handle(count)
    context.bus.waiting.clear()
    pass_time(context, 3)
    assert runs(context) == 1


def test_a_lost_message_is_sent_again_while_its_queue_is_busy(context, handle):
    handle(count)
    context.bus.waiting.clear()
    context.bus.send(CHORES.name, Queue.ASKS, "another")
    pass_time(context, 11)
    assert runs(context) == 1


def test_a_worker_that_wakes_after_its_lease_went_to_another_changes_nothing(context, handle):
    handle(count)
    frozen = CHORES.claim(context.db, "x")
    deliver(context)
    assert runs(context) == 0
    pass_time(context, 21)
    assert [frozen.renew(COUNT), frozen.commit(COUNT), frozen.fail("late")] == [False] * 3
    assert (runs(context), CHORES.failed(context.db)) == (1, [])


def test_a_job_woken_while_it_runs_runs_again(context, handle):
    def wake_once(context, lease):
        if lease.document["runs"] == 0:
            CHORES.wake(context.db, "x")
            deliver(context)
        lease.commit(COUNT)

    handle(wake_once)
    deliver(context)
    assert runs(context) == 2


def test_a_job_that_always_fails_ends_with_its_cause_and_can_be_retried(context, handle, caplog):
    attempts, told = [], []
    caplog.set_level(logging.CRITICAL, "workers.jobs")  # xdist cannot send a log with a lone surrogate.

    def flaky(context, lease):
        attempts.append(lease.attempt)
        if not told:
            raise ValueError("no luck \ud800")
        lease.commit(COUNT)

    handle(flaky, give_up=lambda context, lease, cause: told.append(cause))
    for _ in range(2 * MAX_ATTEMPTS):
        pass_time(context, 60)
    assert attempts == list(range(1, MAX_ATTEMPTS + 1))
    assert [job.cause for job in CHORES.failed(context.db)] == ["ValueError: no luck \\ud800"]
    assert CHORES.retry(context.db) == 1
    deliver(context)
    assert (runs(context), CHORES.failed(context.db)) == (1, [])


def test_a_job_that_kills_every_worker_ends(context, handle):
    handle(count)
    for _ in range(MAX_ATTEMPTS):
        assert CHORES.claim(context.db, "x")
        context.db.ahead += 21
    deliver(context)
    assert "died or hung" in CHORES.failed(context.db)[0].cause
    assert runs(context) == 0


def test_an_outage_of_mongo_uses_up_no_attempts(context, handle):
    outages = iter(range(3 * MAX_ATTEMPTS))

    def after_the_outages(context, lease):
        if next(outages, None) is not None:
            raise AutoReconnect
        lease.commit(COUNT)

    handle(after_the_outages)
    for _ in range(3 * MAX_ATTEMPTS + 1):
        pass_time(context, 60)
    assert runs(context) == 1


def test_only_the_store_writes_mongo_operators():
    operator = re.compile(r"""["']\$(?!ref|defs)[a-z][a-zA-Z]+["']""")
    root = Path(__file__).parents[2]
    sources = [
        path
        for folder in ("service", "workers", "dashboard", "parley")
        for path in (root / folder).rglob("*.py")
    ]
    assert len(sources) > 100
    assert [path.name for path in sources if operator.search(path.read_text())] == []


def test_a_reserved_lease_is_taken_by_its_first_write_and_lapses_like_any_other(context, handle):
    handle(count)
    assert CHORES.reserve(context.db, context.db[CHORES].find_one("x"), Queue.ASKS) is None
    deliver(context)
    idle = context.db[CHORES].find_one("x")
    first, second = (CHORES.reserve(context.db, idle, Queue.ASKS) for _ in range(2))
    assert [first.renew(COUNT), second.renew(COUNT), second.commit(COUNT)] == [True, False, False]
    assert CHORES.claim(context.db, "x") is None
    pass_time(context, 21)
    assert (runs(context), first.commit(COUNT)) == (3, False)


@pytest.mark.parametrize("has_run", [False, True])
def test_a_reserved_lease_is_lost_to_a_wake(context, handle, has_run):
    handle(count)
    deliver(context)
    reserved = CHORES.reserve(context.db, context.db[CHORES].find_one("x"), Queue.ASKS)
    CHORES.wake(context.db, "x")
    deliver(context, most=has_run)
    assert not reserved.renew(COUNT) and not reserved.is_taken
    deliver(context)
    assert runs(context) == 2
