"""A study's gold turns."""

from collections.abc import Sequence

from hch.values import fingerprint
from hch.voting import Record
from store.database import Database, Document
from store.errors import NotFound
from store.studies.records import GoldTurn
from store.studies.tables import CLAIMS, GOLD, STUDIES, TURNS
from store.studies.turns import Answer, StoredTurn, as_turn
from store.writes import EXISTS, insert_new


def add(db: Database, study_id: str, turns: Sequence[GoldTurn]) -> list[str]:
    """The same turn added again is there once, so an addition that was cut off can be repeated."""
    rows = [{"_id": fingerprint(repr((study_id, each))), "study": study_id, **vars(each)} for each in turns]
    db[STUDIES].update_one({"_id": study_id}, {"$set": {"may_have_gold": True}})
    insert_new(db[GOLD], rows)
    return [row["_id"] for row in rows]


def ids(db: Database, study_id: str) -> list[str]:
    return db[GOLD].distinct("_id", {"study": study_id})


def listed(db: Database, study_id: str, only: str | None = None) -> dict[str, GoldTurn]:
    found = db[GOLD].find({"study": study_id, **({"_id": only} if only else {})})
    return {each["_id"]: GoldTurn(tuple(each["transcript"]), tuple(each["accepted"])) for each in found}


def remove(db: Database, study_id: str, gold_id: str) -> None:
    if not db[GOLD].delete_one({"_id": gold_id, "study": study_id}).deleted_count:
        raise NotFound(f"There is no gold turn {gold_id}.")


def accept(db: Database, study_id: str, gold_id: str, accepted: Sequence[str]) -> None:
    db[GOLD].update_one({"_id": gold_id, "study": study_id}, {"$set": {"accepted": accepted}})


def accept_in_copies(db: Database, turn_ids: Sequence[str], accepted: Sequence[str]) -> list[StoredTurn]:
    """An answer that is on its way is then marked again, since the version has changed."""
    copies = {"_id": {"$in": turn_ids}}
    db[TURNS].update_many(copies, {"$set": {"gold": accepted}, "$inc": {"version": 1}})
    return [as_turn(each) for each in db[TURNS].find({**copies, "answers.0": EXISTS})]


def mark_again(db: Database, turn_id: str, answer: Answer) -> None:
    TURNS.wake(db, turn_id, {"$set": {"answers.0": vars(answer)}})


def records(db: Database, participant_ids: Sequence[str]) -> list[Record]:
    marks = {"total": {"$sum": {"$ifNull": ["$mark", {"$toInt": "$correct"}]}}, "count": {"$sum": 1}}
    stages: list[Document] = [
        {"$match": {"participant": {"$in": participant_ids}, "gold": True, "outcome": "answered"}},
        {"$group": {"_id": "$participant", **marks}},
    ]
    found = {each["_id"]: Record(each["total"], each["count"]) for each in db[CLAIMS].aggregate(stages)}
    return [found.get(each, Record()) for each in participant_ids]
