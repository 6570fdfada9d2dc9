"""An ask runs until it needs a person or a learner, and studies share the workers."""

from collections import Counter

import pytest

from service import health
from service.participants import claims
from service.studies import questions, studies
from service.studies.openings import opening
from store.jobs import MAX_ATTEMPTS
from store.studies import asks
from store.studies.records import NewQuestion
from store.studies.tables import ASKS, TURNS
from store.studies.turns import MOST_URGENT_ANSWERS
from tests.studies.lab import PARITY_LESSONS, Lab, onion, parity, parity_of, peeling, sum_of, summing
from tests.support.ledger import pass_time
from tests.support.post import deliver
from workers import jobs
from workers.reconciler import reconcile
from workers.studies import run
from workers.studies.questions import SHORT_QUESTION


def taught(context, **settings):
    lab = Lab(context, **settings)
    for lesson in PARITY_LESSONS:
        lab.finish(lab.ask(lesson), parity)
    return lab


def add(lab, *texts):
    return questions.add(lab.context, lab.id, [NewQuestion(each) for each in texts])


def tasks(context):
    """Delivers all, and counts the tasks by kind."""
    counts = Counter()
    while context.bus.waiting:
        counts[context.bus.waiting[0][0]] += deliver(context, most=1)
    return counts


def tree(lab, question):
    nodes = {ask["_id"]: ask for ask in lab.find(ASKS, question=question)}
    shape = sorted(
        (ask["path"], ask["depth"], ask["text"], ask["reply"], ask["turns"]) for ask in nodes.values()
    )
    steps = lab.steps(question)
    said = [
        (nodes[s["ask"]]["path"], s["position"], s["observation"], s["action"], s["source"]) for s in steps
    ]
    return lab.question(question).answer, lab.question(question).turns, shape, sorted(said)


def test_children_that_the_memo_answers_are_finished_in_their_parents_task(context):
    lab = taught(context)
    [question] = add(lab, parity_of(1, 0, 1, 1))
    assert tasks(context) == {"questions": 1, "asks": 1}
    assert (lab.question(question).answer, len(lab.find(ASKS, question=question))) == ("odd", 7)
    assert lab.sources(question) == {"memo": 17}


@pytest.mark.parametrize("effects", [1, 5, 23])
@pytest.mark.slow
def test_the_tree_is_the_same_however_it_is_cut_into_tasks(context, monkeypatch, effects):
    text, whole, single = parity_of(*range(11)), taught(context), taught(context, task_per_ask=True)
    expected = tree(whole, whole.ask(text))
    [question] = add(single, text)
    assert tasks(context)["asks"] >= 21
    assert tree(single, question) == expected
    monkeypatch.setattr(run, "SHORT_SLICE", effects)
    monkeypatch.setattr(run, "SLICE_SECONDS", 0)
    assert tree(whole, whole.ask(text)) == expected


@pytest.mark.slow
def test_a_slice_that_is_nearly_full_ends_after_a_large_child_and_so_leaves_fewer_tasks(context, monkeypatch):
    lab, counts, trees = taught(context), [], []
    monkeypatch.setattr(run, "SLICE_SECONDS", 60)
    monkeypatch.setattr(run, "SLICE_LENGTH", 100_000)
    for large in (10**9, 100):
        monkeypatch.setattr(run, "LARGE_CHILD", large)
        [question] = add(lab, parity_of(*range(256)))
        counts.append(tasks(context)["asks"])
        trees.append(tree(lab, question))
    assert trees[0] == trees[1] and counts[1] < 0.7 * counts[0], counts


@pytest.mark.slow
def test_a_slice_ends_before_its_outbox_outgrows_a_document(context):
    lab, long = Lab(context), "😀" * 100_000
    lab.finish(lab.ask(f"Read ({long})"), lambda shown: "reply read" if len(shown) > 1 else "view #0")
    wide = {"Wide #0": "\n".join(["ask Read #0"] * 60), "@0: Read #1": "view #1"}
    question = lab.ask(f"Wide ({long})")
    assert lab.finish(question, lambda shown: wide.get(shown[-1], "reply read")) == "read"
    assert len(lab.steps(question)) == 122


def test_a_turn_is_born_open_and_its_answer_goes_straight_to_its_ask(context):
    lab = Lab(context)
    add(lab, "Open (a)")
    assert tasks(context) == {"questions": 1, "asks": 1}
    claims.submit(context, lab.person("ann"), lab.claim().id, "view #0")
    assert (studies.summary(context, lab.id).open_turns, lab.entry("view #0") is not None) == (0, True)
    assert tasks(context) == {"turns": 1}
    assert lab.claim().transcript[-1] == "a"
    assert not lab.find(TURNS, **{"job.due": {"$exists": True}})


@pytest.mark.slow
def test_started_trees_are_finished_first(context):
    lab = Lab(context, memo=False)
    asked = add(lab, *(sum_of(n, 1) for n in range(40)))
    lab.run()
    lab.work(summing, "ann", "bob", "cy", most=20)
    assert [lab.question(each).answer for each in asked[:2]] == ["1", "2"]
    assert all(lab.claim(f"newcomer {n}") for n in range(30))


@pytest.mark.parametrize("load", ["import", "shared turn", "wide tree"])
@pytest.mark.slow
def test_a_busy_study_delays_another_by_one_window_at_most(context, load):
    busy, small = taught(context, task_per_ask=True), Lab(context)
    count = 10 * asks.WINDOW
    add(
        busy,
        *([parity_of(*range(count))] if load == "wide tree" else [f"in (box {n})?" for n in range(count)]),
    )
    if load == "shared turn":
        busy.run()
        claims.submit(context, busy.person("ann"), busy.claim().id, "reply #0")
    deliver(context, most=3 * asks.WINDOW)
    assert [queue for _, queue, _ in context.bus.waiting if queue != "asks"] == []
    assert 0 < len(context.bus.waiting) <= 3 * asks.WINDOW
    add(small, "One", "Two")
    assert deliver(context, most=7 * asks.WINDOW) and small.claim()
    assert context.bus.waiting


@pytest.mark.slow
def test_a_crowd_that_outruns_the_workers_leaves_the_humans_queue_to_others(context):
    busy, small = Lab(context, memo=False), Lab(context)
    add(busy, *["Open (a)"] * 10)
    small.ask("Open (b)")
    for lab in [busy] * 10 + [small]:
        claims.submit(context, lab.person("ann"), lab.claim().id, "view #0")
    queues = [queue for _, queue, _ in context.bus.waiting]
    assert queues == ["humans"] * MOST_URGENT_ANSWERS + ["asks"] * (10 - MOST_URGENT_ANSWERS) + ["humans"]


def test_what_a_person_waits_for_goes_by_its_own_queue_and_is_short(context):
    lab = Lab(context)
    lab.finish(lab.ask(onion(3)), peeling)
    [question] = add(lab, onion(300))
    while context.bus.waiting[0][1] == "humans":
        deliver(context, most=1)
    assert 0 < len(lab.steps(question)) <= run.SHORT_SLICE
    lab.run()
    assert lab.question(question).answer == "core"


def test_health_tells_when_due_jobs_are_not_moving(context, monkeypatch):
    def stalls():
        context.db.ahead += 45
        reconcile(context)
        return [each for each in health.check(context).problems if "not moving" in each]

    monkeypatch.setattr(health.Health, "processes", lambda self, queue: 1)
    first, _ = add(Lab(context), "One"), add(Lab(context), "Two")
    assert [stalls(), stalls()] == [[], ["Jobs are due but not moving in these queues: humans."]]
    assert jobs.kinds()["questions"].jobs.claim(context.db, first[0])
    assert not [each for each in health.check(context).problems if "not moving" in each]
    assert stalls()
    deliver(context)
    assert not stalls()


def test_imported_questions_start_without_jobs_of_their_own_unless_long_or_broken(context, monkeypatch):
    def refuse_one(asked, *rest):
        assert asked.text != "broken", "no opening"
        return opening(asked, *rest)

    monkeypatch.setattr("workers.studies.questions.opening", refuse_one)
    lab = Lab(context)
    broken, *_ = add(
        lab, "broken", "x" * (SHORT_QUESTION + 1), *(f"fine {n}" for n in range(2 * asks.WINDOW))
    )
    counts = tasks(context)
    assert (counts["questions"], counts["asks"]) == (2, 2 * asks.WINDOW + 1)
    assert len(lab.find(TURNS, state="open")) == 2 * asks.WINDOW + 1
    for _ in range(MAX_ATTEMPTS):
        pass_time(context, 20)
    assert "no opening" in lab.question(broken).reason
