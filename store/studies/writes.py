"""Two ways of writing that the verbs of this package share."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from pymongo import UpdateOne, WriteConcern
from pymongo.collection import Collection

from store.database import Database, Document, Table

T = TypeVar("T")

CHUNK = 1000
EXISTS = {"$exists": True}
ABSENT = {"$exists": False}

_UNJOURNALLED = WriteConcern(j=False)


def hasty(db: Database, table: Table) -> Collection[Document]:
    """Only for a counter or a sign of life. If Mongo dies the write may be lost, while its writer goes on."""
    return db[table].with_options(write_concern=_UNJOURNALLED)


def insert_new(collection: Collection[Document], rows: Sequence[Document]) -> list[Document]:
    """Insert the rows whose `_id` is not there yet, and give those."""
    if not rows:
        return []
    inserts = [UpdateOne({"_id": row["_id"]}, {"$setOnInsert": row}, upsert=True) for row in rows]
    return [rows[index] for index in collection.bulk_write(inserts, ordered=False).upserted_ids or ()]


def chunks(items: Sequence[T]) -> Iterator[list[T]]:
    for start in range(0, len(items), CHUNK):
        yield list(items[start : start + CHUNK])
