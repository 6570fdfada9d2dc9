"""The record of every action, and the counters that spare pages from reading it."""

from collections import Counter
from collections.abc import Iterator, Sequence

from pymongo import UpdateOne

from store.database import Database, Document
from store.studies.tables import STEPS, TALLIES, TURNS
from store.writes import chunks, insert_new, unjournalled


def step_id(ask_id: str, position: int) -> str:
    return f"{ask_id}:{position}"


def add(db: Database, rows: Sequence[Document]) -> set[str]:
    """Add steps of one study. Gives the entries that they use, but for those then seen to be still standing.

    No step is counted twice. A crash between these writes leaves some uncounted.
    """
    used = {entry for row in rows for entry in row["entries"]}
    new = [row for row in insert_new(db[STEPS], rows) if "repeated" not in row]
    if sources := Counter(row["source"] for row in new if row["source"] != "person"):
        minute = {"study": new[0]["study"], "minute": new[0]["at"].replace(second=0, microsecond=0)}
        unjournalled(db, TALLIES).update_one(minute, {"$inc": sources}, upsert=True)
    uses = Counter(row["entries"][0] for row in new if row["source"] == "memo")
    counts = [UpdateOne({"entry": entry}, {"$inc": {"uses": count}}) for entry, count in uses.items()]
    if counts and unjournalled(db, TURNS).bulk_write(counts, ordered=False).matched_count == len(counts):
        return used - uses.keys()
    return used


def latest(db: Database, ask_ids: Sequence[str], position: int, key: str) -> Document | None:
    """The step that the latest of some asks took at a position, if it was after the same transcript."""
    ids = [step_id(each, position) for each in ask_ids]
    return db[STEPS].find_one({"_id": {"$in": ids}, "key": key}, sort=[("revision", -1)])


def using(db: Database, entries: Sequence[str]) -> Iterator[Document]:
    for some in chunks(entries):
        yield from db[STEPS].find({"entries": {"$in": some}}, ["question", "revision", "ask", "position"])
