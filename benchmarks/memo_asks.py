"""Asks a second that the memo answers, against no-op Celery tasks a second on the same cluster."""

import statistics
import time
from random import Random

import click

from benchmarks.harness import Report, fresh_cluster, no_op_rate
from store.studies.tables import ASKS
from tests.studies.lab import PARITY_LESSONS, Lab, onion, parity, parity_of, peeling

TARGET = 0.1


def asks_a_second(lab: Lab, text: str) -> float:
    start = time.perf_counter()
    question = lab.ask(text)
    lab.finish(question)
    seconds = time.perf_counter() - start
    assert set(lab.sources(question)) == {"memo"}
    return len(lab.find(ASKS, question=question)) / seconds


@click.command(help=__doc__)
@click.option("--quick", is_flag=True, help="One round on smaller questions.")
def main(quick: bool) -> None:
    rounds, leaves, depth = (1, 512, 300) if quick else (3, 2048, 1000)
    rng, baseline, wide, deep = Random(0), [], [], []
    with fresh_cluster() as cluster:
        lab = Lab(cluster.context)
        for lesson in PARITY_LESSONS:
            lab.finish(lab.ask(lesson), parity)
        lab.finish(lab.ask(onion(3)), peeling)
        for _ in range(rounds):
            baseline.append(no_op_rate(cluster))
            wide.append(asks_a_second(lab, parity_of(*rng.choices([0, 1], k=leaves))))
            deep.append(asks_a_second(lab, onion(depth)))
    no_ops, tree, chain = map(statistics.median, (baseline, wide, deep))
    with Report("Questions answered wholly from the memo") as report:
        report.add("no-op tasks a second", f"{no_ops:,.0f}")
        report.add(f"asks a second, a tree of {2 * leaves - 1:,}", f"{tree:,.0f}")
        report.add("as a share of no-op tasks", f"{tree / no_ops:.3f}", f"{TARGET}", tree >= TARGET * no_ops)
        report.add(f"asks a second, a chain of {depth:,}, one at a time", f"{chain:,.0f}")


if __name__ == "__main__":
    main()
