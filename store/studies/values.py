"""Agents, messages and transcripts: a document each, under the hash of its content."""

from functools import lru_cache, partial
from typing import Any

from hch import values
from store.database import Database
from store.studies.tables import VALUES
from store.studies.writes import hasty, insert_new


def save(db: Database, data: object) -> None:
    """Store the values within `data`. Do so before storing any `dump` that names them."""
    found = values.documents(data, values.is_loaded)
    insert_new(hasty(db, VALUES), [{"_id": digest, "json": text} for digest, text in found])


def load(db: Database, dumped: str) -> Any:
    return values.load(dumped, partial(_fetch, db))


@lru_cache(maxsize=1024)
def _fetch(db: Database, digest: str) -> str:
    found = db[VALUES].find_one({"_id": digest})
    if found is None:
        raise LookupError(f"The stored value {digest} is missing.")
    text: str = found["json"]
    return text
