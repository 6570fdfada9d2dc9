"""Scripted crowds on the permutation task, memo off: 16 with no think time, and 200 against 10 that think."""

import statistics
import time
from dataclasses import dataclass
from pathlib import Path

import click

from benchmarks import processes
from benchmarks.harness import Report
from benchmarks.memo_savings import human_turns
from benchmarks.over_http import Study, Turn, cluster_of, released
from hch.tasks import instance, oversee
from tests.support.cluster import RunningCluster

SPEED_TARGET, OPERATIONS_TARGET, TAIL_TARGET = 2.5, 15, 5


@dataclass(frozen=True)
class Rush:
    """Figures for each turn, from asking the questions to their last answer."""

    seconds: float
    operations: float
    processor: dict[str, float]
    is_exact: bool


def rush(cluster: RunningCluster, count: int) -> Rush:
    def meters() -> dict[str, float]:
        roles = processes.by_role(cluster).items()
        spent = {role: sum(sum(each.cpu_times()[:2]) for each in found) for role, found in roles}
        counters = cluster.context.db.mongo.command("serverStatus")["opcounters"]
        return spent | {"operations": sum(counters.values()), "seconds": time.perf_counter()}

    study, problems = Study(cluster, memo=False), [instance("permutation", 4, seed) for seed in range(count)]
    with study.crowd(16, oversee) as turns:
        before = meters()
        answers = [study.answer(each, every=0.2) for each in study.add(*(each.question for each in problems))]
        used = {name: (value - before[name]) / len(turns) for name, value in meters().items()}
    is_exact = answers == [each.answer for each in problems] and len(turns) == sum(map(human_turns, problems))
    return Rush(used.pop("seconds"), used.pop("operations"), used, is_exact)


def thinking(cluster: RunningCluster, size: int, seconds: float) -> list[Turn]:
    """They have more questions than they can finish."""
    study = Study(cluster, memo=False)
    study.add(*(instance("permutation", 4, seed).question for seed in range(3 * size)))
    time.sleep(size / 50)
    with study.crowd(size, oversee, think=(1, 3)) as turns:
        time.sleep(seconds)
        return list(turns)


def p95(turns: list[Turn], request: str) -> float:
    return statistics.quantiles([1000 * getattr(each, request) for each in turns], n=20)[-1]


def measure(report: Report, checkout: Path | None, crowds: tuple[int, ...], seconds: float) -> Rush:
    name = "earlier release" if checkout else "now"
    with cluster_of(checkout) as cluster:
        rush(cluster, 5)  # Every process loads what it needs.
        fast = rush(cluster, 150)
        report.add(
            f"{name}: 16 at once", f"{1 / fast.seconds:.0f} turns a second", "each once", fast.is_exact
        )
        ops = fast.operations
        report.add(
            "  Mongo operations a turn",
            f"{ops:.1f}",
            f"at most {OPERATIONS_TARGET}",
            ops <= OPERATIONS_TARGET,
        )
        spent = (f"{role} {1000 * each:.1f}" for role, each in fast.processor.items() if each >= 0.0001)
        report.add("  processor ms a turn", ", ".join(spent))
        few = thinking(cluster, 10, seconds) if crowds else []
        for size in crowds:
            many = thinking(cluster, size, seconds)
            report.add(
                f"  {size:,} who think", f"{len(many) / seconds:.0f} turns a second, of {size / 2:.0f}"
            )
            for request in ("claim", "submit"):
                ratio = p95(many, request) / p95(few, request)
                figure = f"{p95(many, request):.1f} ms against {p95(few, request):.1f} ms: {ratio:.1f} times"
                report.add(
                    f"  {request}, 95th percentile",
                    figure,
                    f"at most {TAIL_TARGET} times",
                    ratio <= TAIL_TARGET,
                )
    return fast


@click.command(help=__doc__)
@released
@click.option("--crowd", "crowds", type=int, multiple=True, default=[200], help="Compare this many with 10.")
@click.option("--seconds", default=20, help="How long each crowd that thinks works. With 0, none does.")
def main(released: Path | None, crowds: tuple[int, ...], seconds: int) -> None:
    with Report("Scripted crowds") as report:
        now = measure(report, None, crowds if seconds else (), seconds)
        if released:
            ratio = measure(report, released, crowds[:1] if seconds else (), seconds).seconds / now.seconds
            report.add(
                "turns a second, against it",
                f"{ratio:.1f} times",
                f"{SPEED_TARGET} times",
                ratio >= SPEED_TARGET,
            )


if __name__ == "__main__":
    main()
