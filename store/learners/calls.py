"""What a study has spent on its language model, and how the calls went."""

from pymongo import ReturnDocument

from store.database import Database, Document
from store.learners.tables import EXCHANGES, METERS
from store.writes import insert_new


def meter(db: Database, study_id: str) -> Document:
    return db[METERS].find_one({"_id": study_id}) or {"calls": 0, "faults": 0}


def spend(db: Database, study_id: str, cap: int) -> bool:
    """Count a call that is about to be made. False if the cap has been reached."""
    insert_new(db[METERS], [{"_id": study_id, "calls": 0, "faults": 0}])
    return (
        db[METERS].update_one({"_id": study_id, "calls": {"$lt": cap}}, {"$inc": {"calls": 1}}).matched_count
        == 1
    )


def exchange(db: Database, exchange_id: str) -> Document:
    return {"replies": {}, "faults": 0} | (db[EXCHANGES].find_one({"_id": exchange_id}) or {})


def record_reply(db: Database, study_id: str, exchange_id: str, mistakes: int, reply: str) -> None:
    _note(db, exchange_id, {"$set": {f"replies.{mistakes}": reply}})
    db[METERS].update_one({"_id": study_id}, {"$unset": dict.fromkeys(("streak", "resume", "fault"), "")})


def record_fault(db: Database, study_id: str, exchange_id: str, fault: str) -> int:
    """Gives how many calls in a row have now failed."""
    _note(db, exchange_id, {"$inc": {"faults": 1}})
    update = {"$inc": {"faults": 1, "streak": 1}, "$set": {"fault": fault}}
    found = db[METERS].find_one_and_update({"_id": study_id}, update, return_document=ReturnDocument.AFTER)
    return int(found["streak"]) if found else 1


def pause(db: Database, study_id: str, seconds: float) -> None:
    db[METERS].update_one({"_id": study_id}, {"$max": {"resume": db.after(seconds)}})


def _note(db: Database, exchange_id: str, update: Document) -> None:
    db[EXCHANGES].update_one(
        {"_id": exchange_id}, update | {"$setOnInsert": {"created": db.now()}}, upsert=True
    )
