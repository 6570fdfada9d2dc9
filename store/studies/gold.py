"""A study's gold turns."""

from collections.abc import Sequence

from hch.values import fingerprint
from store.database import Database
from store.errors import NotFound
from store.studies.records import GoldTurn
from store.studies.tables import GOLD
from store.writes import insert_new


def add(db: Database, study_id: str, turns: Sequence[GoldTurn]) -> list[str]:
    """The same turn added again is there once, so an addition that was cut off can be repeated."""
    rows = [{"_id": fingerprint(repr((study_id, each))), "study": study_id, **vars(each)} for each in turns]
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
