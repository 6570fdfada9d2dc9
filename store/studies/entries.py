"""Settled turns, which are the memo's entries, and how they fall.

A turn that is settled again after a retraction gets a new entry id, so an id means one action for good.
"""

from collections.abc import Iterator, Sequence
from datetime import datetime

from hch.cache import Cache
from store.database import Database, Document
from store.errors import NotFound
from store.studies import turns, values
from store.studies.records import Entry, Study, read
from store.studies.tables import TURNS
from store.studies.writes import ABSENT, EXISTS, chunks

MAX_FALLEN_ACTION = 2000

_SETTLEMENT = ("entry", "action", "authors", "settled", "uses", "voters", "basis")
_cache = Cache[Document]()


def look_up(db: Database, study: Study, turn_id: str) -> Document | None:
    """An entry may have fallen since `study` was read. Whoever uses one checks for that afterwards."""
    key = (turn_id, study.created, study.strikes)
    if cached := _cache.get(key):
        return cached
    found = db[TURNS].find_one(
        {"_id": turn_id, "entry": EXISTS}, ["entry", "action", "authors", "ask", "memo"]
    )
    if found:
        _cache.offer(key, found, len(found["action"]))
    return found


def find(db: Database, entry_id: str) -> Document | None:
    return db[TURNS].find_one({"entry": entry_id})


def turn_of(db: Database, entry_id: str) -> Document:
    found = find(db, entry_id)
    if found is None:
        raise NotFound(f"There is no memo entry {entry_id}. It may have been retracted.")
    return found


def as_entry(db: Database, turn: Document) -> Entry:
    transcript, form = tuple(values.load(db, turn["transcript"])), values.load(db, turn["form"])
    place, authors = tuple(turn["place"]), tuple(turn["authors"])
    return read(Entry, turn, id=turn["entry"], transcript=transcript, form=form, place=place, authors=authors)


def by_people(db: Database, study_id: str, since: datetime | None) -> Iterator[Entry]:
    where = {"study": study_id, "settled": {"$gte": since} if since else EXISTS, "basis": ABSENT}
    return (as_entry(db, each) for each in db[TURNS].find(where, sort=[("settled", 1)]))


def derive(db: Database, row: Document, entry: str, action: str, basis: Document) -> None:
    """Settle a turn with an agent's action, unless it is settled, or was settled so and then retracted."""
    turns.keep(db, row)
    update = {"$set": {**turns.entry_fields(db, entry, action, []), "basis": basis}}
    TURNS.wake(db, row["_id"], update, where={"entry": ABSENT, "fallen.entry": {"$ne": entry}})


def any_derived(db: Database) -> bool:
    return db[TURNS].find_one({"basis.ask": EXISTS}, ["_id"]) is not None


def derived_in(db: Database, ask_ids: Sequence[str]) -> Iterator[Document]:
    for some in chunks(ask_ids):
        yield from db[TURNS].find({"basis.ask": {"$in": some}})


def answered_by(db: Database, participant_id: str) -> list[Document]:
    return list(db[TURNS].find({"answers.participant": participant_id, "gold": ABSENT}))


def strike(db: Database, turn: Document, people: Sequence[str], retraction: str, *, falls: bool) -> bool:
    """Take some people's answers out of a turn, and perhaps its entry. False if the turn has changed."""
    theirs = {"$in": people}
    update: Document = {
        "$pull": {"answers": {"participant": theirs}, "taken": theirs},
        "$inc": {"takers": -sum(each["participant"] in people for each in turn["answers"])},
    }
    if falls:
        was = {
            "entry": turn["entry"],
            "action": turn["action"][:MAX_FALLEN_ACTION],
            "authors": turn["authors"],
        }
        update["$unset"] = dict.fromkeys(_SETTLEMENT, "")
        update["$push"] = {"fallen": {**was, "retraction": retraction}}
    elif "entry" in turn:
        update["$pull"]["authors"] = theirs
    same = {"answers": turn["answers"], "entry": turn.get("entry", ABSENT)}
    return TURNS.wake(db, turn["_id"], update, where=same)


def fallen_by(db: Database, retraction: str) -> list[str]:
    found = db[TURNS].find({"fallen.retraction": retraction}, ["fallen"])
    return [each["entry"] for turn in found for each in turn["fallen"] if each["retraction"] == retraction]


def falls(db: Database, entry_ids: Sequence[str]) -> list[tuple[str, str]]:
    """The turn and the retraction of each of some entries that has fallen."""
    found = db[TURNS].find({"fallen.entry": {"$in": entry_ids}}, ["fallen"]) if entry_ids else ()
    return [
        (turn["_id"], each["retraction"])
        for turn in found
        for each in turn["fallen"]
        if each["entry"] in entry_ids
    ]
