"""The processes of a cluster that a benchmark started, by what they do."""

from collections import defaultdict
from contextlib import suppress

import psutil

from tests.support.cluster import RunningCluster

_MARKS = {
    "mongod": "mongo",
    "redis-server": "redis",
    "workers.sandbox": "sandbox",
    "workers.reconciler": "reconciler",
    "workers.worker": "worker",
    "dashboard.server": "dashboard",
}


def by_role(cluster: RunningCluster) -> dict[str, list[psutil.Process]]:
    """A worker's pool and Gunicorn's children have roles of their own, which end in "process"."""
    roles = defaultdict(list, supervisor=[psutil.Process(cluster.process.pid)])
    for process in cluster.descendants():
        with suppress(psutil.NoSuchProcess):
            command = " ".join(process.cmdline())
            role = next((role for mark, role in _MARKS.items() if mark in command), None)
            if role in ("worker", "dashboard") and process.ppid() != cluster.process.pid:
                role += " process"
            if role:
                roles[role].append(process)
    return roles


def memory(processes: list[psutil.Process]) -> int:
    """In bytes, with each shared page divided among those that share it."""
    total = 0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += process.memory_full_info().pss
    return total
