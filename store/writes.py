"""The ways of reading and writing that the store's verbs share."""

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
    """The record whose fields are those of a document, but for the ones given. Others keep their defaults."""
    known = {"id": document["_id"], **document, **given}
    return record(**{name: known[name] for name in record.__dataclass_fields__ if name in known})  # type: ignore[attr-defined]


def written(record: object) -> Document:
    """The document of a record. A field that is None is left out."""
    document = {name: value for name, value in vars(record).items() if value is not None}
    document["_id"] = document.pop("id")
    return document


def joined(table: Table, name: str, ours: str, theirs: str = "_id", **more: object) -> Document:
    """The stage that lists, under `name`, the documents whose field `theirs` equals our field `ours`."""
    return {"$lookup": {"from": table.name, "localField": ours, "foreignField": theirs, "as": name, **more}}


def unjournalled(db: Database, table: Table) -> Collection[Document]:
    """Only for a counter or a sign of life. If Mongo dies the write may be lost, while its writer goes on."""
    return db[table].with_options(write_concern=_UNJOURNALLED)


def insert_new(collection: Collection[Document], rows: Sequence[Document]) -> list[Document]:
    """Insert, in order, the rows whose `_id` is not there yet, and give those."""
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
    for start in range(0, len(items), CHUNK):
        yield list(items[start : start + CHUNK])
