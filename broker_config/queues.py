"""The queues, and which of them share a worker. Short work never waits behind bulk work."""

import os
from dataclasses import dataclass
from enum import StrEnum


class Queue(StrEnum):
    ASKS = "asks"
    HUMANS = "humans"
    LEARNERS = "learners"
    TRAINING = "training"
    TOURNAMENTS = "tournaments"
    PRACTICE = "practice"
    PAIRINGS = "pairings"


@dataclass(frozen=True)
class Pool:
    """One Celery worker: its queues, its processes, and how far it yields the CPU to the others."""

    name: str
    queues: tuple[Queue, ...]
    processes: int
    niceness: int = 0


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


POOLS = (
    Pool("humans", (Queue.HUMANS,), max(2, _cores() // 2)),
    Pool("asks", (Queue.ASKS,), _cores(), niceness=10),
    Pool("learners", (Queue.LEARNERS, Queue.TRAINING), 2, niceness=5),
    Pool("hosting", (Queue.PRACTICE, Queue.TOURNAMENTS), 2),
    Pool("pairings", (Queue.PAIRINGS,), _cores(), niceness=10),
)
