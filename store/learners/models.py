"""Stores models as numbered versions. Each version is the previous one with some lessons added and some
removed.

- A version never changes. Of two writers of the same number the first wins, so publishing needs no lease.
- A model's `version` moves on only when that version's lessons are no longer pending.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from pymongo import ReturnDocument

from hch import values as hch_values
from hch.imitation.learning import Lesson
from store.database import Database, Document, new_id
from store.jobs import NOT_WAITING
from store.learners import calls, open_turns
from store.learners.tables import LESSONS, MODELS, VERSIONS
from store.studies import values
from store.studies.conditions import condition_at
from store.studies.records import Study
from store.studies.tables import TURNS
from store.writes import ABSENT, CHUNK, EXISTS, chunks, insert_new, unjournalled

ORPHAN_SECONDS = 3600
"""A lesson is stored before its memo entry. If the entry has not followed in this time, the lesson is
dropped."""


def consult(db: Database, model_id: str, seat: Document) -> Document | None:
    """Count one request to a model, and return the model's document as it was before. None if it is
    missing."""
    update = {"$inc": {"asked": 1}, "$addToSet": {"seats": seat}}
    return unjournalled(db, MODELS).find_one_and_update(
        {"_id": model_id}, update, return_document=ReturnDocument.BEFORE
    )


def get(db: Database, model_id: str) -> Document:
    [model] = db[MODELS].find({"_id": model_id})
    return model


def create(db: Database, model_id: str, learner: object, **fields: Any) -> None:
    """Make the model, unless another process just has."""
    values.save(db, fields["study"], learner)
    blank = {"learner": hch_values.dump(learner), "birth": new_id(), "version": 0, "asked": 0}
    MODELS.add(db, [{"_id": model_id, **blank, **fields}])


def routed(db: Database, study_id: str, place: Sequence[str], form: str) -> list[Document]:
    return list(db[MODELS].find({"study": study_id, "routed": True, "place": place, "form": form}))


def wake(db: Database, study: Study) -> None:
    """Bring a study's models up to date after its settings have changed.

    A model gets no lessons while its routing is off, so it is marked to be filled afresh. A model is only
    made when it is first asked, so some waiting asks are woken to ask it.
    """
    calls.try_again(db, study.id)
    routed = {name for name, each in study.settings.by_condition.items() if each.routing == "learner"}
    for model in list(db[MODELS].find({"study": study.id}, ["place"])):
        MODELS.wake(
            db, model["_id"], None if condition_at(model["place"]) in routed else {"$unset": {"filled": ""}}
        )
    if routed:
        open_turns.send_back(db, open_turns.one_of_each_kind(db, study.id))


def mark(db: Database, model_id: str, **fields: object) -> Document:
    db[MODELS].update_one({"_id": model_id}, {"$set": fields})
    return get(db, model_id)


def note_fault(db: Database, model_id: str, fault: str | None) -> None:
    unjournalled(db, MODELS).update_one({"_id": model_id}, {"$set": {"fault": fault}})


def add_lessons(db: Database, study_id: str, model_id: str, lessons: Sequence[tuple[str, Lesson]]) -> None:
    """Store new lessons, each paired with its memo entry's id. They take effect in the model's next
    version."""
    values.save(db, study_id, lessons)
    rows = [
        {"_id": _lesson_id(model_id, entry), "entry": entry, "lesson": hch_values.dump(lesson), "rank": rank}
        for rank, (entry, lesson) in enumerate(lessons)
    ]
    shared = {"model": model_id, "taught": db.now(), "pending": "add"}
    insert_new(db[LESSONS], [row | shared for row in rows])
    MODELS.wake(db, model_id, where=NOT_WAITING)


def has_lesson(db: Database, model_id: str, entry: str) -> bool:
    return db[LESSONS].find_one({"_id": _lesson_id(model_id, entry)}, ["_id"]) is not None


def retract(db: Database, entry_ids: Sequence[str]) -> set[str]:
    """Mark the lessons of some entries for removal in the next version. Return the models that had any."""
    model_ids: set[str] = set()
    for some in chunks(entry_ids):
        theirs = {"entry": {"$in": some}}
        db[LESSONS].update_many(
            {**theirs, "retracted": ABSENT}, {"$set": {"retracted": True, "pending": "remove"}}
        )
        model_ids.update(db[LESSONS].distinct("model", theirs))
    return model_ids


def erase_lessons(db: Database, entry_ids: Sequence[str]) -> int:
    """Delete the lessons of some entries that a version has removed from their model, and count them."""
    removed = {"entry": {"$in": entry_ids}, "retracted": True, "pending": ABSENT}
    return db[LESSONS].delete_many(removed).deleted_count


def publish(db: Database, model_id: str, among: Sequence[str] | None = None) -> bool:
    """Make a model's next version from its pending lessons. Return False if there is nothing to change.

    A new lesson is included only if its memo entry exists and is still valid.
    """
    number = get(db, model_id)["version"] + 1
    new = [each for each in pending(db, model_id, "add") if among is None or each in among]
    standing = set(db[TURNS].distinct("entry", {"entry": {"$in": new}}))
    changes = {"add": [each for each in new if each in standing], "remove": pending(db, model_id, "remove")}
    name = {"_id": f"{model_id}:{number}"}
    if any(changes.values()):
        version = {"model": model_id, "number": number, "created": db.now()}
        insert_new(db[VERSIONS], [name | version | {"added": changes["add"], "removed": changes["remove"]}])
    if (made := db[VERSIONS].find_one(name)) is None:
        return False
    for change, entry_ids in (("add", made["added"]), ("remove", made["removed"])):
        done = {"_id": {"$in": [_lesson_id(model_id, each) for each in entry_ids]}, "pending": change}
        db[LESSONS].update_many(done, {"$unset": {"pending": ""}})
    db[MODELS].update_one({"_id": model_id}, {"$max": {"version": number}})
    return True


def waiting_entries(db: Database, model_id: str) -> list[str]:
    """List the entries whose lessons are in no version yet, and drop the lessons that have waited too
    long."""
    orphans = {"model": model_id, "pending": "add", "taught": {"$lt": db.after(-ORPHAN_SECONDS)}}
    if waiting := pending(db, model_id, "add"):
        db[LESSONS].delete_many(orphans)
    return waiting


def versions(db: Database, model_id: str, after: int, up_to: int) -> list[Document]:
    span = {"model": model_id, "number": {"$gt": after, "$lte": up_to}}
    return list(db[VERSIONS].find(span, sort=[("number", 1)])) if after < up_to else []


def lessons(db: Database, model_id: str, entry_ids: Sequence[str]) -> Iterator[tuple[str, Lesson]]:
    """Load a model's lessons for these entries, in the order given."""
    for some in chunks(entry_ids):
        found = db[LESSONS].find({"_id": {"$in": [_lesson_id(model_id, each) for each in some]}})
        dumped = {each["entry"]: each["lesson"] for each in found}
        yield from ((entry, values.load(db, dumped[entry])) for entry in some if entry in dumped)


def size(db: Database, model_id: str) -> int:
    return db[LESSONS].count_documents({"model": model_id, "pending": ABSENT, "retracted": ABSENT})


def has_at_least(db: Database, model_id: str, lessons: int) -> bool:
    return db[LESSONS].count_documents({"model": model_id}, limit=lessons) == lessons


def age(db: Database, model: Document) -> float:
    """Give the seconds since a model's version was made, which is infinite before the first."""
    made = db[VERSIONS].find_one({"_id": f"{model['_id']}:{model['version']}"}, ["created"])
    return float((db.now() - made["created"]).total_seconds()) if made else math.inf


def pending(db: Database, model_id: str, change: str) -> list[str]:
    where = {"model": model_id, "pending": {**EXISTS, "$eq": change}}
    found = db[LESSONS].find(where, ["entry"], sort=[("taught", 1), ("rank", 1)], limit=CHUNK)
    return [each["entry"] for each in found]


def _lesson_id(model_id: str, entry: str) -> str:
    return f"{model_id}:{entry}"
