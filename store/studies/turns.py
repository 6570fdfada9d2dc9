"""Turns, from when an ask first needs one until it is settled.

- The turn's document alone says who holds it and who has answered it, so each of those changes in one write.
- `taken` lists exactly the people in `holds` and `answers`. A hold is only added while they are fewer than k.
- `takers` is their number, for the index by which a claim skips the turns that the rest of the crowd has.
- A unique index lets nobody hold two turns.
- A turn is settled by a write that names the answers that it read, so a retracted answer settles nothing.
"""

from collections.abc import Iterator, Sequence
from datetime import datetime

from pymongo import ReturnDocument
from pymongo.errors import DuplicateKeyError

from store.database import Database, Document, new_id
from store.studies.tables import TURNS
from store.studies.writes import ABSENT, EXISTS, insert_new

BLANK = {"open": False, "holds": [], "answers": [], "taken": [], "takers": 0, "keepers": [], "skips": []}

_OLDEST_FIRST = [("opened", 1)]
_WANTED = {"$or": [{"open": True, "entry": ABSENT}, {"gold": EXISTS}]}


def get(db: Database, turn_id: str) -> Document:
    found = db[TURNS].find_one({"_id": turn_id})
    assert found is not None
    return found


def is_wanted(turn: Document) -> bool:
    return "gold" in turn or (turn["open"] and "entry" not in turn)


def need(db: Database, row: Document) -> None:
    """Have a turn's job look at it, now that an ask waits for it."""
    if not TURNS.add(db, [{**row, **BLANK}]):
        TURNS.wake(db, row["_id"])


def keep(db: Database, row: Document) -> None:
    """Store a turn that is not for the crowd to claim."""
    insert_new(db[TURNS], [{**row, **BLANK}])


def has_room(db: Database, participant_id: str, k: int) -> Document:
    """The turns that still need an answer, and that a person has neither taken nor lately skipped."""
    skipped = {"$elemMatch": {"participant": participant_id, "until": {"$gt": db.now()}}}
    return {**_under(k), "taken": {"$ne": participant_id}, "skips": {"$not": skipped}}


def _under(k: int) -> Document:
    """With the numbers listed, Mongo merges their stretches of the index in order. A range needs a sort."""
    return {"takers": {"$in": list(range(k))}}


def any_open(db: Database, where: Document) -> bool:
    return db[TURNS].find_one({"open": True, **where}, ["_id"], sort=_OLDEST_FIRST) is not None


def take_oldest(db: Database, where: Document, hold: Document) -> Document | None:
    return _take(db, {"open": True, **where}, hold, _OLDEST_FIRST)


def take(db: Database, turn_id: str, where: Document, hold: Document) -> Document | None:
    return _take(db, {"_id": turn_id, **_WANTED, **where}, hold, None)


def _take(
    db: Database, where: Document, hold: Document, order: list[tuple[str, int]] | None
) -> Document | None:
    """None if no turn matches, or the person holds another."""
    person = hold["participant"]
    update = {"$push": {"holds": hold, "taken": person}, "$inc": {"takers": 1}, "$pull": {"keepers": person}}
    try:
        return db[TURNS].find_one_and_update(where, update, sort=order, return_document=ReturnDocument.AFTER)
    except DuplicateKeyError:
        return None


def held_by(db: Database, participant_id: str) -> Document | None:
    return db[TURNS].find_one({"holds.participant": participant_id})


def holders(db: Database, study_id: str) -> list[str]:
    live = {"holds.until": {"$gt": db.now()}}
    found = db[TURNS].find({**live, "study": study_id}, ["holds"], hint=[("holds.until", 1)])
    return [hold["participant"] for turn in found for hold in turn["holds"]]


def extend(db: Database, turn_id: str, claim_id: str, until: datetime) -> bool:
    where = {"_id": turn_id, "holds.claim": claim_id}
    return db[TURNS].update_one(where, {"$set": {"holds.$.until": until}}).matched_count == 1


def let_go(db: Database, turn_id: str, hold: Document) -> None:
    """End a hold, unless it has been renewed or answered since it was read."""
    update = {
        "$pull": {"holds": {"claim": hold["claim"]}, "taken": hold["participant"]},
        "$inc": {"takers": -1},
    }
    same = {"$elemMatch": {"claim": hold["claim"], "until": hold["until"]}}
    db[TURNS].update_one({"_id": turn_id, "holds": same}, update)


def skip(db: Database, turn_id: str, participant_id: str, until: datetime) -> None:
    as_long = {"$elemMatch": {"participant": participant_id, "until": {"$gte": until}}}
    update = {"$push": {"skips": {"participant": participant_id, "until": until}}}
    db[TURNS].update_one({"_id": turn_id, "skips": {"$not": as_long}}, update)


def expired_holds(db: Database) -> Iterator[tuple[str, Document]]:
    now = db.now()
    for turn in db[TURNS].find({"holds.until": {"$lte": now}}, ["holds"]):
        yield from ((turn["_id"], hold) for hold in turn["holds"] if hold["until"] <= now)


def answer(db: Database, turn_id: str, given: Document) -> bool:
    """Turn a hold into an answer: the one write by which a submission counts."""
    update = {"$pull": {"holds": {"claim": given["claim"]}}, "$push": {"answers": given}}
    return TURNS.wake(db, turn_id, update, where={"holds.claim": given["claim"], **_WANTED})


def settle(db: Database, turn: Document, winners: Sequence[Document]) -> Document | None:
    """Make the action of some of a turn's answers its entry. None if the turn has changed."""
    fields = entry_fields(db, new_id(), winners[0]["action"], [each["participant"] for each in winners])
    return db[TURNS].find_one_and_update(
        {"_id": turn["_id"], "answers": turn["answers"], "entry": ABSENT},
        {"$set": {**fields, "voters": len(turn["answers"])}},
        return_document=ReturnDocument.AFTER,
    )


def entry_fields(db: Database, entry: str, action: str, authors: Sequence[str]) -> Document:
    return {
        "entry": entry,
        "action": action,
        "authors": authors,
        "settled": db.now(),
        "uses": 0,
        "open": False,
    }


def wake_answered(db: Database, study_id: str, k: int) -> None:
    """Have the open turns that have k answers settled."""
    for turn_id in db[TURNS].distinct("_id", {"study": study_id, "open": True, f"answers.{k - 1}": EXISTS}):
        TURNS.wake(db, turn_id)


def count_open(db: Database, scope: Document) -> int:
    return db[TURNS].count_documents({"open": True, **scope})


def oldest_opened(db: Database, study_id: str) -> datetime | None:
    found = db[TURNS].find_one({"study": study_id, "open": True}, ["opened"], sort=_OLDEST_FIRST)
    return found["opened"] if found else None


def open_but_for(db: Database, study_id: str, k: int, takers: Sequence[Document], most: int) -> list[str]:
    """Among the oldest open turns, those that have room and match none of `takers`."""
    oldest = db[TURNS].find({"study": study_id, "open": True}, ["_id"], sort=_OLDEST_FIRST, limit=most)
    where = {"_id": {"$in": [each["_id"] for each in oldest]}, **_under(k), "$nor": takers}
    return [each["_id"] for each in db[TURNS].find(where, ["_id"], sort=_OLDEST_FIRST)]
