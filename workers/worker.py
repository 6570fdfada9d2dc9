"""Runs one Celery worker: `python -m workers.worker GROUP NAME QUEUES PROCESSES`."""

import faulthandler
import functools
import gc
import os
import signal
import sys
import warnings
from collections.abc import Callable
from contextlib import ExitStack, closing

from billiard import current_process
from billiard.pool import EX_RECYCLE
from celery import Celery, signals
from celery.exceptions import SecurityWarning

import scheme
from broker_config.celery_app import make_app, task_name
from broker_config.queues import Queue
from broker_config.settings import Settings
from service import logs
from service.context import Context
from service.recycling import IDLE_SECONDS, RECYCLER
from store import migrations
from store.database import Database, StoreFailure, explain
from store.errors import Conflict
from workers import jobs
from workers.membership import Membership

MAX_TASK_SECONDS = 3600  # A process that hangs is replaced; its job went to another when the lease ended.
LEARNERS_IDLE_SECONDS = 600  # A new process must build its models again.
NO_OP = "no_op"

_STDERR = 2
_SERVED = "WORKER_QUEUES"  # The environment variable by which a worker tells its pool processes.
_ALONE = dict.fromkeys(("quiet", "without_gossip", "without_mingle", "without_heartbeat"), True)


@functools.cache
def _context() -> Context:
    """Open the process's context. A pool process calls this after the fork, so it has its own connections."""
    return Context.open(Settings.from_environment())


def _queues() -> list[str]:
    """List the queues that this process serves. Celery does not tell a pool process that is spawned."""
    return os.environ.get(_SERVED, "").split()


def _task(kind: str) -> Callable[[str], None]:
    """Make the Celery task for one kind of job."""

    def task(job_id: str) -> None:
        # Celery's own time limit keeps a timer for each task until it would have fired, which is a leak.
        signal.alarm(MAX_TASK_SECONDS)
        try:
            jobs.start(_context(), kind, job_id, _queues())
        finally:
            signal.alarm(0)

    return task


def _no_op(job_id: str) -> None:
    """Do nothing. Benchmarks send this task to measure what Celery alone costs."""


def _end_if_orphaned(**_: object) -> None:
    """End a new pool process if its worker has already died, which Celery would not notice."""
    if os.getppid() != current_process()._parent_pid:
        os._exit(1)


def _end_at_alarm(**_: object) -> None:
    """Make the alarm log the process's stack and kill it, even inside compiled code."""
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    faulthandler.register(signal.SIGALRM, _STDERR, chain=True)


def _end_when_idle(**_: object) -> None:
    """Have a pool process replaced once it is idle. A message that crosses with its end is sent again."""
    has_models = Queue.LEARNERS in _queues()
    RECYCLER.watch(lambda: os._exit(EX_RECYCLE), LEARNERS_IDLE_SECONDS if has_models else IDLE_SECONDS)


class _WorkerApp(Celery):  # type: ignore[misc]
    """The Celery app of a worker.

    It sets itself up in `on_init`, because a pool process that is spawned, as on macOS, inherits nothing.
    """

    def on_init(self) -> None:
        logs.log_to_stderr()
        signals.setup_logging.connect(lambda **_: None, weak=False)  # Keeps Celery from replacing ours.
        signals.worker_process_init.connect(_end_if_orphaned)
        signals.worker_process_init.connect(_end_at_alarm)
        signals.worker_process_init.connect(_end_when_idle)
        self.task(_no_op, name=task_name(NO_OP))
        for kind in jobs.kinds():
            self.task(_task(kind), name=task_name(kind))


def main(group: str, name: str, queues: str, processes: str) -> None:
    """Check that this release matches the cluster, and then work on the given queues until told to stop."""
    warnings.simplefilter("ignore", SecurityWarning)  # About running as root, which is the user's choice.
    settings = Settings.from_environment()
    try:
        with closing(Database(settings.mongo_url)) as db:
            migrations.check_versions(db, scheme.LANGUAGE_VERSION)
    except (StoreFailure, Conflict) as error:
        sys.exit(str(explain(error) if isinstance(error, StoreFailure) else error))
    os.environ[_SERVED] = queues.replace(",", " ")
    app = make_app(settings.broker_url, _WorkerApp)
    membership = Membership(settings, group, name, queues.split(","), int(processes))
    with ExitStack() as stack:
        signals.worker_ready.connect(lambda **_: stack.enter_context(membership), weak=False)
        # Pool processes then go on sharing this one's pages, which a garbage collection would write to.
        signals.worker_before_create_process.connect(lambda **_: gc.freeze(), weak=False)
        worker = app.Worker(hostname=f"{name}@{group}", queues=queues, concurrency=int(processes), **_ALONE)
        worker.start()
    sys.exit(worker.exitcode)


if __name__ == "__main__":
    main(*sys.argv[1:])
