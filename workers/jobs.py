"""Runs jobs: it takes a lease, calls the job's handler, and commits.

Each folder of `workers/` registers its handlers and sweeps in its own `tasks.py`.
"""

import functools
import importlib
import logging
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from service import logs
from service.context import Context
from service.recycling import RECYCLER
from store.database import StoreAway
from store.jobs import MAX_ATTEMPTS, Jobs, Lease
from store.studies import deletions
from store.withdrawals import records as withdrawals

Handler = Callable[[Context, Lease], None]
GiveUp = Callable[[Context, Lease, str], None]
Shortcut = Callable[[Context, str], bool]
Sweep = Callable[[Context], None]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Kind:
    """One kind of job: its collection, its handler, and what to do when it fails for good."""

    jobs: Jobs
    handle: Handler
    give_up: GiveUp | None
    waits: bool = False
    shortcut: Shortcut | None = None


_kinds: dict[str, Kind] = {}
_sweeps: list[Sweep] = []


def handles(
    jobs: Jobs, give_up: GiveUp | None = None, *, waits: bool = False, shortcut: Shortcut | None = None
) -> Callable[[Handler], Handler]:
    """Register a function as the handler of `jobs`. If it returns without ending its lease, the job commits.

    `give_up` is called with the cause just before a job fails for good, and may be called twice. If it
    commits the lease, the job has not failed. A job that `waits` on the network runs in a thread, and so does
    not occupy a worker.

    `shortcut` is called with the job's id before a lease is taken. If it gives True, the handler is skipped.
    """

    def register(handle: Handler) -> Handler:
        _kinds[jobs.name] = Kind(jobs, handle, give_up, waits, shortcut)
        return handle

    return register


def sweep(function: Sweep) -> Sweep:
    """Have the reconciler call a function every second or so. It must be quick, and safe to repeat."""
    _sweeps.append(function)
    return function


def kinds() -> dict[str, Kind]:
    """Give every kind of job, by name."""
    _load_areas()
    return _kinds


def sweeps() -> list[Sweep]:
    _load_areas()
    return _sweeps


@functools.cache
def _load_areas() -> None:
    for module in sorted(Path(__file__).parent.glob("*/tasks.py")):
        importlib.import_module(f"workers.{module.parent.name}.tasks")


def start(context: Context, kind_name: str, job_id: str, queues: Sequence[str]) -> None:
    """Act on one message. A job that `waits` runs in a thread, and its lease lapses if the process ends."""
    if kinds()[kind_name].waits:
        threading.Thread(target=run, args=(context, kind_name, job_id, queues), daemon=True).start()
    else:
        run(context, kind_name, job_id, queues)


def run(context: Context, kind_name: str, job_id: str, queues: Sequence[str] = ()) -> None:
    """Claim a job and attempt it. This does nothing if it is not due, is held, or is in none of `queues`."""
    kind = kinds()[kind_name]
    RECYCLER.begin()
    try:
        if _took_shortcut(context, kind, job_id):
            return
        if lease := kind.jobs.claim(context.db, job_id, queues):
            attempt(context, lease, kind.handle)
    except StoreAway as error:
        log.warning("Mongo is away (%s); %s %s will run again", type(error).__name__, kind_name, job_id)
    finally:
        RECYCLER.end()


def _took_shortcut(context: Context, kind: Kind, job_id: str) -> bool:
    try:
        return bool(kind.shortcut and kind.shortcut(context, job_id))
    except StoreAway:
        raise
    except Exception:
        log.exception("the shortcut for %s %s failed", kind.jobs.name, job_id)
        return False


def attempt(context: Context, lease: Lease, handle: Handler) -> None:
    """Call the handler of a leased job. After an error the job is tried again, up to `MAX_ATTEMPTS` times."""
    kind = kinds()[lease.jobs.name]
    with logs.about(str(lease.document.get(kind.jobs.subject))):
        if lease.attempt > MAX_ATTEMPTS:
            _give_up(context, kind, lease, lease.last_error or "Its worker died or hung at every attempt.")
            return
        try:
            handle(context, lease)
            if not lease.ended:
                lease.commit()
        except StoreAway:
            lease.abandon("Mongo was away.", counts=False)
        except Exception as error:
            _end_failed_attempt(context, kind, lease, error)
        deletions.clear_after(lease)
        withdrawals.look_again(lease)


def _end_failed_attempt(context: Context, kind: Kind, lease: Lease, error: Exception) -> None:
    """Have a job tried again, or give it up. An error is expected of a job that was deleted as it ran."""
    if not deletions.is_outlived(lease):
        log.error("attempt %d at %s %s failed", lease.attempt, kind.jobs.name, lease.id, exc_info=error)
    cause = f"{type(error).__name__}: {error}"
    if lease.attempt < MAX_ATTEMPTS:
        lease.abandon(cause)
    else:
        _give_up(context, kind, lease, cause)


def _give_up(context: Context, kind: Kind, lease: Lease, cause: str) -> None:
    try:
        if kind.give_up:
            kind.give_up(context, lease, cause)
    except StoreAway:
        raise
    except Exception:
        log.exception("giving up on %s %s failed too", kind.jobs.name, lease.id)
    if lease.fail(cause):
        log.error("%s %s has failed for good: %s", kind.jobs.name, lease.id, cause)
