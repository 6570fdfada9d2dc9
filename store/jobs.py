"""Defines jobs, which are documents that a worker must look at, and the leases under which workers do so.

The state lives in the document's `job` field, so that it changes in the same write as the rest.

- Work is outstanding exactly while `job.due` exists. At that time the reconciler sends a message again.
- At most one lease is live. A commit takes effect only while `job.holder` is still the lease's own.
- No wake is lost: a job that is woken while it runs stays outstanding after the commit.
- Every claim counts as an attempt until a commit, so a job that always fails or kills its worker ends,
  with `job.failure` set. It stays ended until it is retried.

A message can come twice, late or early, so a handler decides from the document alone what is left to do.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pymongo import IndexModel, ReturnDocument

from store.database import Database, Document, Table, all_tables, new_id
from store.writes import ABSENT, EXISTS, chunks, insert_new, unjournalled

Update = Mapping[str, Mapping[str, Any]]

MAX_ATTEMPTS = 5
TICK_SECONDS = 0.5  # Between the reconciler's rounds.
RESEND_SECONDS = 10  # While its queue is busy. It doubles with each resend, up to the next limit.
MAX_RESEND_SECONDS = 300
LOST_SECONDS = 2  # A message this old, whose queue is empty, is lost.
MAX_CAUSE_LENGTH = 2000

NOT_WAITING = {"$or": [{"job.due": ABSENT}, {"job.holder": EXISTS}]}
"""Leaves out a job that is waiting to start. That needs no wake, since it will see what is written now."""

_OUTSTANDING = {"job.due": {"$exists": True}}
_RELEASE = {"job.holder": "", "job.until": ""}


@dataclass(frozen=True)
class FailedJob:
    """A job that failed at every attempt, with the question or tournament it belongs to, and the cause."""

    kind: str
    id: str
    subject: str
    cause: str


class Jobs(Table):
    """A collection whose documents are jobs. Its name is also that of its Celery task.

    `subject` is the field that holds the id of the question or tournament that a job belongs to.
    """

    def __init__(
        self, name: str, *indexes: IndexModel, queue: str, subject: str = "_id", lease_seconds: float = 20
    ) -> None:
        due = IndexModel(["job.queue", "job.due"], partialFilterExpression=_OUTSTANDING)
        super().__init__(name, due, IndexModel("job.failure", sparse=True), *indexes)
        self.queue = queue
        self.subject = subject
        self.lease_seconds = lease_seconds

    def new_job(self, db: Database, queue: str | None = None) -> Document:
        """Return the `job` field for a new document whose job is due at once."""
        return {"queue": queue or self.queue, "sent": db.now(), "due": db.after(RESEND_SECONDS)}

    def add(self, db: Database, documents: Iterable[Document], queue: str | None = None) -> int:
        """Store new jobs and send a message for each, skipping any whose `_id` exists. Return how many are
        new."""
        job = self.new_job(db, queue)
        new = insert_new(db[self], [{**document, "job": job} for document in documents])
        for row in new:
            db.notify(self.name, job["queue"], row["_id"])
        return len(new)

    def add_held(self, db: Database, document: Document) -> "Lease":
        """Store a new job whose lease is the caller's. A worker takes it up only if that lease runs out."""
        until = db.after(self.lease_seconds)
        job = {"queue": self.queue, "holder": new_id(), "until": until, "due": until, "attempts": 1}
        db[self].insert_one(held := {**document, "job": job})
        return Lease(db, self, held)

    def wake(
        self,
        db: Database,
        job_id: str,
        update: Update | None = None,
        *,
        where: Document | None = None,
        queue: str | None = None,
        delay: float = 0,
    ) -> bool:
        """Apply `update` and make the job due, in one write. Return False if no document matches `where`."""
        queue = queue or self.queue
        change = _merge(update, _waking(db, queue, delay))
        matched = db[self].update_one({"_id": job_id, **(where or {})}, change).matched_count == 1
        if matched and not delay:
            db.notify(self.name, queue, job_id)
        return matched

    def wake_all(
        self,
        db: Database,
        where: Document,
        update: Update | None = None,
        *,
        queue: str | None = None,
        order: str | None = None,
        most: int = 0,
    ) -> int:
        """Wake the jobs that match `where`, or only the first `most` in `order`. Return how many were
        woken."""
        queue = queue or self.queue
        found = db[self].find(where, ["_id"], sort=[(order, 1)] if order else None, limit=most)
        job_ids = [each["_id"] for each in found]
        for some in chunks(job_ids):
            db[self].update_many({"_id": {"$in": some}}, _merge(update, _waking(db, queue, 0)))
            for job_id in some:
                db.notify(self.name, queue, job_id)
        return len(job_ids)

    def make_due(self, db: Database, job_id: str, update: Update, where: Document, queue: str) -> bool:
        """Wake a job without sending its message, for a caller that will send it after further writes."""
        change = _merge(update, _waking(db, queue, 0))
        return db[self].update_one({"_id": job_id, **where}, change).matched_count == 1

    def is_fresh(self, document: Document) -> bool:
        """Say whether a job is due and has not been tried. One that was resent twice may be killing its
        workers."""
        job = document.get("job", {})
        return "due" in job and "attempts" not in job and job.get("resends", 0) < 2

    def call_off(self, db: Database, document: Document) -> bool:
        """Mark a job as done without taking its lease. Fails if it is held, or was woken after it was
        read."""
        untouched = {"_id": document["_id"], "job.wakes": document["job"]["wakes"], "job.holder": ABSENT}
        rest = {"$unset": {"job.due": "", "job.sent": "", "job.resends": ""}}
        return unjournalled(db, self).update_one(untouched, rest).matched_count == 1

    def reserve(self, db: Database, document: Document, queue: str) -> "Lease | None":
        """Prepare a lease on an idle job without writing anything. Return None if the job is due or has
        failed.

        The lease is really taken by its first `renew`, which fails if the job has been woken meanwhile. Until
        then its writes do nothing and no attempt is counted, so the caller's own job must cover a crash.
        """
        job = document.get("job", {})
        if "due" in job or "failure" in job:
            return None
        taking = {"queue": queue, "holder": new_id(), "attempts": 1, "wakes": job.get("wakes", 0) + 1}
        return Lease(db, self, document | {"job": taking}, is_taken=False)

    def claim(self, db: Database, job_id: str, queues: Sequence[str] = ()) -> "Lease | None":
        """Take a lease on a job. Return None if the job is not outstanding, or if somebody else holds it.

        With `queues`, the job must be in one of those. It may have moved since its message was sent.
        """
        served = {"job.queue": {"$in": queues}} if queues else {}
        until = db.after(self.lease_seconds)
        document = db[self].find_one_and_update(
            {"_id": job_id, **_OUTSTANDING, **served, "job.until": {"$not": {"$gt": db.now()}}},
            {
                "$set": {"job.holder": new_id(), "job.until": until, "job.due": until},
                "$unset": {"job.sent": "", "job.resends": ""},
                "$inc": {"job.attempts": 1},
            },
            return_document=ReturnDocument.AFTER,
        )
        return Lease(db, self, document) if document else None

    def resend(self, db: Database, queue: str, *, queue_is_empty: bool, most: int) -> int:
        """Send a new message for each job that is overdue and unclaimed, the longest overdue first."""
        query = {"job.queue": queue, **_late(db, queue_is_empty=queue_is_empty)}
        by_resends: dict[int, list[str]] = {}
        for document in db[self].find(query, {"job.resends": 1}, sort=[("job.due", 1)], limit=most):
            by_resends.setdefault(document["job"].get("resends", 0), []).append(document["_id"])
        for resends, ids in by_resends.items():
            due = db.after(min(RESEND_SECONDS * 2 ** min(resends, 10), MAX_RESEND_SECONDS))
            change = {"$set": {"job.due": due, "job.sent": db.now()}, "$inc": {"job.resends": 1}}
            db[self].update_many({"_id": {"$in": ids}, **query}, change)
            for job_id in ids:
                db.notify(self.name, queue, job_id)
        return sum(map(len, by_resends.values()))

    def failed(self, db: Database, where: Document | None = None, most: int = 100) -> list[FailedJob]:
        query = {"job.failure": {"$exists": True}, **(where or {})}
        found = db[self].find(query, {"job.failure": 1, self.subject: 1}, limit=most)
        return [FailedJob(self.name, d["_id"], str(d.get(self.subject)), d["job"]["failure"]) for d in found]

    def retry(self, db: Database, where: Document | None = None) -> int:
        """Give the failed jobs that match `where` a fresh set of attempts."""
        failed = {"job.failure": {"$exists": True}}
        clear = {"$unset": {"job.failure": "", "job.attempts": "", "job.error": ""}}
        found = list(db[self].find({**failed, **(where or {})}, {"job.queue": 1}))
        return sum(self.wake(db, d["_id"], clear, where=failed, queue=d["job"]["queue"]) for d in found)


class Lease:
    """The right to work on one job. `document` is the job as it was when claimed."""

    def __init__(self, db: Database, jobs: Jobs, document: Document, *, is_taken: bool = True) -> None:
        self.db = db
        self.jobs = jobs
        self.document = document
        self.id: str = document["_id"]
        self.queue: str = document["job"]["queue"]
        self.attempt: int = document["job"]["attempts"]
        self.last_error: str | None = document["job"].get("error")
        self.is_taken = is_taken
        self.ended = False
        self.is_lost = False  # A write has found that another worker holds the job, or that it is deleted.

    def renew(self, update: Update | None = None, where: Document | None = None) -> bool:
        """Apply `update` and keep the lease for another term. False if it is lost, or `where` fails."""
        until = self.db.after(self.jobs.lease_seconds)
        if self.is_taken:
            return self._write(_merge(update, {"$set": {"job.until": until, "job.due": until}}), where)
        job = self.document["job"] | {"until": until, "due": until}
        unwoken = {"_id": self.id, "job.wakes": job["wakes"] - 1 or None, **(where or {})}
        taken = self.db[self.jobs].update_one(unwoken, _merge(update, {"$set": {"job": job}}))
        self.is_taken = taken.matched_count == 1
        return self.is_taken

    def commit(self, update: Update | None = None, *, again: str | None = None, delay: float = 0) -> bool:
        """Apply `update` and end the lease. Return False, and write nothing, if the lease is no longer ours.

        With `again`, a queue, the job runs once more there after `delay` seconds.
        """
        self.ended = True
        done = _merge(
            update, {"$unset": {**_RELEASE, "job.attempts": "", "job.error": "", "job.failure": ""}}
        )
        if again and not delay:
            return self._release(done, again, 0)
        rest = _schedule(self.db, again, delay) if again else {"$unset": {"job.due": "", "job.sent": ""}}
        unwoken = {"job.wakes": self.document["job"].get("wakes")}
        return self._write(_merge(done, rest), unwoken) or self._release(done, again or self.queue, 0)

    def abandon(self, cause: str, *, counts: bool = True) -> bool:
        """End an attempt that failed. The job runs again after a pause that grows with each attempt."""
        self.ended = True
        change: Update = {
            "$set": {"job.error": _storable(cause)},
            "$unset": _RELEASE,
            "$inc": {"job.attempts": 0 if counts else -1},
        }
        return self._release(change, self.queue, 0.25 * 2 ** min(self.attempt, MAX_ATTEMPTS))

    def fail(self, cause: str) -> bool:
        """Mark the job as failed for good. It does not run again until somebody retries it."""
        self.ended = True
        rest = {**_RELEASE, "job.due": "", "job.sent": ""}
        return self._write({"$set": {"job.failure": _storable(cause)}, "$unset": rest})

    def delete(self) -> None:
        """End the job by deleting its document, if the lease is still ours."""
        self.ended = True
        self.db[self.jobs].delete_one({"_id": self.id, "job.holder": self.document["job"]["holder"]})

    def is_deleted(self) -> bool:
        """Say whether the job's document has been deleted."""
        return self.db[self.jobs].find_one({"_id": self.id}, ["_id"]) is None

    def _release(self, update: Update, queue: str, delay: float) -> bool:
        ours = self._write(_merge(update, _schedule(self.db, queue, delay)))
        if ours and not delay:
            self.db.notify(self.jobs.name, queue, self.id)
        return ours

    def _write(self, update: Update, where: Document | None = None) -> bool:
        ours = {"_id": self.id, "job.holder": self.document["job"]["holder"], **(where or {})}
        written = self.db[self.jobs].update_one(ours, update).matched_count == 1
        self.is_lost |= not (written or where)
        return written


def all_kinds() -> dict[str, Jobs]:
    """Give every kind of job by its name. Declaring a `Jobs` in the store is enough to be among them."""
    return {each.name: each for each in all_tables() if isinstance(each, Jobs)}


def late_queues(db: Database, kinds: Sequence[Jobs]) -> list[tuple[str, str]]:
    """List each kind of job that may have messages to resend, paired with each queue in which it may."""

    def queues(kind: Jobs) -> list[Document]:
        db[kind]  # Its indexes are made.
        waiting = {"$match": {"job.queue": {"$gt": ""}, **_late(db, queue_is_empty=True)}}
        return [waiting, {"$group": {"_id": "$job.queue"}}, {"$set": {"kind": kind.name}}]

    others = [{"$unionWith": {"coll": each.name, "pipeline": queues(each)}} for each in kinds[1:]]
    return sorted((each["kind"], each["_id"]) for each in db[kinds[0]].aggregate(queues(kinds[0]) + others))


def _late(db: Database, *, queue_is_empty: bool) -> Document:
    due, lost = {"job.due": {"$lte": db.now()}}, {"job.sent": {"$lte": db.after(-LOST_SECONDS)}}
    return {**_OUTSTANDING, **({"$or": [due, lost]} if queue_is_empty else due)}


def _schedule(db: Database, queue: str, delay: float, due_by: str = "$set") -> Update:
    """Make the update that schedules a job. With a `delay`, the reconciler sends its message when it is
    due."""
    sent = {} if delay else {"job.sent": db.now()}
    return _merge(
        {"$set": {"job.queue": queue, **sent}}, {due_by: {"job.due": db.after(delay or RESEND_SECONDS)}}
    )


def _waking(db: Database, queue: str, delay: float) -> Update:
    return _merge(_schedule(db, queue, delay, "$min"), {"$inc": {"job.wakes": 1}})


def _merge(*updates: Update | None) -> Update:
    merged: dict[str, dict[str, Any]] = {}
    for update in updates:
        for operator, changes in (update or {}).items():
            merged.setdefault(operator, {}).update(changes)
    return merged


def _storable(cause: str) -> str:
    return cause[:MAX_CAUSE_LENGTH].encode(errors="backslashreplace").decode()
