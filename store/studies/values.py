"""Agents, messages and transcripts, as JSON under the hash of their content.

Values that are stored together share a document, a pack, so one read brings most of what a run needs. A study
stores every value that it uses, whichever others have it too, so that it can be deleted alone.
"""

from collections.abc import Iterable
from functools import partial
from typing import Any

from hch import values
from hch.cache import Cache
from store.database import Database
from store.studies.tables import VALUES
from store.writes import insert_new

PACK_LENGTH = 30_000

_cache = Cache[str]()  # A digest means the same in any database, for good.


def save(db: Database, study_id: str, data: object) -> int:
    """Store the values within `data`, before any `dump` that names them. Gives their length."""
    return store(db, study_id, values.documents(data, values.is_loaded))


def store(db: Database, study_id: str, found: Iterable[tuple[str, str]]) -> int:
    """A long text is a pack of its own, so it is stored once however many transcripts hold it."""
    packs: list[dict[str, str]] = []
    shared: dict[str, str] = {}
    length = 0
    for digest, text in found:
        if len(text) > values.LONG_TEXT:
            packs.append({digest: text})
            continue
        if not shared or length > PACK_LENGTH:
            packs.append(shared := {})
            length = 0
        shared[digest] = text
        length += len(text)
        _cache.offer(digest, text, len(text))
    rows = [
        {"_id": values.fingerprint(" ".join([study_id, *pack])), "study": study_id}
        | {"digests": list(pack), "json": list(pack.values())}
        for pack in packs
    ]
    return sum(sum(map(len, row["json"])) for row in insert_new(db[VALUES], rows))


def load(db: Database, dumped: str) -> Any:
    return values.load(dumped, partial(_fetch, db))


def _fetch(db: Database, digest: str) -> str:
    if text := _cache.get(digest):
        return text
    found = db[VALUES].find_one({"digests": digest})
    if found is None:
        raise LookupError(f"The stored value {digest} is missing.")
    pack: dict[str, str] = dict(zip(found["digests"], found["json"], strict=True))
    for each, text in pack.items():
        _cache.offer(each, text, len(text))
    return pack[digest]
