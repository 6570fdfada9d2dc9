"""The tree of asks.

- An ask's id follows from its place in the tree, so making it twice makes it once.
- `cancelled` is never unset, and is only set on an ask with no result. So what a parent reads stays true.
- A parked ask has work to do and no message on its way. Only `release` unparks, and whoever parks an ask then
  wakes its question, whose job releases a few at a time. That is how no question fills the queue.
"""

from collections.abc import Iterator, Sequence

from store.database import Database, Document
from store.errors import NotFound
from store.studies.tables import ASKS, QUESTIONS, TURNS
from store.studies.writes import ABSENT, EXISTS, chunks, insert_new

WINDOW = 32
"""How many of a question's asks may be in the queue before it has to wait to add more."""

ROOT = "root"

_UNFINISHED = {"result": ABSENT, "cancelled": ABSENT}
_QUEUED = {"job.queue": ASKS.queue, "job.due": EXISTS}


def ask_id(question_id: str, revision: int, path: str) -> str:
    return f"{question_id}-{revision}-{path}"


def root_id(question_id: str, revision: int) -> str:
    return ask_id(question_id, revision, ROOT)


def earlier_ids(ask: Document) -> list[str]:
    """The asks that stood in the same place in earlier revisions."""
    return [ask_id(ask["question"], revision, ask["path"]) for revision in range(1, ask["revision"])]


def get(db: Database, wanted: str) -> Document:
    found = db[ASKS].find_one({"_id": wanted})
    if found is None:
        raise NotFound(f"There is no sub-question {wanted}.")
    return found


def add(db: Database, rows: Sequence[Document]) -> None:
    """Add the asks of one fork. A single one does not widen the tree, so it need not wait."""
    question_id = rows[0]["question"]
    if len(rows) > 1 and not room(db, {"question": question_id}):
        insert_new(db[ASKS], [{**row, "parked": True} for row in rows])
        call_for_release(db, question_id)
    elif ASKS.add(db, rows) < len(rows):
        call_for_release(db, question_id)  # An earlier attempt may have parked them, and died.


def call_for_release(db: Database, question_id: str) -> None:
    """Wake a question, unless its job is waiting to start and so will see what is parked now."""
    QUESTIONS.wake(db, question_id, where={"$or": [{"job.due": ABSENT}, {"job.holder": EXISTS}]})


def room(db: Database, scope: Document) -> int:
    return WINDOW - db[ASKS].count_documents({**scope, **_QUEUED}, limit=WINDOW)


def release(db: Database, question_id: str) -> bool:
    """Send for as many parked asks as there is room for, or half a window. True if there may be more."""
    most = max(1, WINDOW // 2, room(db, {"question": question_id}))
    found = list(db[ASKS].find({"question": question_id, "parked": EXISTS}, ["_id"], limit=most))
    ASKS.wake_all(db, [each["_id"] for each in found], {"$unset": {"parked": ""}})
    return len(found) == most


def parked_questions(db: Database, study_id: str) -> list[str]:
    return db[ASKS].distinct("question", {"parked": EXISTS, "study": study_id})


def children(db: Database, parent: str, fork: int) -> list[Document]:
    return list(db[ASKS].find({"parent": parent, "fork": fork}, ["result", "cancelled"], sort=[("index", 1)]))


def tell_parent(db: Database, ask: Document) -> None:
    """Wake it if this was the last of its fork. Each child ends before it looks, so the last one sees all."""
    fork = {"parent": ask["parent"], "fork": ask["fork"]}
    if ask["alone"] or db[ASKS].find_one({**fork, **_UNFINISHED}, ["_id"]) is None:
        ASKS.wake(db, ask["parent"])


def waiter(db: Database, turn_id: str, preferred: str) -> Document | None:
    """An ask that waits for a turn."""
    waiting, fields = {"turn": turn_id, "cancelled": ABSENT}, ["question", "agent"]
    return db[ASKS].find_one({"_id": preferred, **waiting}, fields) or db[ASKS].find_one(waiting, fields)


def wake_waiters(db: Database, turn_id: str) -> None:
    waiting = {"turn": turn_id, "cancelled": ABSENT}
    found = list(db[ASKS].find(waiting, ["question"]))
    for each in found[:WINDOW]:
        ASKS.wake(db, each["_id"])
    for rest in chunks(found[WINDOW:]):
        db[ASKS].update_many({"_id": {"$in": [each["_id"] for each in rest]}}, {"$set": {"parked": True}})
    for question_id in sorted({each["question"] for each in found[WINDOW:]}):
        call_for_release(db, question_id)


def drop(db: Database, wanted: str) -> bool:
    """Cancel one sub-question for good: in later revisions too. If it had failed, it may yet wind up."""
    update: Document = {"$set": {"cancelled": True, "dropped": True}, "$unset": {"job.attempts": ""}}
    return ASKS.wake(db, wanted, update, where={"cancellable": True, **_UNFINISHED})


def was_dropped(db: Database, ask: Document) -> bool:
    same = {"_id": {"$in": earlier_ids(ask)}, "text": ask["text"], "dropped": True}
    return db[ASKS].find_one(same, ["_id"]) is not None


def cancel_revisions(db: Database, question_id: str, up_to: int) -> None:
    _cancel(db, {"question": question_id, "revision": {"$lte": up_to}})


def cancel_below(db: Database, top: str) -> Iterator[None]:
    """Cancel the descendants of an ask, with a pause after each level."""
    level = [top]
    while level:
        below: list[str] = []
        for parents in chunks(level):
            where = {"parent": {"$in": parents}}
            _cancel(db, where)
            below += db[ASKS].distinct("_id", {**where, "result": ABSENT})
        level = below
        yield


def _cancel(db: Database, where: Document) -> None:
    """An ask that is running may yet add children or open a turn, so it is woken to see to those itself."""
    db[ASKS].update_many({**where, **_UNFINISHED}, {"$set": {"cancelled": True}, "$unset": {"parked": ""}})
    cancelled = {**where, "cancelled": True}
    for running in db[ASKS].distinct("_id", {**cancelled, "job.due": EXISTS}):
        ASKS.wake(db, running)
    ASKS.retry(db, cancelled)
    for turn_id in db[ASKS].distinct("turn", cancelled):
        TURNS.wake(db, turn_id)


def count_turns(db: Database, question_id: str, revision: int) -> int:
    tree = {"$match": {"question": question_id, "revision": revision}}
    total: int = db[ASKS].aggregate([tree, {"$group": {"_id": None, "n": {"$sum": "$turns"}}}]).next()["n"]
    return total


def any_failed(db: Database, question_id: str, revision: int) -> bool:
    where = {"question": question_id, "revision": revision, "failure": EXISTS, "cancelled": ABSENT}
    return db[ASKS].find_one(where, ["_id"]) is not None


def forks_above(db: Database, ids: Sequence[str]) -> Iterator[tuple[str, int]]:
    """For each of some asks, its parent and the position at which that asked it."""
    for some in chunks(ids):
        for each in db[ASKS].find({"_id": {"$in": some}, "parent": {"$ne": None}}, ["parent", "fork"]):
            yield each["parent"], each["fork"]
