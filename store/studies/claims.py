"""The record of each person's time on each turn. It follows the turn's document, which alone decides.

A record is stored by its first change, and so at the latest when its hold ends.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Literal

from pymongo import UpdateOne
from pymongo.errors import DuplicateKeyError

from store.database import Database, Document
from store.studies import turns
from store.studies.lifecycle import Lifecycle
from store.studies.records import Figures, Flag
from store.studies.tables import CLAIMS
from store.studies.turns import Answer, Hold, StoredTurn
from store.writes import insert_new, read, unjournalled, written

Outcome = Literal["held", "expired", "withdrawn", "answered", "late", "skipped", "flagged"]

_UNDECIDED: Sequence[Outcome] = ("held", "expired", "withdrawn")
LIFECYCLE = Lifecycle[Outcome](
    "outcome",
    renew=(_UNDECIDED, "held"),
    expire=(["held"], "expired"),
    withdraw=(["held"], "withdrawn"),
    skip=(_UNDECIDED, "skipped"),
    flag=(_UNDECIDED, "flagged"),
    refuse=(_UNDECIDED, "late"),
    answer=([*_UNDECIDED, "late", "skipped", "flagged", "answered"], "answered"),  # The turn has taken it.
)


@dataclass(frozen=True)
class StoredClaim:
    """Once it is answered it also has the fields of its `Answer`, and may get `agreed` and `retraction`."""

    id: str
    study: str
    participant: str
    turn: str
    started: datetime
    until: datetime
    gold: bool
    question: str | None = None
    agent: str | None = None
    condition: str | None = None
    outcome: Outcome = "held"
    idle: float = 0  # Seconds from the end of one lease to the start of the next.
    seconds: float = 0
    draft: str = ""
    mistakes: int = 0
    typed: str | None = None
    flag: Flag | None = None
    note: str | None = None

    def worked(self, now: datetime) -> float:
        """The seconds that it has been under a lease."""
        return max(0, (min(now, self.until) - self.started).total_seconds() - self.idle)


def new(turn: StoredTurn, hold: Hold) -> StoredClaim:
    held = (hold.claim, turn.study, hold.participant, turn.id, hold.started, hold.until)
    return StoredClaim(*held, turn.state == "gold", turn.question, turn.agent, turn.condition)


def begin(db: Database, turn: StoredTurn, hold: Hold) -> StoredClaim:
    """Store the record of a hold now. It starts with the person's last draft for the turn."""
    claim, mine = new(turn, hold), {"turn": turn.id, "participant": hold.participant}
    if hold.participant in turn.drafted:
        before = db[CLAIMS].find_one(mine, ["draft"], sort=[("started", -1)], hint=[("turn", 1)])
        claim = replace(claim, draft=before["draft"] if before else "")
    insert_new(db[CLAIMS], [written(claim)])
    return claim


def begin_held(db: Database, study_id: str) -> None:
    """For a reader who lists the claims in hand too."""
    insert_new(db[CLAIMS], [written(new(*each)) for each in turns.holding(db, study_id)])


def find(db: Database, claim_id: str) -> StoredClaim | None:
    found = db[CLAIMS].find_one({"_id": claim_id})
    return read(StoredClaim, found) if found else None


def move(db: Database, claim: StoredClaim, event: str, **fields: object) -> None:
    update = _storing(claim, {"$set": {**LIFECYCLE.after(event), **fields}})
    with suppress(DuplicateKeyError):  # It is stored, with an outcome that this event does not change.
        db[CLAIMS].update_one({"_id": claim.id, **LIFECYCLE.before(event)}, update, upsert=True)


def extend(db: Database, turn_id: str, hold: Hold, seconds: float) -> None:
    """Give a lease that is running another length."""
    if turns.extend(db, turn_id, hold.claim, hold.seen, seconds):
        same = {"_id": hold.claim, "until": hold.until}
        db[CLAIMS].update_one(same, {"$set": {"until": hold.seen + timedelta(seconds=seconds)}})


def count_mistake(db: Database, claim: StoredClaim, seconds: float) -> None:
    update = _storing(claim, {"$inc": {"mistakes": 1}, "$max": {"seconds": seconds}})
    unjournalled(db, CLAIMS).update_one({"_id": claim.id}, update, upsert=True)


def credit(db: Database, turn: StoredTurn, answers: Sequence[Answer], extra: Sequence[Document] = ()) -> None:
    """Bring the records of some of a turn's answers up to date, each with its `extra` fields."""
    updates = []
    for answer, more in zip(answers, extra or [{}] * len(answers), strict=True):
        began = answer.ended - timedelta(seconds=answer.seconds)
        claim = new(turn, Hold(answer.claim, answer.participant, began, began, answer.ended))
        fields = {name: value for name, value in vars(answer).items() if name != "claim"}
        update = _storing(claim, {"$set": {**LIFECYCLE.after("answer"), "draft": "", **fields, **more}})
        updates.append(UpdateOne({"_id": claim.id}, update, upsert=True))
    if updates:
        db[CLAIMS].bulk_write(updates)


def _storing(claim: StoredClaim, update: Document) -> Document:
    changed = {name for fields in update.values() for name in fields}
    return update | {
        "$setOnInsert": {name: each for name, each in written(claim).items() if name not in changed}
    }


def gold_seen(db: Database, participant_id: str) -> set[str]:
    return set(db[CLAIMS].distinct("turn", {"participant": participant_id, "gold": True}))


def answerers(db: Database, question_id: str | None, agent: str | None) -> list[str]:
    return db[CLAIMS].distinct(
        "participant", {"question": question_id, "agent": agent, "outcome": "answered"}
    )


def figures(db: Database, scope: Document) -> dict[str, Figures]:
    def when(outcome: str, value: object, otherwise: object) -> Document:
        return {"$cond": [{"$eq": ["$outcome", outcome]}, value, otherwise]}

    group = {
        **{outcome: {"$sum": when(outcome, 1, 0)} for outcome in ("answered", "late", "skipped", "flagged")},
        "retracted": {"$sum": {"$toInt": {"$toBool": "$retraction"}}},
        "seconds": {"$sum": "$seconds"},
        "seconds_per_turn": {"$avg": when("answered", "$seconds", None)},
        "gold": {"$sum": when("answered", {"$toInt": "$gold"}, 0)},
        "accuracy": {"$avg": {"$toInt": "$correct"}},
        "agreement": {"$avg": {"$toInt": "$agreed"}},
    }
    found = db[CLAIMS].aggregate([{"$match": scope}, {"$group": {"_id": "$participant", **group}}])
    return {each["_id"]: Figures(**{name: each[name] for name in group}) for each in found}
