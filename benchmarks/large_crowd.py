"""Compares the delays of 1,000 scripted people who think for 10 to 30 s with those of 10.

Beside the 1,000, twice as many wait for work in the same study. Each question has one open turn at a time.
"""

import resource
import time
from dataclasses import dataclass

import click

from benchmarks.crowd import TAIL_TARGET, p95, processor_seconds, rush
from benchmarks.harness import Scorecard, fresh_cluster
from benchmarks.over_http import Study, Turn
from benchmarks.sharing import TARGET, turn_seconds
from tests.support.cluster import RunningCluster

THINK = (10, 30)


@dataclass(frozen=True)
class Load:
    """What was measured under one crowd."""

    arriving: list[Turn]  # The turns of the first minute, in whose first half everybody arrives.
    steady: list[Turn]  # The later ones, which were all claimed once everybody was there.
    cores: str
    small_study: float  # The seconds that a turn takes in another study.


def work(cluster: RunningCluster, busy: int, waiting: int, seconds: int) -> Load:
    """Let a crowd arrive within 30 s, finish the turns that it claimed meanwhile, and work for `seconds`."""

    def used() -> dict[str, float]:
        return processor_seconds(cluster) | {"the crowd itself": time.process_time()}

    study = Study(cluster, memo=False)
    study.add(*(f"Think about {number}" for number in range(busy)))
    with study.crowd(busy + waiting, lambda _: "reflect", THINK) as turns:
        time.sleep(2 * THINK[1])
        arriving, before = list(turns), used()
        time.sleep(seconds)
        cores = {role: (now - before.get(role, 0)) / seconds for role, now in used().items()}
        in_use = ", ".join(f"{role} {each:.2f}" for role, each in cores.items() if each > 0.01)
        return Load(arriving, turns[len(arriving) :], in_use, turn_seconds(cluster))


@click.command(help=__doc__)
@click.option("--people", default=1000, show_default=True, help="How many have work.")
@click.option("--seconds", default=45, show_default=True, help="How long each crowd is measured.")
def main(people: int, seconds: int) -> None:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    with Scorecard("A large crowd") as report, fresh_cluster() as cluster:
        resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))  # Each person has a connection.
        rush(cluster, 5)
        few, many = work(cluster, 10, 0, seconds), work(cluster, people, 2 * people, seconds)
        report.add("turns a second", f"{len(many.steady) / seconds:.0f}, of {2 * people / sum(THINK):.0f}")
        report.add("cores in use", many.cores)
        for request in ("claim", "submit"):
            small = p95(few.arriving + few.steady, request)
            for when, turns in (("as they arrive", many.arriving), ("later", many.steady)):
                large, name = p95(turns, request), f"{request}, 95th percentile, {when}"
                figure = f"{large:.0f} ms against {small:.0f} ms: {large / small:.1f} times"
                report.add(name, figure, f"at most {TAIL_TARGET}", large <= TAIL_TARGET * small)
        ratio = many.small_study / few.small_study
        figure = f"{1000 * many.small_study:.0f} ms: {ratio:.1f} times"
        report.add("a turn in a small study", figure, f"at most {TARGET}", ratio <= TARGET)


if __name__ == "__main__":
    main()
