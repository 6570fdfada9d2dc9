"""Checks whether memory or open files grow under a long load of tournaments, scripted studies and page
views."""

import statistics
import time
from collections import defaultdict

import click
import psutil

from benchmarks.harness import Scorecard, fresh_cluster
from benchmarks.load import Load, Sizes
from benchmarks.processes import by_role, memory
from tests.support.cluster import RunningCluster

SAMPLE_SECONDS = 5
MEMORY_NOISE = 1.05
FILES_NOISE = 1.10  # Connection pools breathe with the load.
SERVERS = ("mongo", "redis")  # Not ours: Mongo's cache fills up to its limit as the data grows.


def _view_pages(cluster: RunningCluster, load: Load) -> None:
    played = f"/tournaments/load-{max(1, load.tournaments - 3)}"
    for path in ("/", "/metrics", f"/studies/{load.studies['people']}", "/tournaments", played):
        cluster.api.get(path, follow_redirects=True).raise_for_status()


def _by_part(cluster: RunningCluster) -> dict[str, list[psutil.Process]]:
    """Count Gunicorn's parent with its children. When they write to a page of its own, its PSS rises."""
    roles = by_role(cluster)
    roles["dashboard"] += roles.pop("dashboard process", [])
    return roles


def _quarters(samples: list[int]) -> tuple[float, float]:
    """Return the medians of the samples' second and last quarters. The first quarter is warming up."""
    quarter = len(samples) // 4
    return statistics.median(samples[quarter : 2 * quarter]), statistics.median(samples[-quarter:])


@click.command(help=__doc__)
@click.option("--minutes", default=20.0, show_default=True)
def main(minutes: float) -> None:
    sizes, files = defaultdict(list), defaultdict(list)
    with fresh_cluster() as cluster:
        load = Load(cluster, Sizes(think=(0.05, 0.3), question=6, programs=24))
        end = time.monotonic() + 60 * minutes
        with load:
            while (now := time.monotonic()) < end:
                while time.monotonic() < now + SAMPLE_SECONDS:
                    load.top_up()
                    time.sleep(0.2)
                _view_pages(cluster, load)
                for role, processes in _by_part(cluster).items():
                    sizes[role].append(memory(processes))
                    files[role].append(sum(each.num_fds() for each in processes if each.is_running()))
        matches, answers = load.progress()
    with Scorecard(f"{minutes:g} minutes: {matches:,} matches, {answers:,} answers") as report:
        for role in sizes:
            for what, samples, unit, noise in (
                ("MB", sizes, 1e6, MEMORY_NOISE),
                ("files", files, 1, FILES_NOISE),
            ):
                early, late = _quarters(samples[role])
                target = () if role in SERVERS else (f"at most {noise:.2f} times", late <= early * noise)
                report.add(f"{role}, {what}", f"{early / unit:,.0f}, then {late / unit:,.0f}", *target)


if __name__ == "__main__":
    main()
