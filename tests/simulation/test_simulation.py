"""The seeded simulation of the ledger. `SEEDS=1000-4999` runs other seeds, and `SEEDS=17` one."""

import logging
import os
import secrets
from random import Random

import pytest

from service.studies import gold
from store.jobs import Lease
from store.studies import asks, cache, entries, turns, values
from tests.simulation.laws import LAWS
from tests.simulation.study import JOBS, SimulatedStudy, parrot
from tests.simulation.world import World
from tests.support import ledger
from workers import jobs
from workers.studies import running, seam

FIRST, _, LAST = os.environ.get("SEEDS", "0-199").partition("-")
SEEDS = range(int(FIRST), int(LAST or FIRST) + 1)


def simulate(context, seed):
    """Gives the trace. The small window and short runs reach the paths that only large questions would."""
    ledger.empty(context)
    kinds = jobs.kinds()  # The real learners register first, so that they are the ones set aside.
    world, ids = World(context, seed), Random(seed)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(secrets, "token_hex", lambda size: ids.randbytes(size).hex())
        patch.setattr(jobs, "_kinds", {each.name: kinds[each.name] for each in JOBS})
        patch.setattr(cache, "MAX_ITEMS", world.rng.choice([1, 1000, 1000]))
        patch.setattr(values, "_cache", cache.Cache())
        patch.setattr(entries, "_cache", cache.Cache())
        patch.setattr(seam, "advisers", [parrot])
        patch.setattr(seam, "entry_listeners", [])
        patch.setattr(seam, "retraction_listeners", [])
        patch.setattr(gold, "random", world.rng)
        patch.setattr(asks, "WINDOW", world.rng.choice([1, 2, 32]))
        patch.setattr(running, "MAX_STEPS_PER_RUN", world.rng.choice([1, 50, 50]))
        try:
            study = SimulatedStudy(world)
            study.play()
            for law in LAWS:
                law(study)
        except Exception as error:
            error.add_note(f"Seed {seed} failed. Again: SEEDS={seed} bin/test tests/simulation -k laws")
            print(*world.trace, sep="\n")
            raise
    return world.trace


@pytest.mark.parametrize("seed", SEEDS)
def test_the_laws_hold_through_any_faults(_ledger, seed, caplog):
    simulate(_ledger, seed)
    assert not [each.exc_text for each in caplog.records if each.levelno >= logging.ERROR and each.exc_info]


def test_a_seed_gives_the_same_run_each_time(_ledger):
    assert simulate(_ledger, 3) == simulate(_ledger, 3) != simulate(_ledger, 4)


def lose_a_wake_that_comes_during_a_run(patch):
    write = Lease._write
    patch.setattr(Lease, "_write", lambda lease, update, where=None: write(lease, update))


def publish_an_outbox_only_once(patch):
    publish = running._publish
    patch.setattr(running, "_publish", lambda db, ask, outbox: "outbox" in ask or publish(db, ask, outbox))


def give_a_turn_to_whoever_asks(patch):
    patch.setattr(turns, "has_room", lambda db, participant_id, k: {"taken": {"$ne": participant_id}})


@pytest.mark.parametrize(
    "plant", [lose_a_wake_that_comes_during_a_run, publish_an_outbox_only_once, give_a_turn_to_whoever_asks]
)
def test_a_planted_bug_is_caught_and_its_seed_printed(_ledger, monkeypatch, plant):
    plant(monkeypatch)
    with pytest.raises(AssertionError, match=r"Seed \d+ failed"):
        for seed in range(200):
            simulate(_ledger, seed)
