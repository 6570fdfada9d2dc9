"""Stores agents, messages and transcripts as JSON, each under the hash (digest) of its content.

Values that are stored together share one document, called a pack, so that one read brings most of what a run
needs. Each study has its own copy of every value that it uses, so that it can be deleted alone.

A few small values need no pack. The JSON that refers to them carries them along, one to a line. A value in a
pack only ever refers to values that are in packs too.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from threading import Lock
from typing import Any

from cachetools import Cache, TTLCache
from pymongo import UpdateOne

from hch import values
from store.database import Database
from store.studies import program_turns  # noqa: F401  (stored values name its classes)
from store.studies.tables import VALUES

PACK_LENGTH = 30_000
MAX_CARRIED = 16_000
MAX_CACHED_LENGTH = 2000
CACHED_SECONDS = 300  # So that a process keeps only what its recent work has needed.
DIGEST = re.compile(r'\{"(?:value|text)":"([^"]+)"\}')

# A digest names the same value in any database, so nothing in this cache goes stale.
_cache: Cache[str, str] = TTLCache(10_000, CACHED_SECONDS)
_cache_lock = Lock()


def save(db: Database, study_id: str, data: object) -> int:
    """Store the values within `data` in packs, and give their total length.

    Call this before storing any JSON that refers to them.
    """
    return store(db, study_id, _unpacked(data).items())


def inline(data: object) -> str:
    """Give the JSON of `data` with its values carried along, so that no pack is written for it."""
    return "\n".join([values.dump(data), *map(" ".join, _unpacked(data).items())])


class Batch:
    """Turns the data of one slice into JSON. Values are carried inline until there are too many for that."""

    def __init__(self) -> None:
        self._carried = 0
        self._unsaved: list[object] = []

    def dump(self, data: object) -> str:
        """Give the JSON of `data`, which `load` reads back."""
        if not self._unsaved:
            whole = inline(data)
            if self._carried + len(whole) <= MAX_CARRIED:
                self._carried += len(whole)
                return whole
        self._unsaved.append(data)
        return values.dump(data)

    def save(self, db: Database, study_id: str) -> int:
        """Store the values that were not carried inline, and give the length of all new values.

        Call this before storing any JSON that `dump` gave.
        """
        return self._carried + save(db, study_id, self._unsaved)


def _unpacked(data: object) -> dict[str, str]:
    """Give, by digest, the JSON of the values within `data` that are not known to be in a pack."""
    found: dict[str, str] = {}

    def copied(value: values.Value) -> bool:
        if not isinstance(source := values.source(value), _Source):
            return False
        wanted = [value.digest]
        for digest in wanted:
            if digest in source.carried and digest not in found:
                found[digest] = source.carried[digest]
                wanted += DIGEST.findall(found[digest])
        return True

    found.update(values.documents(data, copied))
    return found


def store(db: Database, study_id: str, found: Iterable[tuple[str, str]]) -> int:
    """Store pairs of digest and JSON in packs, and give the length of what was new.

    A long text gets a pack of its own, so it is stored once however many transcripts contain it.
    """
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
        _remember(digest, text)
    rows = [
        {"_id": values.fingerprint(" ".join([study_id, *pack])), "study": study_id}
        | {"digests": list(pack), "json": list(pack.values())}
        for pack in packs
    ]
    reprieve = {"$unset": {"condemned": ""}}  # A sweep may be about to remove a pack that is there already.
    upserts = [UpdateOne({"_id": row["_id"]}, {"$setOnInsert": row, **reprieve}, upsert=True) for row in rows]
    new = db[VALUES].bulk_write(upserts).upserted_ids or {} if rows else {}
    return sum(len(text) for index in new for text in packs[index].values())


def load(db: Database, dumped: str) -> Any:
    """Turn JSON back into data. A value that is in a pack is read only when it is first used."""
    data, *lines = dumped.split("\n")
    return values.load(data, _Source(db, dict(line.split(" ", 1) for line in lines)))


def _remember(digest: str, text: str) -> None:
    if len(text) <= MAX_CACHED_LENGTH:
        with _cache_lock:
            _cache[digest] = text


@dataclass
class _Source:
    """Finds a value's JSON by its digest: among the carried values, in the cache, or in a pack."""

    db: Database
    carried: dict[str, str]

    def __call__(self, digest: str) -> str:
        with _cache_lock:
            if text := self.carried.get(digest) or _cache.get(digest):
                return text
        found = self.db[VALUES].find_one({"digests": digest})
        if found is None:
            raise LookupError(f"The stored value {digest} is missing.")
        pack: dict[str, str] = dict(zip(found["digests"], found["json"], strict=True))
        for each, text in pack.items():
            _remember(each, text)
        return pack[digest]
