"""Reads the memo's entries, which are settled turns, and invalidates or deletes them.

A turn that is settled again after a retraction gets a new entry id, so an id means one action for good.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from threading import Lock

from cachetools import Cache, TTLCache

from hch.values import fingerprint
from store.database import Database, Document, new_id
from store.errors import NotFound
from store.studies import turns, values
from store.studies.records import Entry, Study
from store.studies.tables import ASKS, RETRACTIONS, TURNS
from store.studies.turns import BRIEF, LIFECYCLE, StoredTurn, as_turn
from store.writes import ABSENT, EXISTS, chunks, insert_new, read

MAX_INVALID_ACTION = 2000

_SETTLEMENT = ("entry", "action", "authors", "settled", "uses", "voters", "basis", "contested", "decided")
_cache: Cache[object, StoredTurn] = TTLCache(10_000, values.CACHED_SECONDS)
_cache_lock = Lock()


@dataclass(frozen=True)
class Decision:
    """The researcher's action for a turn, and the people whose answers agree with it."""

    action: str
    authors: Sequence[str]

    def fields(self, db: Database, entry: str) -> Document:
        """Give the fields of the decided entry. It has no voters, so no retraction of a person removes it."""
        final = {"authors": self.authors, "voters": 0, "contested": False, "decided": True}
        return turns.entry_fields(db, entry, self.action) | final


@dataclass(frozen=True)
class DeletedTurns:
    """Some turns to delete, with all of their entries and the questions that they were opened for.

    A turn that has since got another entry, or has passed to another question, is spared.
    """

    turns: Sequence[str]
    entries: Sequence[str]
    questions: Sequence[str | None]


def look_up(db: Database, study: Study, turn_id: str) -> StoredTurn | None:
    """Find a settled turn, perhaps in this process's cache.

    Its entry may have been invalidated since `study` was read. Whoever uses it checks for that afterwards.
    """
    key = (turn_id, study.created, study.retracted)
    with _cache_lock:
        if cached := _cache.get(key):
            return cached
    for found in db[TURNS].find({"_id": turn_id, "state": "settled"}, BRIEF):
        if len((turn := as_turn(found)).action) <= values.MAX_CACHED_LENGTH:
            with _cache_lock:
                _cache[key] = turn
        return turn
    return None


def remembered(db: Database, study: Study, turn_id: str) -> tuple[str, StoredTurn | None]:
    """Give the id of the turn to use, and that turn if it is settled.

    A shared turn whose answers tied is not reused. A new turn, with the hash of its id, takes its place.
    """
    while (found := look_up(db, study, turn_id)) and found.contested and found.memo is not None:
        turn_id = fingerprint(turn_id)
    return turn_id, found


def find(db: Database, entry_id: str | None) -> StoredTurn | None:
    return next(map(as_turn, db[TURNS].find({"entry": entry_id})), None)


def turn_of(db: Database, entry_id: str) -> StoredTurn:
    found = find(db, entry_id)
    if found is None:
        raise NotFound(f"There is no memo entry {entry_id}. It may have been retracted.")
    return found


def as_entry(db: Database, turn: StoredTurn) -> Entry:
    loaded = {"transcript": tuple(values.load(db, turn.transcript)), "form": values.load(db, turn.form)}
    fields = vars(turn) | loaded | {"place": tuple(turn.place), "authors": tuple(turn.authors)}
    return read(Entry, {**fields, "_id": turn.id}, id=turn.entry)


def by_people(db: Database, study_id: str, since: datetime | None) -> Iterator[Entry]:
    """Yield the entries that people have settled without a tie, the oldest first."""
    where = {"study": study_id, "settled": {"$gte": since} if since else EXISTS, "basis": ABSENT}
    where["contested"] = {"$ne": True}
    return (as_entry(db, as_turn(each)) for each in db[TURNS].find(where, sort=[("settled", 1)]))


def derive(db: Database, row: Document, entry: str, action: str, basis: Document) -> None:
    """Settle a turn with an agent's action, unless it is settled, or was settled so and then retracted."""
    insert_new(db[TURNS], [row | LIFECYCLE.after("abandon")])
    update: Document = {"$set": {**turns.entry_fields(db, entry, action), "authors": [], "basis": basis}}
    where = {**LIFECYCLE.before("settle"), "fallen.entry": {"$ne": entry}}
    TURNS.wake(db, row["_id"], {**update, "$inc": {"version": 1}}, where=where)


def any_derived(db: Database) -> bool:
    """Say whether an agent has given any entry whose tree is still stored."""
    return db[TURNS].find_one({"basis.ask": EXISTS}, ["_id"]) is not None


def derived_in(db: Database, ask_ids: Sequence[str]) -> Iterator[StoredTurn]:
    """Yield the turns that agents settled in some asks."""
    for some in chunks(ask_ids):
        yield from map(as_turn, db[TURNS].find({"basis.ask": {"$in": some}}, BRIEF))


def resting_on(db: Database, entry_ids: Sequence[str]) -> Iterator[StoredTurn]:
    """Yield the turns that an agent settled in a tree that is now deleted, using any of these entries."""
    for some in chunks(entry_ids):
        yield from map(as_turn, db[TURNS].find({"basis.entries": {"$in": some}}, BRIEF))


def tied_alike(db: Database, turn: StoredTurn) -> list[StoredTurn]:
    """List the other contested turns that have the same transcript, in the same place and passage."""
    tied = {"study": turn.study, "settled": EXISTS, "contested": True, "_id": {"$ne": turn.id}}
    alike = {"key": turn.key, "place": turn.place, "passage": turn.passage}
    return list(map(as_turn, db[TURNS].find(tied | alike, BRIEF)))


def answered_by(db: Database, participant_id: str) -> list[StoredTurn]:
    return list(map(as_turn, db[TURNS].find({"answers.participant": participant_id, "gold": ABSENT}, BRIEF)))


def holding(
    db: Database, study_id: str, entry_ids: Sequence[str], claim_ids: Sequence[str]
) -> list[StoredTurn]:
    """List the turns that have one of some entries, or the answer of one of some claims."""
    either = [{"entry": {"$in": entry_ids}}, {"answers.claim": {"$in": claim_ids}}]
    return list(map(as_turn, db[TURNS].find({"study": study_id, "$or": either}, BRIEF)))


def remove(
    db: Database, turn: StoredTurn, people: Sequence[str], retraction: str, *, invalidates: bool
) -> bool:
    """Take some people's answers out of a turn, and perhaps its entry. False if the turn has changed."""
    left = [each.participant for each in turn.answers if each.participant not in people]
    update: Document = {
        "$pull": {"answers": {"participant": {"$in": people}}},
        "$set": {"answered_by": turns.ids(left), "extra": 0},
        "$inc": {"takers": len(left) - len(turn.answers) + turn.extra, "version": 1},
    }
    if invalidates:
        update["$set"] |= LIFECYCLE.after("retract") | {"earlier": [each.claim for each in turn.answers]}
        update["$unset"] = dict.fromkeys(_SETTLEMENT, "")
        update["$push"] = _invalidation(turn, retraction)
    elif turn.entry:
        update["$pull"]["authors"] = {"$in": people}
    return TURNS.wake(db, turn.id, update, where={"version": turn.version}, queue="asks")


def confirm(db: Database, turn: StoredTurn, decision: Decision) -> bool:
    """Make a contested entry final as it is. False if the turn has changed."""
    fields = decision.fields(db, str(turn.entry)) | {"action": turn.action, "uses": turn.uses}
    return TURNS.wake(db, turn.id, {"$set": fields, "$inc": {"version": 1}}, where={"version": turn.version})


def overrule(db: Database, turn: StoredTurn, decision: Decision, retraction: str) -> bool:
    """Invalidate an entry, and put another in its place. False if the turn has changed."""
    update = {
        "$set": decision.fields(db, new_id()),
        "$push": _invalidation(turn, retraction),
        "$inc": {"version": 1},
    }
    return TURNS.wake(db, turn.id, update, where={"version": turn.version}, queue="asks")


def _invalidation(turn: StoredTurn, retraction: str) -> Document:
    """Describe a turn's entry for the list `fallen`, which holds its invalidated entries."""
    was = {"entry": turn.entry, "action": turn.action[:MAX_INVALID_ACTION], "authors": turn.authors}
    return {"fallen": {**was, "retraction": retraction}}


def ever_held_by(turn: StoredTurn) -> list[str]:
    """List a turn's entries: those that have been invalidated, and the valid one if it has one."""
    return [each["entry"] for each in turn.fallen] + ([turn.entry] if turn.entry else [])


def delete(db: Database, deleted: DeletedTurns) -> int:
    """Delete turns, and say how many. An ask that has just come to wait for one is woken to open it anew."""
    unsettled = {"entry": ABSENT, "question": {"$in": deleted.questions}}
    same = {"_id": {"$in": deleted.turns}, "$or": [{"entry": {"$in": deleted.entries}}, unsettled]}
    count = db[TURNS].delete_many(same).deleted_count
    ASKS.wake_all(db, {"turn": {"$in": deleted.turns}, "state": "waiting"})
    return count


def invalidated_by(db: Database, retraction: str) -> list[str]:
    """List the entries that a retraction has invalidated in turns that still exist."""
    found = db[TURNS].find({"fallen.retraction": retraction}, ["fallen"])
    return [each["entry"] for turn in found for each in turn["fallen"] if each["retraction"] == retraction]


def invalidations(db: Database, entry_ids: Sequence[str]) -> list[tuple[str | None, str]]:
    """Give the turn and the retraction of each of some entries that is invalid. A deleted one has no turn."""
    if not entry_ids:
        return []
    deleted = [{"$match": {"deleted.entries": {"$in": entry_ids}}}, {"$project": {"retraction": "$_id"}}]
    stages: list[Document] = [
        {"$match": (wanted := {"fallen.entry": {"$in": entry_ids}})},
        {"$unwind": "$fallen"},
        {"$match": wanted},
        {"$project": {"turn": "$_id", "retraction": "$fallen.retraction"}},
        {"$unionWith": {"coll": RETRACTIONS.name, "pipeline": deleted}},
    ]
    return [(each.get("turn"), each["retraction"]) for each in db[TURNS].aggregate(stages)]
