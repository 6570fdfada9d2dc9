"""Times 16 scripted people who each get a question and type an answer, beside a one-page oTree app.

It also gives the processor time of such a turn in a study with two conditions, from the import on.
"""

import statistics
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path

import click

from benchmarks import crowd, otree_peer
from benchmarks.harness import Scorecard, fresh_cluster
from benchmarks.over_http import Study, cluster_of, released
from tests.support.cluster import RunningCluster
from tests.support.waiting import wait_for

PEOPLE, ROUNDS, TARGET = 16, 3, 2.5
QUESTIONS = PEOPLE * otree_peer.ROUNDS


def _reply(_: Sequence[str]) -> str:
    return "reply It comes to 12."


def _add(study: Study, count: int) -> None:
    questions = [
        {"text": f"What is {n} plus {n % 97} in all?", "known": str(n + n % 97)} for n in range(count)
    ]
    study.cluster.api.post(
        f"/api/studies/{study.id}/questions", json={"questions": questions}
    ).raise_for_status()


def _finish(study: Study, runs: int) -> None:
    """Have the crowd work until every run is answered and graded."""
    with study.crowd(PEOPLE, _reply) as turns:
        wait_for(lambda: len(turns) >= runs, seconds=900)
    counts = f"/api/studies/{study.id}"
    wait_for(lambda: study.cluster.api.get(counts).json()["questions"].get("answered") == runs, 900, 0.1)


def rate(cluster: RunningCluster, count: int) -> float:
    """Give the answers in a second. As for oTree, the clock starts once the questions are ready."""
    study = Study(cluster)
    _add(study, count)
    wait_for(
        lambda: cluster.context.db.mongo["turns"].count_documents({"study": study.id}) == count, 900, 0.2
    )
    start = time.perf_counter()
    _finish(study, count)
    return count / (time.perf_counter() - start)


def processor_from_import(cluster: RunningCluster, count: int) -> float:
    """Give the seconds of processor time that the whole cluster spends on a turn, with two conditions."""
    study = Study(cluster, conditions=[{"name": "a"}, {"name": "b", "budget": 3}])
    before = sum(crowd.processor_seconds(cluster).values())
    _add(study, count)
    _finish(study, 2 * count)
    return (sum(crowd.processor_seconds(cluster).values()) - before) / (2 * count)


@click.command(help=__doc__)
@click.argument("otree", type=click.Path(exists=True, path_type=Path))
@released
def main(otree: Path, released: Path | None) -> None:
    with (
        Scorecard("One question, one answer") as report,
        otree_peer.serving(otree) as address,
        fresh_cluster() as cluster,
        cluster_of(released) if released else nullcontext() as earlier,
    ):
        sides: dict[str, Callable[[], float]] = {
            "Parley": lambda: rate(cluster, QUESTIONS),
            "oTree": lambda: otree_peer.rate(address, PEOPLE),
            "oTree with no websockets": lambda: otree_peer.rate(address, PEOPLE, websockets=False),
        }
        if earlier:
            sides["the earlier release"] = lambda: rate(earlier, QUESTIONS)
        for each in filter(None, (cluster, earlier)):  # Every side is warmed up first.
            rate(each, 100)
        otree_peer.rate(address, 1)
        rounds = [{name: measure() for name, measure in sides.items()} for _ in range(ROUNDS)]
        for name in sides:
            report.add(f"{name}, answers a second", ", ".join(f"{each[name]:.0f}" for each in rounds))
            if name != "Parley":
                ratio = statistics.median(each["Parley"] / each[name] for each in rounds)
                target = (f"{TARGET}", ratio >= TARGET) if name == "oTree" else ()
                report.add("  Parley's rate over that, the median", f"{ratio:.2f}", *target)
        whole, inside = processor_from_import(cluster, 500), sum(crowd.rush(cluster, 100).processor.values())
        figure = f"{1000 * whole:.1f} ms, and {1000 * inside:.1f} inside a tree"
        report.add("processor time a turn, from the import on", figure, "no more", whole <= inside)


if __name__ == "__main__":
    main()
