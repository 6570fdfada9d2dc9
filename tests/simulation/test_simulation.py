"""The seeded simulation of the ledger. `SEEDS=1000-4999` runs other seeds, and `SEEDS=17` one."""

import logging
import os
import secrets
from random import Random

import pytest
from cachetools import LRUCache

from service.studies import gold
from store.jobs import Lease
from store.orphans import questions as orphans
from store.studies import asks, assignment, entries, values
from store.withdrawals import erasing
from tests.simulation.curator import Curator
from tests.simulation.laws import LAWS
from tests.simulation.study import SimulatedStudy, parrot
from tests.simulation.world import World
from tests.support import ledger
from workers import jobs
from workers.studies import hooks, publishing, run

FIRST, _, LAST = os.environ.get("SEEDS", "0-199").partition("-")
SEEDS = range(int(FIRST), int(LAST or FIRST) + 1)


def simulate(context, seed):
    """Gives the trace. The small window and short runs reach the paths that only large questions would."""
    ledger.empty(context)
    jobs.kinds()  # The real learners register first, so that they are the ones set aside.
    world, ids = World(context, seed), Random(seed)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(secrets, "token_hex", lambda size: ids.randbytes(size).hex())
        cached = world.rng.choice([1, 1000, 1000])
        patch.setattr(values, "_cache", LRUCache(cached))
        patch.setattr(entries, "_cache", LRUCache(cached))
        patch.setattr(hooks, "advisers", [parrot])
        patch.setattr(hooks, "entry_listeners", [])
        patch.setattr(hooks, "retraction_listeners", [])
        patch.setattr(hooks, "guess_checkers", [])
        patch.setattr(values, "MAX_CARRIED", world.rng.choice([0, values.MAX_CARRIED, values.MAX_CARRIED]))
        patch.setattr(gold, "random", world.rng)
        patch.setattr(asks, "WINDOW", world.rng.choice([1, 2, 32]))
        patch.setattr(run, "SHORT_SLICE", world.rng.choice([2, 7, 100, 100]))
        patch.setattr(run, "SLICE_SECONDS", world.rng.choice([0, 0.2]))
        patch.setattr(run, "LARGE_CHILD", run.SHORT_SLICE)
        causes, fail = [], Lease.fail  # They are noted at once, since a withdrawal erases the stored ones.
        patch.setattr(Lease, "fail", lambda lease, cause: causes.append(cause) or fail(lease, cause))
        try:
            study = SimulatedStudy(world)
            study.play()
            assert all("died" in each for each in causes), causes
            for law in LAWS:
                law(study)
        except Exception as error:
            error.add_note(f"Seed {seed} failed. Again: SEEDS={seed} bin/test tests/simulation -k laws")
            print(*world.trace, sep="\n")
            raise
    return world.trace


@pytest.mark.parametrize(
    "seed", [*SEEDS[:10], *(pytest.param(n, marks=pytest.mark.slow) for n in SEEDS[10:])]
)
def test_the_laws_hold_through_any_faults(_ledger, seed, caplog):
    simulate(_ledger, seed)
    assert not [each.exc_text for each in caplog.records if each.levelno >= logging.ERROR and each.exc_info]


@pytest.mark.slow
def test_a_seed_gives_the_same_run_each_time(_ledger):
    assert simulate(_ledger, 3) == simulate(_ledger, 3) != simulate(_ledger, 4)


def lose_a_wake_that_comes_during_a_run(patch):
    write = Lease._write

    def write_though_woken(lease, update, where=None):
        return write(lease, update, None if "job.wakes" in (where or {}) else where)

    patch.setattr(Lease, "_write", write_though_woken)


def publish_an_outbox_only_once(patch):
    publish, seen = publishing.publish, set()

    def publish_if_new(db, ask, answered):
        if (mark := (ask.id, ask.start, len(ask.results or ()), ask.state)) not in seen:
            seen.add(mark)
            publish(db, ask, answered)

    patch.setattr(publishing, "publish", publish_if_new)


def give_a_turn_to_whoever_asks(patch):
    patch.setattr(assignment, "_under", lambda k: {})


def keep_what_is_deleted(patch):
    patch.setattr(orphans, "remove", lambda db, study_id: iter(()))


def erase_nothing_in_a_withdrawal(patch):
    patch.setattr(erasing, "_erase_trees", lambda db, trees: iter(()))


def is_caught(context, seed):
    try:
        simulate(context, seed)
    except AssertionError as error:
        return f"Seed {seed} failed" in error.__notes__[0]
    return False


@pytest.mark.parametrize(
    "plant",
    [
        publish_an_outbox_only_once,
        give_a_turn_to_whoever_asks,
        keep_what_is_deleted,
        erase_nothing_in_a_withdrawal,
    ],
)
@pytest.mark.slow
def test_a_planted_bug_is_caught_and_its_seed_printed(_ledger, monkeypatch, plant):
    plant(monkeypatch)
    assert any(is_caught(_ledger, seed) for seed in range(200))


@pytest.mark.slow
def test_a_planted_lost_wake_is_caught_on_half_the_seeds(_ledger, monkeypatch):
    """Nothing is deleted or withdrawn here, since that can remove the very job whose wake was lost."""
    monkeypatch.setattr(Curator, "move", lambda curator, who: curator.moves[who].clear())
    lose_a_wake_that_comes_during_a_run(monkeypatch)
    caught = sum(is_caught(_ledger, seed) for seed in range(40))
    assert caught >= 20, caught
