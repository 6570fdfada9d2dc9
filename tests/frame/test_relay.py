"""One task goes on to the job that it has unblocked."""

import pytest

from broker_config.queues import Queue
from service.studies import claims, questions
from store.studies.tables import ASKS
from tests.studies.lab import Lab, onion, peeling
from tests.support.post import deliver
from workers.relay import MAX_JOBS_PER_TASK, Relay


@pytest.fixture
def work(context, monkeypatch):
    """Delivers every message as a worker of some queues would. Gives the kind and id of each."""
    monkeypatch.setattr(context.db, "relay", context.db.relay)

    def deliver_all(*queues):
        relay, tasks = Relay(context, queues), []
        while context.bus.waiting:
            kind, _, job_id = context.bus.waiting.popleft()
            tasks.append((kind, job_id))
            relay.run(kind, job_id)
        return tasks

    return deliver_all


@pytest.mark.parametrize(
    ("queues", "tasks"),
    [
        ([Queue.ASKS, Queue.HUMANS], ["turns"]),
        ([Queue.HUMANS], ["turns", "asks"]),
        ([], ["turns", "asks", "turns"]),
    ],
)
def test_an_answer_leads_to_the_next_turn_with_a_task_only_for_another_queue(context, work, queues, tasks):
    lab = Lab(context)
    lab.ask("open (this)")
    claims.submit(context, lab.person("ann"), lab.claim().id, "view #0")
    assert [kind for kind, _ in work(*queues)] == tasks
    assert lab.claim().transcript[-1] == "this"


def test_each_ask_begins_as_a_task_and_a_long_way_back_up_takes_several(context, work):
    lab, depth = Lab(context), 3 * MAX_JOBS_PER_TASK
    lab.finish(lab.ask(onion(3)), peeling)
    question = questions.ask(context, onion(depth), lab.id)
    deliver(context, most=1)
    tasks = [job_id for _, job_id in work(Queue.ASKS, Queue.HUMANS)]
    assert set(tasks) == {ask["_id"] for ask in lab.find(ASKS, question=question)}
    assert (len(tasks), lab.question(question).answer) == (depth + 2, "core")
