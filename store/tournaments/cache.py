"""Results in which nobody drew a random number, by both sources, the fuel and the language's version.

A document holds one source's results against many others, so a million pairings are a few thousand writes.
A pairing is filed under the lesser of its two digests. Documents are only ever added, and may overlap.
"""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from pymongo import IndexModel, ReplaceOne

from store.database import Database, Table

CACHE = Table("cached_moves", IndexModel(["key", "last", "first"]))


@dataclass(frozen=True)
class Stretch:
    """One source's pairings with the opponents whose digests lie from `first` to `last`."""

    key: str
    first: str
    last: str


@dataclass(frozen=True)
class Row(Stretch):
    opponents: bytes  # Their digests, end to end, in the order of the records.
    records: bytes
    errors: Sequence[str]


def key(digest: str, fuel: int, language: int) -> str:
    return f"{digest} {fuel} {language}"


def keep(db: Database, rows: Iterable[Row]) -> None:
    writes = [ReplaceOne({"_id": _identity(row)}, vars(row), upsert=True) for row in rows]
    if writes:
        db[CACHE].bulk_write(writes, ordered=False)


def overlapping(db: Database, stretches: Sequence[Stretch]) -> Iterator[Row]:
    wanted = [
        {"key": each.key, "last": {"$gte": each.first}, "first": {"$lte": each.last}} for each in stretches
    ]
    return (Row(**found) for found in db[CACHE].find({"$or": wanted}, {"_id": 0}))


def _identity(row: Row) -> str:
    return hashlib.sha256(row.key.encode() + row.opponents).hexdigest()
