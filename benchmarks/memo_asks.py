"""Times a tree that the memo answers entirely, on the cluster and in the library, and one ten times as
large."""

import statistics
import time
from pathlib import Path
from random import Random

import click

from benchmarks import processes
from benchmarks.harness import Scorecard
from benchmarks.over_http import Study, cluster_of, released
from hch import HCH, Memoizer, StatelessAgent, parse_message
from tests.studies.lab import PARITY_LESSONS, parity, parity_of
from tests.support.cluster import RunningCluster

LEAVES = 2048
TARGET, GROWTH_TARGET = 2, 12


def in_library(text: str) -> float:
    """Return the seconds that the library takes to answer a question, when the memo has every screen."""

    def policy(observations: tuple[str, ...], actions: tuple[str, ...]) -> str:
        return parity([line for pair in zip(observations, [*actions, ""], strict=True) for line in pair][:-1])

    agent = HCH(Memoizer(StatelessAgent(policy)))
    for lesson in PARITY_LESSONS:
        agent.act(parse_message(lesson))
    start = time.perf_counter()
    agent.act(parse_message(text))
    return time.perf_counter() - start


def on_cluster(study: Study, text: str) -> tuple[float, int]:
    """Ask a question on the cluster. Return the seconds until its answer, and the bytes that it stored."""
    stats = study.cluster.context.db.mongo.command
    before, start = stats("dbStats")["dataSize"], time.perf_counter()
    assert study.answer(*study.add(text)) == ("odd" if text.count("odd") % 2 else "even")
    return time.perf_counter() - start, stats("dbStats")["dataSize"] - before


def taught(cluster: RunningCluster) -> Study:
    study = Study(cluster, turn_cap=10**6)
    study.teach(PARITY_LESSONS, parity)
    return study


def workers_memory(cluster: RunningCluster) -> float:
    return processes.memory(processes.by_role(cluster)["worker process"]) / 1e6


@click.command(help=__doc__)
@released
def main(released: Path | None) -> None:
    rng = Random(0)
    texts = [parity_of(*rng.choices([0, 1], k=leaves)) for leaves in [LEAVES] * 5 + [10 * LEAVES]]
    with Scorecard(f"A tree of {2 * LEAVES - 1:,} asks that the memo answers") as report:
        with cluster_of(None) as cluster:
            study = taught(cluster)
            rounds = [(in_library(text), *on_cluster(study, text)) for text in texts[:-1]]
            library, seconds, size = map(statistics.median, zip(*rounds, strict=True))
            memory = workers_memory(cluster)
            large = on_cluster(study, texts[-1])
            grown = workers_memory(cluster)
        report.add("the library", f"{library:.2f} s")
        figure = f"{seconds:.2f} s: {seconds / library:.1f} times; {size / 1e6:.0f} MB"
        report.add("the cluster", figure, f"at most {TARGET} times", seconds <= TARGET * library)
        for name, ratio in (("time", large[0] / seconds), ("storage", large[1] / size)):
            target = f"at most {GROWTH_TARGET} times"
            report.add(f"ten times as large, {name}", f"{ratio:.1f} times", target, ratio <= GROWTH_TARGET)
        report.add("the workers' memory after it", f"{grown:.0f} MB against {memory:.0f} MB", "flat")
        if released:
            with cluster_of(released) as cluster:
                before, size = on_cluster(taught(cluster), texts[0])
            report.add(
                "the earlier release", f"{before:.1f} s: {before / library:.0f} times; {size / 1e6:.0f} MB"
            )


if __name__ == "__main__":
    main()
