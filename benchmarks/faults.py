"""Tournaments and a scripted study go on through real faults, and must end as a calm run does."""

import itertools
import statistics
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from random import Random

import click
import httpx
import psutil

from benchmarks.harness import Report, fresh_cluster
from benchmarks.load import Load, Results
from benchmarks.processes import by_role
from store.tournaments.packs import PACKS
from tests.support.cluster import RunningCluster
from tests.support.waiting import wait_for

KILLS = ("worker", "worker process", "sandbox", "reconciler", "dashboard", "redis", "mongo")
FLUSH = "flush Redis"
FREEZE = "freeze a worker past its lease"
FAULTS = (*(f"kill {role}" for role in KILLS), FLUSH, FREEZE)
RECOVERY_SECONDS = 180


@dataclass(frozen=True)
class Outcome:
    stormy: Results
    calm: Results
    wrong_answers: int
    acknowledged: int
    miscounted: int
    recoveries: dict[str, list[float]]
    last_seconds: float


def run(faults: int, seed: int, *, light: bool = False) -> Outcome:
    """A light load is for the short form: the same faults, with less to compute between them."""
    rng = Random(seed)
    rounds = itertools.chain.from_iterable(rng.sample(FAULTS, len(FAULTS)) for _ in itertools.count())
    recoveries = defaultdict(list)
    with fresh_cluster() as cluster:
        load = Load(cluster, think=(0.5, 1) if light else (0.05, 0.3), light=light)
        with load.crowd:
            _wait_for_progress(load)
            for fault in itertools.islice(rounds, faults):
                time.sleep(rng.random())
                recoveries[fault].append(_survive(cluster, load, fault, rng))
            last_seconds = load.finish()
        stormy, asked, miscounted = load.results(), load.asked(), load.miscounted()
    wrong = sum(not each["correct"] for each in asked)
    calm = _calm_run(load.tournaments, asked, light)
    return Outcome(stormy, calm, wrong, len(load.crowd.acknowledged), miscounted, recoveries, last_seconds)


def _calm_run(tournaments: int, asked: list[dict[str, str]], light: bool) -> Results:
    with fresh_cluster() as cluster:
        load = Load(cluster, light=light)
        for _ in range(tournaments):
            load.add_tournament()
        for question in asked:
            load.add_question(question["text"], question["known"])
        with load.crowd:
            load.finish()
        return load.results()


def _survive(cluster: RunningCluster, load: Load, fault: str, rng: Random) -> float:
    """Seconds from the fault until the victim is replaced, all is healthy, and both kinds of work move."""
    load.top_up()
    if fault == FREEZE:
        _freeze(rng.choice(wait_for(lambda: by_role(cluster)["sandbox"])).parent(), load)
    start = time.monotonic()
    if fault == FLUSH:
        cluster.flush_redis()
    elif fault != FREEZE:
        role = fault.removeprefix("kill ")
        before = wait_for(lambda: by_role(cluster)[role])
        victim = rng.choice(before)
        with suppress(psutil.NoSuchProcess):
            victim.kill()
        wait_for(lambda: load.top_up() or set(by_role(cluster)[role]) - set(before), RECOVERY_SECONDS)
    wait_for(lambda: _is_healthy(cluster), RECOVERY_SECONDS)
    _wait_for_progress(load)
    return time.monotonic() - start


def _freeze(player: psutil.Process, load: Load) -> None:
    player.suspend()
    try:
        end = time.monotonic() + PACKS.lease_seconds + 3
        wait_for(lambda: load.top_up() or time.monotonic() > end, every=5 if load.light else 0.5)
    finally:
        player.resume()


def _wait_for_progress(load: Load) -> None:
    load.top_up()
    before = load.progress()

    def has_moved() -> bool:
        load.top_up()
        return all(now > then for now, then in zip(load.progress(), before, strict=True))

    wait_for(has_moved, RECOVERY_SECONDS, every=0.1)


def _is_healthy(cluster: RunningCluster) -> bool:
    try:
        return cluster.api.get("/healthz").is_success
    except httpx.TransportError:
        return False


@click.command(help=__doc__)
@click.option("--faults", default=108, show_default=True)
@click.option("--seed", default=1, show_default=True)
def main(faults: int, seed: int) -> None:
    outcome = run(faults, seed)
    stormy, calm = outcome.stormy, outcome.calm
    with Report(f"{faults} faults, seed {seed}") as report:
        same = sum(a == b for a, b in zip(stormy.exports, calm.exports, strict=True))
        report.add(
            "exports equal to the calm run's",
            f"{same} of {len(calm.exports)}",
            "all",
            same == len(calm.exports),
        )
        same = (stormy.answers & calm.answers).total()
        report.add(
            "answers equal to the calm run's",
            f"{same} of {calm.answers.total()}",
            "all",
            stormy.answers == calm.answers,
        )
        report.add("wrong answers", str(outcome.wrong_answers), "0", not outcome.wrong_answers)
        report.add(
            "human steps",
            f"{stormy.human_steps:,}",
            f"{calm.human_steps:,}",
            stormy.human_steps == calm.human_steps,
        )
        figure = f"{outcome.miscounted} of {outcome.acknowledged:,}"
        report.add("acknowledged answers not counted once", figure, "0", not outcome.miscounted)
        for fault in FAULTS:
            if seconds := outcome.recoveries[fault]:
                figure = f"median {statistics.median(seconds):.1f} s, worst {max(seconds):.1f} s"
                report.add(f"recovery: {fault} ({len(seconds)})", figure)
        report.add("from the last recovery until all work had ended", f"{outcome.last_seconds:.0f} s")


if __name__ == "__main__":
    main()
