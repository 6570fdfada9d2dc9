"""Builds the commands that start Parley's own processes: the workers, the reconciler and the dashboard.

The workers and the reconciler that one command starts are a worker group, and share its name.
"""

import socket
import sys
from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path

from broker_config.queues import POOLS, Queue
from broker_config.settings import Settings, cores
from hch.chat import keys
from parley.local.supervisor import Child
from store.errors import Refused

Logs = Callable[[str], Path | None]

DASHBOARD_PROCESSES = range(1, 257)
MOST_BY_DEFAULT = 16  # Each takes memory, and connections to Mongo.

_MODULE = [sys.executable, "-P", "-m"]  # -P: a `scheme.py` in the user's folder must not shadow ours.
# The processes are the parallelism. By default, glibc keeps a separate pool of freed memory for each thread.
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "1"}


def workers(
    settings: Settings,
    group: str,
    logs: Logs,
    queues: Collection[Queue],
    processes: int | None = None,
    *,
    reconciler: bool = False,
) -> Child:
    """Describe the process that forks a worker for each pool that serves any of `queues`."""
    check_keys()
    members = [
        f"{pool.name}:{served}:{processes or pool.processes}:{pool.niceness}"
        for pool in POOLS
        if (served := ",".join(queue for queue in pool.queues if queue in queues))
    ]
    command = [*_MODULE, "workers.worker_group", group, *members, *["reconciler"] * reconciler]
    return Child("workers", command, logs("workers"), _without_secret(settings))


def check_keys() -> None:
    """Refuse to start while a language model's key does not say which address it is for."""
    try:
        keys.by_address()
    except ValueError as error:
        raise Refused(str(error)) from None


def dashboard(settings: Settings, listener: socket.socket, logs: Logs) -> Child:
    """Describe the dashboard's process.

    The supervisor holds the socket, so requests wait in its backlog while the dashboard restarts.
    """
    command = [*_MODULE, "dashboard.server", str(listener.fileno()), str(dashboard_processes(settings))]
    environment = settings.as_environment() | _ONE_THREAD
    return Child("dashboard", command, logs("dashboard"), environment, sockets=[listener.fileno()])


def dashboard_processes(settings: Settings) -> int:
    """Say how many processes the dashboard runs, and refuse a setting that is out of range."""
    given = settings.dashboard_processes or str(min(cores(), MOST_BY_DEFAULT))
    if given not in map(str, DASHBOARD_PROCESSES):
        raise Refused(
            f"PARLEY_DASHBOARD_PROCESSES is {given!r}. Give a whole number from 1 to "
            f"{DASHBOARD_PROCESSES[-1]}, or unset it for one a core."
        )
    return int(given)


def _without_secret(settings: Settings) -> dict[str, str]:
    return replace(settings, admin_token="").as_environment() | _ONE_THREAD
