"""Stores asks, which are the nodes of a question's tree.

- An ask's id follows from its path in the tree, so storing it twice makes one ask.
- An ask that is answered or cancelled stays so. What a parent has read about it therefore stays true.
- A parked ask has work to do, but no message has been sent for it. Whoever parks an ask wakes its study's
  job, which releases a few asks and then queues again behind them. That is how studies share the workers.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from store.database import Database, Document
from store.errors import NotFound
from store.jobs import NOT_WAITING, Lease
from store.studies.lifecycle import Lifecycle
from store.studies.tables import ASKS, STUDIES, TURNS
from store.writes import EXISTS, chunks, insert_new, read

WINDOW = 16
"""How many of a study's parked asks are woken at a time."""

ROOT = "root"

State = Literal["ready", "waiting", "forked", "answered", "cancelled"]

_UNDER_WAY: Sequence[State] = ("ready", "waiting", "forked")
LIFECYCLE = Lifecycle[State](
    "state",
    pause=(_UNDER_WAY, "ready"),
    need_turn=(_UNDER_WAY, "waiting"),
    fork=(_UNDER_WAY, "forked"),
    reply=(_UNDER_WAY, "answered"),
    cancel=(_UNDER_WAY, "cancelled"),
)


@dataclass
class StoredAsk:
    """A node of a question's tree. `call`, `results` and `result` hold JSON that `values.load` reads."""

    id: str
    study: str
    question: str
    revision: int
    path: str
    created: datetime
    text: str  # The start of its question, as `reply` is of its reply.
    in_syntax: bool | None = None  # Whether those two are in HCH's syntax. Older data does not say.
    parent: str | None = None
    fork: int = 0  # The position in the parent at which it was asked.
    index: int = 0  # Among those asked together.
    depth: int = 0
    alone: bool = True
    cancellable: bool = False
    state: State = "ready"
    turns: int = 0
    role: str | None = None  # Whose work it is, in a protocol or an ensemble.

    call: str | None = None  # The checkpoint, at position `start`, and the results of the effects since.
    start: int = 0
    results: list[str] | None = None
    noted: str | None = None  # A hash of the last step, so that it is not recorded twice.
    trail: list[str] | None = None  # These three are for `workers.studies.loops`.
    signs: list[str] | None = None
    content: str | None = None
    forks: int | None = None  # How many times it has asked children.
    line: str | None = None  # Like `path`, but by the count of forks, which a memo hit does not shift.

    turn: str | None = None  # The one that it waits for, and the agent whose turn that is.
    agent: str | None = None
    keepers: list[str] | None = None  # That agent's preferred participants.
    parked: int | None = None  # Set while it is parked. Lower numbers are released first.
    capped: bool | None = None  # It goes on when its question's cap is raised.
    outbox: Document | None = None

    result: str | None = None
    reply: str | None = None
    finished: datetime | None = None
    dropped: bool | None = None  # Its owner cancelled it, for later revisions too.
    failure: str | None = None


@dataclass
class Outbox:
    """The documents that one slice has decided to write. `left` lists turns that are no longer waited for."""

    steps: list[Document] = field(default_factory=list)
    asks: list[Document] = field(default_factory=list)
    turns: list[Document] = field(default_factory=list)
    entries: list[Document] = field(default_factory=list)
    left: list[str] = field(default_factory=list)
    answer: str | None = None  # The root's whole reply.
    measured: str | None = None  # The measures of a root that is a protocol, as JSON.


def ask_id(question_id: str, revision: int, path: str) -> str:
    return f"{question_id}-{revision}-{path}"


def root_id(question_id: str, revision: int) -> str:
    return ask_id(question_id, revision, ROOT)


def get(db: Database, wanted: str) -> StoredAsk:
    found = db[ASKS].find_one({"_id": wanted})
    if found is None:
        raise NotFound(f"There is no sub-question {wanted}.")
    return read(StoredAsk, found)


def record(lease: Lease, ask: StoredAsk, event: str) -> bool:
    """Store an ask's state after a run. Return False if the ask has been cancelled, or the lease is lost."""
    was, fields = lease.document, vars(ask).items()
    changed = {name: value for name, value in fields if value not in (None, was.get(name)) and name != "id"}
    gone = {name: "" for name, value in fields if value is None and name in was}
    return lease.renew({"$set": changed, "$unset": gone}, where=LIFECYCLE.before(event))


def end_run(lease: Lease, again: str | None = None, delay: float = 0) -> None:
    """Remove the published outbox and end the lease. With `again`, a queue, the ask goes on there."""
    lease.commit({"$unset": {"outbox": ""}}, again=again, delay=delay)


def add(db: Database, rows: Sequence[Document]) -> None:
    """Store new asks, and send a message for each that has a job.

    Finished asks are stored first, and then each unfinished ask before its children. So an ask that starts at
    once finds its finished children and its parent.
    """
    insert_new(db[ASKS], sorted(rows, key=lambda row: row["state"] in _UNDER_WAY and row["depth"] + 1))
    for row in rows:
        if "job" in row:
            db.notify(ASKS.name, row["job"]["queue"], row["_id"])


def children(db: Database, parent: str, fork: int) -> list[tuple[State, str | None]]:
    """Give the state and result of each child that a parent asked at position `fork`, in order."""
    found = db[ASKS].find({"parent": parent, "fork": fork}, ["state", "result"], sort=[("index", 1)])
    return [(each["state"], each.get("result")) for each in found]


def is_last_child(db: Database, ask: StoredAsk) -> bool:
    """Say whether all the asks that were asked together with this one have ended.

    Each child stores its own end before it looks, so the last one to end always finds this true.
    """
    others = {"parent": ask.parent, "fork": ask.fork, **LIFECYCLE.before("reply")}
    return bool(ask.parent) and (ask.alone or db[ASKS].find_one(others, ["_id"]) is None)


def waiter(db: Database, turn_id: str, preferred: str | None) -> StoredAsk | None:
    """Find an ask that waits for a turn. It is the `preferred` one if that still waits."""
    waiting = {"turn": turn_id, "state": "waiting"}
    found = db[ASKS].find_one({"_id": preferred, **waiting}) or db[ASKS].find_one(waiting)
    return read(StoredAsk, found) if found else None


def wake_waiters(db: Database, study_id: str, turn_id: str, queue: str) -> None:
    """Wake the asks that wait for a turn. If there are more than `WINDOW`, park them instead."""
    waiting = {"turn": turn_id, "state": "waiting"}
    if db[ASKS].count_documents(waiting, limit=WINDOW + 1) <= WINDOW:
        ASKS.wake_all(db, waiting, queue=queue)
    else:
        _park(db, study_id, waiting)


def park_waiters(db: Database, study_id: str) -> None:
    """Park every ask of a study that waits for a turn, so that each is routed again."""
    _park(db, study_id, {"study": study_id, "turn": EXISTS, "state": "waiting"})


def any_capped(db: Database, question_id: str, revision: int) -> bool:
    """Say whether any ask of a revision has stopped at the turn cap."""
    return (
        db[ASKS].find_one({"question": question_id, "revision": revision, "capped": True}, ["_id"])
        is not None
    )


def any_outbox(db: Database, question_id: str, revision: int) -> bool:
    """Say whether any ask of a revision has recorded documents that are not written yet."""
    unwritten = {"question": question_id, "revision": revision, "outbox": EXISTS}
    return db[ASKS].find_one(unwritten, ["_id"]) is not None


def lift_cap(db: Database, study_id: str, question_id: str) -> None:
    """Park the asks that stopped at a question's turn cap, so that they go on."""
    _park(db, study_id, {"question": question_id, "capped": True})


def hold_at_cap(db: Database, study_id: str, question_id: str) -> None:
    """Keep a question's parked asks from being released until its turn cap is raised."""
    parked = {"study": study_id, "question": question_id, "parked": EXISTS}
    db[ASKS].update_many(parked, {"$set": {"capped": True}, "$unset": {"parked": ""}})


def park(lease: Lease) -> None:
    """Park the ask whose lease this is."""
    if lease.renew({"$set": {"parked": 0}}):
        call_for_release(lease.db, lease.document["study"])


def _park(db: Database, study_id: str, where: Document) -> None:
    db[ASKS].update_many(where, {"$set": {"parked": 0}, "$unset": {"capped": ""}})
    call_for_release(db, study_id)


def call_for_release(db: Database, study_id: str) -> None:
    """Wake a study's job, unless it is already waiting to start and so will see what has been parked."""
    STUDIES.wake(db, study_id, where=NOT_WAITING)


def release(db: Database, study_id: str) -> bool:
    """Wake the next few parked asks, and say whether there may be more."""
    parked = {"study": study_id, "parked": EXISTS}
    return ASKS.wake_all(db, parked, {"$unset": {"parked": ""}}, order="parked", most=WINDOW) == WINDOW


def drop(db: Database, wanted: str) -> bool:
    """Cancel one sub-question, in later revisions too. If it had failed, it gets attempts to clean up."""
    update = {"$set": {**LIFECYCLE.after("cancel"), "dropped": True}, "$unset": {"job.attempts": ""}}
    return ASKS.wake(db, wanted, update, where={"cancellable": True, **LIFECYCLE.before("cancel")})


def dropped(db: Database, question_id: str) -> set[tuple[str, str]]:
    """Identify the sub-questions that were cancelled in any revision, as (path, text) and as (line, text)."""
    found = db[ASKS].find({"question": question_id, "dropped": True}, ["path", "line", "text"])
    return {(each[name], each["text"]) for each in found for name in ("path", "line") if name in each}


def cancel_revisions(db: Database, question_id: str, up_to: int) -> None:
    _cancel(db, {"question": question_id, "revision": {"$lte": up_to}})


def cancel_from(db: Database, top: str) -> Iterator[None]:
    """Cancel an ask and its descendants. It yields after each level, so a lease can be renewed."""
    db[ASKS].update_one({"_id": top, **LIFECYCLE.before("cancel")}, {"$set": LIFECYCLE.after("cancel")})
    level = [top]
    while level:
        below: list[str] = []
        for parents in chunks(level):
            _cancel(db, where := {"parent": {"$in": parents}})
            below += db[ASKS].distinct("_id", {**where, "state": "cancelled"})
        level = below
        yield


def _cancel(db: Database, where: Document) -> None:
    """Cancel the matching asks, and wake the turns that they wait for.

    An ask that is running may still publish children or a turn, so it is woken to clean those up itself.
    """
    update = {"$set": LIFECYCLE.after("cancel"), "$unset": {"parked": "", "capped": ""}}
    db[ASKS].update_many({**where, **LIFECYCLE.before("cancel")}, update)
    cancelled = {**where, "state": "cancelled"}
    ASKS.wake_all(db, {**cancelled, "job.due": EXISTS})
    ASKS.retry(db, cancelled)
    TURNS.wake_all(db, {"_id": {"$in": db[ASKS].distinct("turn", cancelled)}}, queue=ASKS.queue)


def note_failure(lease: Lease, cause: str) -> bool:
    return lease.renew({"$set": {"failure": ascii(cause)[1:-1][:2000]}})


def others_failed(db: Database, ask: StoredAsk) -> bool:
    """Say whether another unfinished ask of the same revision has failed."""
    others = {"question": ask.question, "revision": ask.revision, "_id": {"$ne": ask.id}}
    return db[ASKS].find_one({**others, "failure": EXISTS, **LIFECYCLE.before("reply")}, ["_id"]) is not None


def forks_above(db: Database, ids: Sequence[str]) -> Iterator[tuple[str, int]]:
    """Give each ask's parent, with the position at which that parent asked it."""
    for some in chunks(ids):
        for each in db[ASKS].find({"_id": {"$in": some}, "parent": {"$ne": None}}, ["parent", "fork"]):
            yield each["parent"], each["fork"]
