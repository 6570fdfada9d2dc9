"""Lets one Celery task go on to the job that its own has just unblocked.

An answer leads to three jobs: its turn settles, its ask goes on, and the next turn opens. As three tasks,
they would keep a person waiting for the whole queue three times.
"""

from collections.abc import Collection

from service.context import Context
from workers import jobs

MAX_JOBS_PER_TASK = 8


class Relay:
    """For a process that runs one task at a time. What it does not run itself goes as a message."""

    def __init__(self, context: Context, queues: Collection[str]) -> None:
        self._context = context
        self._queues = queues
        self._next: tuple[str, str] | None = None
        self._room = 0
        context.db.relay = self._offer

    def run(self, kind: str, job_id: str) -> None:
        self._next, self._room = (kind, job_id), MAX_JOBS_PER_TASK
        while job := self._next:
            self._next, self._room = None, self._room - 1
            jobs.run(self._context, *job)

    def _offer(self, kind: str, queue: str, job_id: str) -> None:
        if self._room and self._next is None and queue in self._queues:
            self._next = (kind, job_id)
        else:
            self._context.db.notify(kind, queue, job_id)
