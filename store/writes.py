"""Helpers for reading and writing documents, which the rest of the store shares."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from pymongo import UpdateOne, WriteConcern
from pymongo.collection import Collection
from pymongo.errors import BulkWriteError

from store.database import Database, Document, Table

T = TypeVar("T")

CHUNK = 1000
EXISTS = {"$exists": True}
ABSENT = {"$exists": False}

_DUPLICATE_KEY = 11000
_UNJOURNALLED = WriteConcern(j=False)


def read(record: type[T], document: Document, **given: Any) -> T:
    """Make a dataclass from a document. `given` overrides fields, and missing fields keep their defaults."""
    known = {"id": document["_id"], **document, **given}
    return record(**{name: known[name] for name in record.__dataclass_fields__ if name in known})  # type: ignore[attr-defined]


def written(record: object) -> Document:
    """Make a document from a dataclass, leaving out the fields that are None."""
    document = {name: value for name, value in vars(record).items() if value is not None}
    document["_id"] = document.pop("id")
    return document


def joined(table: Table, name: str, ours: str, theirs: str = "_id", **more: object) -> Document:
    """Make a `$lookup` stage that lists, under `name`, the documents whose `theirs` equals our `ours`."""
    return {"$lookup": {"from": table.name, "localField": ours, "foreignField": theirs, "as": name, **more}}


def unjournalled(db: Database, table: Table) -> Collection[Document]:
    """Give a collection whose writes do not wait for the disk.

    Such a write can be lost if Mongo dies, so use this only where that does no harm, as for counters.
    """
    return db[table].with_options(write_concern=_UNJOURNALLED)


def insert_new(collection: Collection[Document], rows: Sequence[Document]) -> list[Document]:
    """Insert, in order, the rows whose `_id` is not stored yet, and return those rows."""
    try:
        if rows:
            collection.insert_many(rows)
        return list(rows)
    except BulkWriteError as error:
        if error.details["writeConcernErrors"] or error.details["writeErrors"][0]["code"] != _DUPLICATE_KEY:
            raise
        new, rest = list(rows[: error.details["nInserted"]]), rows[error.details["nInserted"] + 1 :]
    if not rest:
        return new
    upserts = [UpdateOne({"_id": row["_id"]}, {"$setOnInsert": row}, upsert=True) for row in rest]
    return new + [rest[index] for index in collection.bulk_write(upserts).upserted_ids or ()]


def chunks(items: Sequence[T]) -> Iterator[list[T]]:
    """Split items into lists that are short enough for one query."""
    for start in range(0, len(items), CHUNK):
        yield list(items[start : start + CHUNK])
