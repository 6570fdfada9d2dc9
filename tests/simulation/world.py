"""A world in which one seed decides every message, every fault and the order of every database operation.

The real handlers run on real Mongo. Each job or request is a greenlet that hands control back before each
operation, where it may be overtaken, frozen past its lease, or killed. The clock moves only when told to.
"""

from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from random import Random

from greenlet import GreenletExit, getcurrent, greenlet
from pymongo import WriteConcern
from pymongo.errors import BulkWriteError

from service.context import Context
from store.database import Database
from tests.support.post import Post
from workers import jobs
from workers.reconciler import reconcile

MAX_RUNNING = 4
PAST_ANY_LEASE = 25
EPOCH = datetime(2100, 1, 1, tzinfo=UTC)  # Far enough ahead that no index expires a document.

_BULK_WRITES = ("insert_many", "bulk_write")


@dataclass
class Faults:
    """The chance of each fault: `drop` and `repeat` per message, `linger` per job, and the rest per
    operation."""

    drop: float = 0
    repeat: float = 0
    overtake: float = 0
    freeze: float = 0
    kill: float = 0
    linger: float = 0  # It waits just before its last write, while the rest of the world goes on.


class Killed(GreenletExit):
    """Stands for `kill -9`, so no handler catches it."""


def _ends_a_lease(name, arguments):
    return name == "update_one" and "job.holder" in arguments[1].get("$unset", ())


class PausingCollection:
    def __init__(self, collection, world):
        self._collection, self._world = collection, world

    def with_options(self, **_):
        return self

    def __getattr__(self, name):
        def operation(*arguments, **options):
            perform, was_alive = (
                getattr(self._collection, name),
                not getattr(getcurrent(), "is_killed", False),
            )
            try:
                self._world.pause(f"{self._collection.name}.{name}", _ends_a_lease(name, arguments))
            except Killed:
                if was_alive and name in _BULK_WRITES and (part := self._world.some_of(list(arguments[0]))):
                    with suppress(BulkWriteError):
                        perform(part, **options)
                raise
            return perform(*arguments, **options)

        return operation


class SimulatedDatabase(Database):
    """Shares a real database's connection. Mongo never dies here, so no write waits for its journal."""

    def __init__(self, real, world):
        self._real, self._world, self._collections = real, world, {}
        self.mongo, self.notify = real.mongo, world.send

    def __getitem__(self, table):
        if table not in self._collections:
            unjournalled = self._real[table].with_options(write_concern=WriteConcern(j=False))
            self._collections[table] = PausingCollection(unjournalled, self._world)
        return self._collections[table]

    def now(self):
        self._world.time += timedelta(milliseconds=1)
        return self._world.time


class World:
    def __init__(self, real, seed):
        self.rng, self.faults, self.time = Random(seed), Faults(), EPOCH
        self.post = Post()
        self.context = Context(SimulatedDatabase(real.db, self), self.post, real.settings)
        self.trace = []
        self.killed_late = False  # A task has been killed after it ran for longer than any lease.
        self.running, self.frozen, self.lingering = [], [], []
        self._scheduler, self._unharmed = getcurrent(), False

    def chance(self, probability):
        return self.rng.random() < probability

    def some_of(self, rows):
        return rows[: self.rng.randrange(len(rows))] if rows else []

    def send(self, *message):
        if not self.chance(self.faults.drop):
            self.post.waiting += [message] * (1 + self.chance(self.faults.repeat))

    def pause(self, operation, is_last):
        task = getcurrent()
        if getattr(task, "is_killed", False):
            raise Killed  # A killed process runs no `finally`.
        if task is not self._scheduler and not self._unharmed:
            task.is_ending = is_last
            self._scheduler.switch()
            self.trace.append(f"{task.name}: {operation}")

    @contextmanager
    def unharmed(self):
        self._unharmed = True
        try:
            yield
        finally:
            self._unharmed = False

    def start(self, name, function):
        task = greenlet(function)
        task.name, task.began = name, self.time
        self.running.append(task)
        return task

    def busy(self):
        return bool(self.running or self.post.waiting)

    def step(self):
        """Deliver a message, any of those that wait, or let a task run until a fault befalls it."""
        if self.post.waiting and len(self.running) < MAX_RUNNING and (not self.running or self.chance(0.5)):
            self.post.waiting.rotate(self.rng.randrange(len(self.post.waiting)))
            kind, queue, job_id = self.post.waiting.popleft()
            self.start(f"{kind} {job_id}", lambda: jobs.run(self.context, kind, job_id, [queue]))
        if self.running:
            self._run(self.running.pop(self.rng.randrange(len(self.running))))

    def pass_time(self, seconds):
        self.time += timedelta(seconds=seconds)
        self.trace.append(f"{seconds} s pass")
        reconcile(self.context)

    def thaw(self):
        if self.frozen:
            self.running.append(self.frozen.pop(self.rng.randrange(len(self.frozen))))

    def move_on(self):
        if self.lingering:
            self.running.append(self.lingering.pop(self.rng.randrange(len(self.lingering))))

    def _run(self, task):
        task.switch()
        while not task.dead:
            if self.chance(self.faults.kill):
                self.trace.append(f"{task.name}: killed")
                self.killed_late |= self.time - task.began >= timedelta(seconds=PAST_ANY_LEASE)
                task.is_killed = True
                task.throw(Killed)
            elif self.chance(self.faults.freeze):
                self.trace.append(f"{task.name}: frozen")
                return self.frozen.append(task)
            elif task.is_ending and self.chance(self.faults.linger):
                return self.lingering.append(task)
            elif self.chance(self.faults.overtake):
                return self.running.append(task)
            else:
                task.switch()
        return None
