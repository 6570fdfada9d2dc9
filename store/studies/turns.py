"""Stores turns, from when an ask first needs one until it is settled.

- The turn's document alone says who holds it and who has answered it, so each of those changes in one write.
- A hold is added only while the turn has fewer `takers` than the study wants answers.
- A unique index lets nobody hold two turns.
- A write that depends on the answers names the `version` that it read, so a retracted answer settles nothing.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Literal

from pymongo import ReturnDocument, UpdateOne
from pymongo.errors import DuplicateKeyError

from store.database import Database, Document, new_id
from store.jobs import Lease
from store.studies.lifecycle import Lifecycle
from store.studies.tables import ASKS, TURNS
from store.writes import EXISTS, read, unjournalled

State = Literal["open", "closed", "settled", "gold"]

LIFECYCLE = Lifecycle[State](
    "state",
    need=(["open", "closed"], "open"),
    abandon=(["open", "closed"], "closed"),
    settle=(["open", "closed"], "settled"),
    retract=(["settled"], "closed"),
)
WANTED: Sequence[State] = ("open", "gold")
FOR_GOOD = datetime(9999, 1, 1, tzinfo=UTC)
MOST_URGENT_ANSWERS = 3
IN_ORDER = [("rank", 1), ("opened", 1)]
BRIEF = dict.fromkeys(["transcript", "form", "opening", "screen"], 0)
"""A projection that leaves out a turn's long texts."""


@dataclass(frozen=True)
class Hold:
    """A participant's hold on a turn, which lasts `until` their lease runs out."""

    claim: str
    participant: str
    started: datetime
    seen: datetime  # When its lease last began.
    until: datetime


@dataclass(frozen=True)
class Answer:
    """One person's answer to a turn. `typed` is a hash of the command as it was sent."""

    claim: str
    participant: str
    action: str
    typed: str
    ended: datetime
    seconds: float
    correct: bool | None = None  # These three are for a gold turn.
    mark: float | None = None
    gold_status: Literal["judged", "removed"] | None = None  # Judged by hand, or its gold turn is gone.


@dataclass(frozen=True)
class Count:
    """The result of counting a turn's answers.

    `winners` are the answers that win, with the chosen one first. While there are none, `extra` says how many
    more people than usual must answer.
    """

    winners: Sequence[Answer] = ()
    contested: bool = False
    extra: int = 0


@dataclass
class StoredTurn:
    """A transcript that needs an action. `transcript` and `form` hold JSON that `values.load` reads."""

    id: str
    study: str
    transcript: str = ""
    form: str = ""
    state: State = "open"
    memo: int | None = None  # The study's number, if other asks may share it.
    key: str = ""
    place: Sequence[str] = ()
    condition: str | None = None
    kind: str = "commands"
    opening: str = ""  # The start of the first screen, and of the last.
    screen: str = ""
    gold: Sequence[str] | None = None  # The right commands, on one person's copy of a gold turn.

    question: str | None = None  # These three say which ask it was opened for.
    ask: str | None = None
    agent: str | None = None
    role: str | None = None  # As its participant knows it, such as "debater" or "seat 1".
    passage: str | None = None  # A hash of its question's passage, if there is one.
    reads: bool | None = None  # Whether it may show that passage.
    waiters: int = 0  # How often an ask has come to wait for it.
    rank: int = 0
    opened: datetime | None = None

    holds: list[Hold] = field(default_factory=list)
    answers: list[Answer] = field(default_factory=list)
    takers: int = 0  # Its holds and answers, less `extra`.
    extra: int = 0  # How many more answers than usual it wants, as after a tie.
    earlier: Sequence[str] = ()  # The claims whose answers were left when its entry was invalidated.
    version: int = 0
    answer_version: int | None = None  # The `version` just after the last answer.
    keepers: list[str] = field(default_factory=list)  # Preferred participants, who answered for its agent.
    skips: list[Document] = field(default_factory=list)
    drafted: list[str] = field(default_factory=list)  # Those who let go of it, and may have left a draft.
    answered_by: str = ""  # Ids joined by spaces, which an index can test by itself.
    barred: str = ""  # The ids of the people who are excluded, joined in the same way.

    entry: str | None = None  # While it is settled: the id that steps and retractions name.
    action: str = ""
    authors: Sequence[str] = ()
    voters: int = 0
    contested: bool = False  # Its answers tied, so it serves only the asks that waited for it.
    decided: bool = False  # By the researcher.
    settled: datetime | None = None
    uses: int = 0
    # If an agent gave it, what it rests on: {ask, start, end}, or {entries} once that ask's tree is deleted.
    basis: Document | None = None
    announced: str | None = None
    fallen: list[Document] = field(default_factory=list)  # Invalidated: {entry, action, authors, retraction}

    def hold_of(self, participant_id: str) -> Hold | None:
        return next((each for each in self.holds if each.participant == participant_id), None)

    def kept_from(self) -> set[str]:
        """Give the people whose answer to this turn was retracted, and who may not give another."""
        return {each["participant"] for each in self.skips if each["until"] == FOR_GOOD}


def ids(people: Iterable[str]) -> str:
    return " ".join(people)


def as_turn(document: Document) -> StoredTurn:
    holds, answers = document["holds"], document["answers"]
    return read(
        StoredTurn, document, holds=[Hold(**h) for h in holds], answers=[Answer(**a) for a in answers]
    )


def get(db: Database, turn_id: str) -> StoredTurn:
    """Read a turn. One that was deleted with its question reads as a closed turn that holds nothing."""
    found = db[TURNS].find_one({"_id": turn_id})
    return as_turn(found) if found else StoredTurn(turn_id, study="", state="closed")


def need(db: Database, rows: Sequence[Document]) -> None:
    """Open the turns that some waiting asks need.

    If a turn exists already, the ask joins its waiters. The turn's job is then woken if it may have to reopen
    the turn or announce it.
    """
    joins = [
        UpdateOne(
            {"_id": row["_id"]},
            {
                "$setOnInsert": {name: row[name] for name in row.keys() - {"waiters", "rank"}},
                "$inc": {"waiters": 1},
                "$min": {"rank": row["rank"]},
            },
            upsert=True,
        )
        for row in rows
    ]
    new = db[TURNS].bulk_write(joins).upserted_ids or {} if rows else {}
    if old := sorted({row["_id"] for index, row in enumerate(rows) if index not in new}):
        TURNS.wake_all(db, {"_id": {"$in": old}, "$or": [{"state": {"$ne": "open"}}, {"job.due": EXISTS}]})


def move(lease: Lease, event: str, **fields: object) -> None:
    """Apply an event of `LIFECYCLE` to the turn whose lease this is, if its state allows that."""
    lease.renew({"$set": {**LIFECYCLE.after(event), **fields}}, where=LIFECYCLE.before(event))


def take(db: Database, where: Document, hold: Hold) -> StoredTurn | None:
    """Add a hold to the first turn that matches. Gives None if there is none, or the person holds another."""
    update = {"$push": {"holds": vars(hold)}, "$inc": {"takers": 1}, "$pull": {"keepers": hold.participant}}
    try:
        found = db[TURNS].find_one_and_update(
            where, update, sort=IN_ORDER, return_document=ReturnDocument.AFTER
        )
    except DuplicateKeyError:
        return None
    return as_turn(found) if found else None


def held_by(db: Database, participant_id: str) -> StoredTurn | None:
    return next(map(as_turn, db[TURNS].find({"holds.participant": participant_id})), None)


def held_now(db: Database, study_id: str) -> Document:
    """Give a filter for the turns of a study that somebody holds."""
    return {"study": study_id, "holds.until": {"$gt": db.now()}}


def holding(db: Database, study_id: str) -> Iterator[tuple[StoredTurn, Hold]]:
    """List a study's holds that have not run out, each with its turn."""
    return _holds(db, held_now(db, study_id))


def expired_holds(db: Database) -> Iterator[tuple[StoredTurn, Hold]]:
    now = db.now()
    return ((turn, hold) for turn, hold in _holds(db, {"holds.until": {"$lte": now}}) if hold.until <= now)


def _holds(db: Database, where: Document) -> Iterator[tuple[StoredTurn, Hold]]:
    for turn in list(map(as_turn, db[TURNS].find(where, BRIEF, hint=[("holds.until", 1)]))):
        yield from ((turn, hold) for hold in turn.holds)


def extend(db: Database, turn_id: str, claim_id: str, seen: datetime, seconds: float) -> bool:
    """Restart a hold's lease at `seen`. Gives False if the hold has gone, or was renewed later than that.

    This does not wait for the disk. The write of the claim's record follows, and makes both last.
    """
    hold = {"$elemMatch": {"claim": claim_id, "seen": {"$lte": seen}}}
    lease = {"holds.$.seen": seen, "holds.$.until": seen + timedelta(seconds=seconds)}
    written = unjournalled(db, TURNS).update_one({"_id": turn_id, "holds": hold}, {"$set": lease})
    return written.matched_count == 1


def let_go(db: Database, turn_id: str, hold: Hold) -> None:
    """End a hold, unless it has been renewed or answered since it was read."""
    update = {"$pull": {"holds": {"claim": hold.claim}}, "$inc": {"takers": -1}}
    same = {"_id": turn_id, "holds": {"$elemMatch": {"claim": hold.claim, "until": hold.until}}}
    db[TURNS].update_one(same, {**update, "$addToSet": {"drafted": hold.participant}})


def set_excluded(db: Database, turn_id: str, excluded: str) -> None:
    db[TURNS].update_one({"_id": turn_id}, {"$set": {"barred": excluded}})


def skip(db: Database, turn_id: str, participant_id: str, until: datetime = FOR_GOOD) -> None:
    """Keep a turn from a person until the given time."""
    as_long = {"$elemMatch": {"participant": participant_id, "until": {"$gte": until}}}
    update: Document = {"$push": {"skips": {"participant": participant_id, "until": until}}}
    update |= {"$pull": {"keepers": participant_id}}
    db[TURNS].update_one({"_id": turn_id, "skips": {"$not": as_long}}, update)


def queue_for_answer(db: Database, study_id: str) -> str:
    """Choose the queue for the work that follows an answer.

    It is `humans`, unless `MOST_URGENT_ANSWERS` of this study's answers wait there already. Then it is the
    bulk queue, so that a crowd that outruns the workers does not hold up the people of other studies.
    """
    waiting = {"study": study_id, "job.queue": TURNS.queue, "job.due": EXISTS}
    is_full = db[TURNS].count_documents(waiting, limit=MOST_URGENT_ANSWERS) == MOST_URGENT_ANSWERS
    return ASKS.queue if is_full else TURNS.queue


def answer(db: Database, turn: StoredTurn, given: Answer, count: Count, queue: str) -> bool:
    """Replace a hold with an answer, and apply the `count` that includes it. Gives False if the turn changed.

    This is the one write by which a submission counts. It makes the turn's job due, and the caller sends the
    message.
    """
    update = _counted(db, turn, count, len(turn.answers) + 1)
    update["$set"]["answered_by"] = f"{turn.answered_by} {given.participant}"
    update["$set"]["answer_version"] = turn.version + 1
    update |= {"$pull": {"holds": {"claim": given.claim}}, "$push": {"answers": vars(given)}}
    same = {"holds.claim": given.claim, "version": turn.version, "state": {"$in": WANTED}}
    return TURNS.make_due(db, turn.id, update, same, queue)


def recount(db: Database, turn: StoredTurn, count: Count) -> None:
    """Apply a new count of a turn's answers if it changes anything, and wake the turn's job again."""
    if count != Count(extra=turn.extra):
        same = {"version": turn.version, **LIFECYCLE.before("settle")}
        TURNS.wake(db, turn.id, _counted(db, turn, count, len(turn.answers)), where=same)


def _counted(db: Database, turn: StoredTurn, count: Count, voters: int) -> Document:
    fields: Document = {"extra": count.extra}
    if count.winners:
        fields |= entry_fields(db, new_id(), count.winners[0].action) | {"contested": count.contested}
        fields |= {"authors": [each.participant for each in count.winners], "voters": voters}
    return {"$set": fields, "$inc": {"version": 1, "takers": turn.extra - count.extra}}


def entry_fields(db: Database, entry: str, action: str) -> Document:
    """Give the fields that settle a turn and make it a memo entry."""
    return {**LIFECYCLE.after("settle"), "entry": entry, "action": action, "settled": db.now(), "uses": 0}


def mark_announced(lease: Lease, entry: str | None) -> None:
    """End the turn's job, and note which entry the learners have been told of."""
    lease.commit({"$set": {"announced": entry}})


def wake_answered(db: Database, study_id: str, k: int, queue: str) -> None:
    """Wake the open turns that may have enough answers now that a study wants only `k`."""
    TURNS.wake_all(db, {"study": study_id, "state": "open", f"answers.{k // 2}": EXISTS}, queue=queue)


def count_open(db: Database, scope: Document) -> int:
    return db[TURNS].count_documents({"state": "open", **scope})


def oldest_opened(db: Database, study_id: str) -> datetime | None:
    found = db[TURNS].find_one({"study": study_id, "state": "open"}, ["opened"], sort=[("opened", 1)])
    return found["opened"] if found else None
