"""Agents, messages and transcripts: a document each, under the hash of its content."""

from functools import partial
from typing import Any

from hch import values
from hch.cache import Cache
from store.database import Database
from store.studies.tables import VALUES
from store.studies.writes import insert_new

_cache = Cache[str]()  # A digest means the same in any database, for good.


def save(db: Database, data: object) -> None:
    """Store the values within `data`. Do so before storing any `dump` that names them."""
    found = dict(values.documents(data, values.is_loaded))
    insert_new(db[VALUES], [{"_id": digest, "json": text} for digest, text in found.items()])
    for digest, text in found.items():
        _cache.offer(digest, text, len(text))


def load(db: Database, dumped: str) -> Any:
    return values.load(dumped, partial(_fetch, db))


def _fetch(db: Database, digest: str) -> str:
    if text := _cache.get(digest):
        return text
    found = db[VALUES].find_one({"_id": digest})
    if found is None:
        raise LookupError(f"The stored value {digest} is missing.")
    text = str(found["json"])
    _cache.offer(digest, text, len(text))
    return text
