"""Questions and their revisions. Every change of status is one write that names the state it starts from."""

from collections.abc import Iterator, Sequence

from hch.messages import escape
from hch.turns import folded
from store.database import Database, Document, new_id
from store.errors import NotFound
from store.studies.records import NewQuestion, Question, Study, read
from store.studies.tables import QUESTIONS, STAGED
from store.studies.writes import CHUNK, EXISTS, chunks, hasty, insert_new

UNFINISHED = ("running", "capped", "failed")
MAX_EARLIER_ANSWER = 10_000

_FRESH = {"status": "running", "answer": None, "correct": None, "reason": None, "turns": 0, "finished": None}
_AT_CAP = {"$expr": {"$gte": ["$turns", "$turn_cap"]}}


def draft(db: Database, study: Study, questions: Sequence[NewQuestion]) -> list[Document]:
    """The documents of new questions."""
    settings = study.settings.model_dump(include={"agent", "budget", "turn_cap"})
    common = {"study": study.id, "created": db.now(), "revision": 1, "earlier": [], **settings, **_FRESH}
    return [{"_id": new_id(), "number": n, **vars(each), **common} for n, each in enumerate(questions, 1)]


def stage(db: Database, rows: Sequence[Document]) -> str:
    """Put questions where nothing sees them, and give the id of their batch."""
    batch = new_id()
    db[STAGED].insert_many({**row, "batch": batch} for row in rows)
    return batch


def unstage(db: Database, batch: str) -> Iterator[None]:
    """Move an accepted batch among the questions, with a pause after each piece."""
    while rows := list(db[STAGED].find({"batch": batch}, {"batch": 0}, limit=CHUNK)):
        insert_new(db[QUESTIONS], [{**row, "unstarted": True} for row in rows])
        db[STAGED].delete_many({"_id": {"$in": [row["_id"] for row in rows]}})
        yield


def start(db: Database, study_id: str, most: int) -> bool:
    """Start the next few imported questions. True if there may be more."""
    order = [("unstarted", 1), ("created", 1), ("number", 1)]
    found = list(
        db[QUESTIONS].find({"study": study_id, "unstarted": EXISTS}, ["_id"], sort=order, limit=most)
    )
    QUESTIONS.wake_all(db, [each["_id"] for each in found], {"$unset": {"unstarted": ""}})
    return len(found) == most


def get(db: Database, question_id: str) -> Question:
    found = db[QUESTIONS].find_one({"_id": question_id}, {"context": 0, "earlier": 0})
    if found is None:
        raise NotFound(f"There is no question {question_id}.")
    return read(Question, found)


def state(db: Database, question_id: str) -> Document:
    """The little that an ask needs to know of its question."""
    found = db[QUESTIONS].find_one({"_id": question_id}, ["revision", "status", "turns", "turn_cap"])
    assert found is not None
    return found


def exist(db: Database, study_id: str) -> bool:
    return db[QUESTIONS].find_one({"study": study_id}, ["_id"]) is not None


def count_running(db: Database, scope: Document) -> int:
    return db[QUESTIONS].count_documents({"status": "running", **scope})


def spend(db: Database, question_id: str, revision: int, turns: int) -> bool:
    """Count turns, unless they would pass the cap or the revision is over."""
    room = {"$expr": {"$lte": [{"$add": ["$turns", turns]}, "$turn_cap"]}}
    where = {"_id": question_id, "revision": revision, "status": {"$in": UNFINISHED}, **room}
    return hasty(db, QUESTIONS).update_one(where, {"$inc": {"turns": turns}}).matched_count == 1


def answer(db: Database, question_id: str, revision: int, text: str, turns: int) -> bool:
    known = get(db, question_id).known
    correct = None if known is None else folded(text) in (folded(known), folded(escape(known)))
    fields = {"answer": text, "correct": correct, "reason": None, "turns": turns, "finished": db.now()}
    return _move(db, question_id, UNFINISHED, "answered", fields, {"revision": revision})


def stop_at_cap(db: Database, question_id: str) -> bool:
    cap = state(db, question_id)["turn_cap"]
    reason = f"It reached its cap of {cap:,} turns, and may be going round for ever. Raise the cap to go on."
    return _move(db, question_id, ["running"], "capped", {"reason": reason}, _AT_CAP)


def raise_cap(db: Database, question_id: str, turn_cap: int) -> bool:
    """A capped question goes on, and any other keeps its status."""
    raised = {"$set": {"turn_cap": turn_cap}}
    going = {"$set": {"turn_cap": turn_cap, "status": "running", "reason": None}}
    lower = {"turn_cap": {"$lt": turn_cap}}
    return QUESTIONS.wake(
        db, question_id, raised, where={"status": {"$ne": "capped"}, **lower}
    ) or QUESTIONS.wake(db, question_id, going, where={"status": "capped", **lower})


def cancel(db: Database, question_id: str) -> bool:
    fields = {"status": "cancelled", "reason": "Its owner cancelled it.", "finished": db.now()}
    return QUESTIONS.wake(db, question_id, {"$set": fields}, where={"status": {"$in": UNFINISHED}})


def fail(db: Database, question_id: str, cause: str, revision: int | None = None) -> None:
    fields = {"reason": f"Parley failed, and this can be retried: {cause}"}
    _move(db, question_id, ["running"], "failed", fields, {"revision": revision} if revision else {})


def recover(db: Database, question_id: str, revision: int | None = None) -> None:
    _move(
        db, question_id, ["failed"], "running", {"reason": None}, {"revision": revision} if revision else {}
    )


def current(db: Database, revisions: set[tuple[str, int]]) -> dict[str, int]:
    """Those of some revisions that are their question's latest, unless it is cancelled."""
    found = (
        (each["_id"], each["revision"])
        for ids in chunks(sorted({question_id for question_id, _ in revisions}))
        for each in db[QUESTIONS].find({"_id": {"$in": ids}, "status": {"$ne": "cancelled"}}, ["revision"])
    )
    return dict(sorted(revisions.intersection(found)))


def revise(db: Database, question_id: str, revision: int, retraction: str) -> bool:
    """Keep a revision as it stands and begin the next, unless the question has moved on meanwhile."""
    old = get(db, question_id)
    if old.status == "cancelled":
        return False
    kept = {name: getattr(old, name) for name in ("revision", "status", "correct", "turns", "finished")}
    kept |= {"answer": old.answer and old.answer[:MAX_EARLIER_ANSWER], "retraction": retraction}
    update: Document = {"$set": {"revision": revision + 1, **_FRESH}, "$push": {"earlier": kept}}
    return QUESTIONS.wake(db, question_id, update, where={"revision": revision, "status": old.status})


def _move(
    db: Database, question_id: str, before: Sequence[str], after: str, fields: Document, where: Document
) -> bool:
    change = {"$set": {"status": after, **fields}}
    where = {"_id": question_id, "status": {"$in": before}, **where}
    return db[QUESTIONS].update_one(where, change).matched_count == 1
