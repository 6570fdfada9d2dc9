"""The record of each person's time on each turn. It follows the turn's document, which alone decides."""

from collections.abc import Sequence

from pymongo import ReturnDocument, UpdateOne

from store.database import Database, Document
from store.errors import NotFound
from store.studies.records import Figures
from store.studies.tables import CLAIMS
from store.studies.writes import hasty


def begin(db: Database, turn: Document, hold: Document) -> Document:
    """The record of a hold, made if it is missing. It starts with the person's last draft for the turn."""
    mine = {"turn": turn["_id"], "participant": hold["participant"]}
    before = db[CLAIMS].find_one(mine, sort=[("started", -1)], hint=[("turn", 1)])
    if before and before["_id"] == hold["claim"]:
        return before
    fields = {
        **{name: turn[name] for name in ("study", "question", "agent")},
        **{name: hold[name] for name in ("participant", "started", "until")},
        "turn": turn["_id"],
        "gold": "gold" in turn,
        "outcome": "held",
        "seconds": 0,
        "draft": before["draft"] if before else "",
        "mistakes": 0,
    }
    found = db[CLAIMS].find_one_and_update(
        {"_id": hold["claim"]}, {"$setOnInsert": fields}, upsert=True, return_document=ReturnDocument.AFTER
    )
    assert found is not None
    return found


def get(db: Database, participant_id: str, claim_id: str) -> Document:
    found = db[CLAIMS].find_one({"_id": claim_id, "participant": participant_id})
    if found is None:
        raise NotFound("You have no such claim.")
    return found


def note(db: Database, claim_id: str, before: Sequence[str], fields: Document) -> None:
    """Change a record, if its outcome is one of `before`."""
    db[CLAIMS].update_one({"_id": claim_id, "outcome": {"$in": before}}, {"$set": fields})


def withdraw(db: Database, claim_id: str) -> None:
    seconds = {"$divide": [{"$subtract": [db.now(), "$started"]}, 1000]}
    fields = {"outcome": "withdrawn", "ended": db.now(), "seconds": seconds}
    db[CLAIMS].update_one({"_id": claim_id, "outcome": "held"}, [{"$set": fields}])


def count_mistake(db: Database, claim_id: str, seconds: float) -> None:
    hasty(db, CLAIMS).update_one({"_id": claim_id}, {"$inc": {"mistakes": 1}, "$max": {"seconds": seconds}})


def credit(db: Database, answers: Sequence[Document], extra: Sequence[Document] = ()) -> None:
    """Bring the records of some answers up to date, each with its `extra` fields."""
    updates = []
    for answer, more in zip(answers, extra or [{}] * len(answers), strict=True):
        fields = {name: value for name, value in answer.items() if name not in ("claim", "participant")}
        change = {"$set": {"outcome": "answered", "draft": "", **fields, **more}}
        updates.append(UpdateOne({"_id": answer["claim"]}, change))
    if updates:
        db[CLAIMS].bulk_write(updates)


def gold_seen(db: Database, participant_id: str) -> set[str]:
    return set(db[CLAIMS].distinct("turn", {"participant": participant_id, "gold": True}))


def answerers(db: Database, agent: str) -> list[str]:
    return db[CLAIMS].distinct("participant", {"agent": agent, "outcome": "answered"})


def agents_worked_for(db: Database, participant_id: str) -> dict[str, str]:
    """The first agent that a person saw of each question."""
    found = db[CLAIMS].aggregate(
        [
            {"$match": {"participant": participant_id, "gold": False}},
            {"$sort": {"started": 1}},
            {"$group": {"_id": "$question", "agent": {"$first": "$agent"}}},
        ]
    )
    return {each["_id"]: each["agent"] for each in found}


def figures(db: Database, scope: Document) -> dict[str, Figures]:
    def when(outcome: str, value: object, otherwise: object) -> Document:
        return {"$cond": [{"$eq": ["$outcome", outcome]}, value, otherwise]}

    group = {
        **{outcome: {"$sum": when(outcome, 1, 0)} for outcome in ("answered", "late", "skipped", "flagged")},
        "retracted": {"$sum": {"$toInt": {"$toBool": "$retraction"}}},
        "seconds": {"$sum": "$seconds"},
        "seconds_per_turn": {"$avg": when("answered", "$seconds", None)},
        "gold": {"$sum": when("answered", {"$toInt": "$gold"}, 0)},
        "accuracy": {"$avg": {"$toInt": "$correct"}},
        "agreement": {"$avg": {"$toInt": "$agreed"}},
    }
    found = db[CLAIMS].aggregate([{"$match": scope}, {"$group": {"_id": "$participant", **group}}])
    return {each["_id"]: Figures(**{name: each[name] for name in group}) for each in found}
