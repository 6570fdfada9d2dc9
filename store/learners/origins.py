"""Where a lesson comes from, in the engine's records."""

from collections.abc import Sequence

from store.database import Database, Document
from store.studies.tables import ASKS, STEPS, TURNS


def step(db: Database, step_id: str) -> Document | None:
    return db[STEPS].find_one({"_id": step_id}, ["source", "entries"])


def turns(db: Database, entry_ids: Sequence[str]) -> dict[str, Document]:
    """By entry, for those that stand."""
    found = db[TURNS].find({"entry": {"$in": entry_ids}}, ["entry", "place", "form"])
    return {each["entry"]: each for each in found}


def any_contested(db: Database, entry_ids: Sequence[str]) -> bool:
    return db[TURNS].find_one({"entry": {"$in": entry_ids}, "contested": True}, ["_id"]) is not None


def was_contested(db: Database, ask_id: str, fork: int) -> bool:
    """Whether a turn of those that an ask asked at some position was."""
    children = db[ASKS].distinct("_id", {"parent": ask_id, "fork": fork})
    return any_contested(db, db[STEPS].distinct("entries", {"ask": {"$in": children}}))
