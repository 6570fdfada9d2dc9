"""The key in a study's link. It is kept readable, since the researcher may want to copy the link again."""

import secrets

from pymongo import IndexModel, ReturnDocument

from store.database import Database, Table

INVITATIONS = Table("invitations", IndexModel("key", unique=True))


def key_of(db: Database, study_id: str) -> str:
    """Made on first use."""
    return _write(db, study_id, "$setOnInsert")


def replace_key(db: Database, study_id: str) -> str:
    return _write(db, study_id, "$set")


def study_of(db: Database, key: str) -> str | None:
    found = db[INVITATIONS].find_one({"key": key})
    return found["_id"] if found else None


def _write(db: Database, study_id: str, operator: str) -> str:
    found = db[INVITATIONS].find_one_and_update(
        {"_id": study_id},
        {operator: {"key": secrets.token_hex(12)}},
        upsert=True,
        return_document=ReturnDocument.AFTER,
    )
    assert found
    return str(found["key"])
