"""Stores questions and their revisions. Each change of status is one write that names the status it
expects."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from datetime import datetime
from operator import itemgetter

from hch.syntax import Syntax, unescape
from hch.values import fingerprint
from store.database import Database, Document
from store.errors import NotFound
from store.jobs import Lease
from store.studies import casting, deletions, graders, imports, judges, studies, verdicts
from store.studies.conditions import item_of, runs, runs_of
from store.studies.records import WITHOUT_BULK, NewQuestion, Question, Status, Study
from store.studies.settings import ContextShown
from store.studies.tables import ASKS, QUESTIONS, STAGED, STUDIES
from store.writes import CHUNK, EXISTS, chunks, insert_new, joined, read, unjournalled

UNFINISHED = ("running", "capped", "failed")
MAX_EARLIER_ANSWER = 10_000
STORED_AT_LEAST = 100_000_000
STORED_PER_TURN = 2000
"""A revision may store `STORED_AT_LEAST` characters, plus this many for each turn of its cap."""

_FRESH = {"status": "running", "turns": 0, "stored": 0} | dict.fromkeys(
    ("answer", "correct", "score", "graded_by", "reason", "finished", "measured", "judged_by")
)


@dataclass(frozen=True)
class Progress:
    """The state of a question's current revision, as its asks need it. A lower `rank` gets its turns
    first."""

    revision: int
    status: Status
    rank: int
    turns: int
    turn_cap: int
    stored: int
    condition: str | None = None
    passage: str | None = None  # A hash of its passage, in a study with roles.

    def is_at(self, revision: int) -> bool:
        return self.revision == revision and self.status != "cancelled"

    @property
    def is_full(self) -> bool:
        return self.stored >= STORED_AT_LEAST + STORED_PER_TURN * self.turn_cap

    @property
    def turns_left(self) -> int:
        return 0 if self.is_full else self.turn_cap - self.turns


_DELETED = Progress(revision=0, status="cancelled", rank=0, turns=0, turn_cap=0, stored=0)
_PROGRESS = {each.name: 1 for each in fields(Progress)}


def rank(created: datetime, number: int) -> int:
    return int(created.timestamp() * 1000) * 1_000_000 + number


def item_id(batch: str, number: int) -> str:
    """Give the id with which those of all runs of one question of a batch begin. `number` counts from 1."""
    return item_of(fingerprint(f"{batch} {number}"))


def draft(study: Study, questions: Sequence[NewQuestion], batch: str, now: datetime) -> list[Document]:
    """Make the documents of new questions. Their ids follow from `batch`, so adding them twice stores them
    once."""
    settings, each = study.settings, study.settings.by_condition
    common = {"study": study.id, "batch": batch, "created": now, "revision": 1, "earlier": [], **_FRESH}
    is_plain = not settings.conditions and settings.repeats == 1
    plain = ((index, index, None, 1) for index in range(len(questions)))
    rows, has_roles = [], casting.has_roles(settings.model_copy(update={"separate_roles": True}))
    for order, index, name, repeat in (
        plain if is_plain else runs(len(questions), [*each], settings.repeats, settings.seed)
    ):
        item, new, own = item_id(batch, index + 1), questions[index], each[name]
        run = "" if is_plain else f"{[*each].index(name):02}{repeat:02}"
        row = {
            "_id": item + run,
            "number": index + 1,
            "rank": rank(now, order + 1),
            "condition": name,
            "repeat": repeat,
        }
        row |= {
            "agent": own.agent,
            "budget": own.budget,
            "turn_cap": own.turn_cap,
            "context_shown": own.context,
        }
        if has_roles:
            row["passage"] = new.context and fingerprint(f"{study.id} {' '.join(new.context.split())}")
        row["seed"] = f"{settings.seed} {index + 1} {repeat}"
        rows.append({**row, **vars(new), "columns": _kept(new.columns), **common})
    return rows


def _kept(columns: dict[str, object]) -> list[Document]:
    """Encode a row's extra columns as JSON, since Mongo does not accept every name or number."""
    return [
        {"name": name.replace("\0", ""), "json": json.dumps(cell, default=str)}
        for name, cell in columns.items()
    ]


def as_asked(question: Document) -> tuple[NewQuestion, ContextShown]:
    columns = {each["name"]: json.loads(each["json"]) for each in question.get("columns", ())}
    return read(NewQuestion, question, columns=columns), question.get("context_shown", "pointers")


def add(db: Database, rows: Sequence[Document]) -> list[str]:
    """Add all of a batch of questions or none. Several are first staged, where nothing sees them.

    It stops early if the study or the batch is deleted meanwhile, which the caller must then check for.
    """
    if len(rows) > 1:
        study_id, batch = rows[0]["study"], rows[0]["batch"]
        for some in chunks(rows):
            insert_new(db[STAGED], some)
            if deletions.among(db, study_id, [batch]):
                return []
            imports.note_progress(db, study_id, batch)
        studies.accept_batch(db, study_id, batch)
        for _ in unstage(db, study_id, batch):  # The caller expects to find them at once.
            imports.note_progress(db, study_id, batch)
        STUDIES.wake(db, study_id)
    else:
        QUESTIONS.add(db, rows)
    return ids(rows)


def ids(rows: Sequence[Document]) -> list[str]:
    """List the ids of some new runs, ordered by question and then by condition."""
    return [row["_id"] for row in sorted(rows, key=itemgetter("number", "_id"))]


def all_runs(db: Database, question_id: str) -> list[str]:
    return db[QUESTIONS].distinct("_id", {"_id": runs_of(question_id)})


def unstage(db: Database, study_id: str, batch: str) -> Iterator[None]:
    """Move an accepted batch from staging into the questions. It yields after each piece, so a lease can be
    renewed."""
    while rows := list(db[STAGED].find({"batch": batch}, limit=CHUNK)):
        insert_new(db[QUESTIONS], [{**row, "unstarted": True} for row in rows])
        db[STAGED].delete_many({"_id": {"$in": (moved := [row["_id"] for row in rows])}})
        if deleted := deletions.among(db, study_id, [batch, *moved]):
            deletions.clear_again(db, study_id)
            if deleted & {study_id, batch}:
                return
        yield


def unstarted(db: Database, study_id: str, most: int) -> list[Document]:
    """List about `most` of the questions that were imported or revised, and are the next to be started."""
    where = {"study": study_id, "unstarted": EXISTS}
    found = list(db[QUESTIONS].find(where, sort=[("rank", 1)], limit=most))
    if len(found) == most:  # The conditions of one question share a rank, and start together.
        found += db[QUESTIONS].find(where | {"rank": found[-1]["rank"], "_id": {"$nin": ids(found)}})
    return found


def start(db: Database, question_ids: Sequence[str]) -> None:
    """Have some questions started by their own jobs."""
    if question_ids:
        where, update = {"_id": {"$in": question_ids}}, {"$unset": {"unstarted": ""}}
        QUESTIONS.wake_all(db, where, update, queue=ASKS.queue, order="rank")


def mark_started(db: Database, roots: Sequence[Document]) -> None:
    """Note that the root asks of some first revisions are stored. Those of deleted questions are removed."""
    begun, update = [each["question"] for each in roots], {"$set": {"begun": 1}, "$unset": {"unstarted": ""}}
    marked = db[QUESTIONS].update_many({"_id": {"$in": begun}, "revision": 1}, update).matched_count
    if marked < len(begun) and db[QUESTIONS].count_documents({"_id": {"$in": begun}}) < len(begun):
        deletions.clear_again(db, roots[0]["study"])


def mark_begun(lease: Lease, revision: int) -> None:
    lease.commit({"$set": {"begun": revision}})


def get(db: Database, question_id: str) -> Question:
    found = db[QUESTIONS].find_one({"_id": question_id}, WITHOUT_BULK)
    if found is None:
        raise NotFound(f"There is no question {question_id}.")
    return read(Question, found)


def progress(db: Database, question_id: str) -> Progress:
    found = db[QUESTIONS].find_one({"_id": question_id}, _PROGRESS)
    return read(Progress, found) if found else _DELETED


def exist(db: Database, study_id: str) -> bool:
    return db[QUESTIONS].find_one({"study": study_id}, ["_id"]) is not None


def count_running(db: Database, scope: Document) -> int:
    return db[QUESTIONS].count_documents({"status": "running", **scope})


def spend(db: Database, question_id: str, revision: int, turns: int, stored: int) -> bool:
    """Add turns and stored characters to a revision. Return False if that would pass its cap, or it is
    over."""
    room = {"$expr": {"$lte": [{"$add": ["$turns", turns]}, "$turn_cap"]}}
    where = {"_id": question_id, "revision": revision, "status": {"$in": UNFINISHED}, **room}
    return (
        unjournalled(db, QUESTIONS)
        .update_one(where, {"$inc": {"turns": turns, "stored": stored}})
        .matched_count
        == 1
    )


def answer(db: Database, question_id: str, revision: int, text: str, measured: str | None = None) -> bool:
    """Store and grade a revision's answer, and make its count of turns exact. False if it has moved on."""
    total = [{"$match": {"revision": revision}}, {"$group": {"_id": None, "turns": {"$sum": "$turns"}}}]
    stages: list[Document] = [{"$match": {"_id": question_id}}, {"$project": WITHOUT_BULK}]
    stages += [joined(STUDIES, "in", "study"), joined(ASKS, "tree", "_id", "question", pipeline=total)]
    if (found := next((each for each in db[QUESTIONS].aggregate(stages) if each["in"]), None)) is None:
        return False
    question, turns = read(Question, found), sum(each["turns"] for each in found["tree"])
    said = unescape(Syntax(text)) if question.literal and question.on_messages else text
    study = studies.as_study(found["in"][0])
    labels = verdicts.labels_for(db, study, question)
    verdict = verdicts.by_rule(study.settings, replace(question, answer=said, measured=measured), labels)
    fields = {"answer": said, **vars(verdict), "reason": None, "turns": turns, "finished": db.now()}
    if measured:
        fields |= {"measured": measured, "judged_by": judges.of_run(db, question_id, revision)}
    if question.revision != revision or question.status not in UNFINISHED:
        return False
    graders.pass_back(db, found, said)
    same = {"revision": revision, "known": found.get("known"), "needs_all": found.get("needs_all")}
    # If the key was corrected after it was read, the answer is graded again.
    return _move(db, question_id, UNFINISHED, "answered", fields, same) or answer(
        db, question_id, revision, text, measured
    )


def stop_at_cap(db: Database, question_id: str) -> bool:
    now = progress(db, question_id)
    limit = f"{now.stored // 10**6:,} MB, all that it may store under " if now.is_full else ""
    reason = f"It reached {limit}its cap of {now.turn_cap:,} turns, and may be going round for ever."
    fields, same = (
        {"reason": f"{reason} Raise the cap to go on."},
        {"revision": now.revision, "turn_cap": now.turn_cap},
    )
    return now.turns_left <= 0 and _move(db, question_id, ["running"], "capped", fields, same)


def raise_cap(db: Database, question_id: str, turn_cap: int) -> bool:
    """Raise a question's turn cap. If it had stopped at its cap, it goes on."""
    raised = {"$set": {"turn_cap": turn_cap}}
    going = {"$set": {"turn_cap": turn_cap, "status": "running", "reason": None}}
    lower = {"turn_cap": {"$lt": turn_cap}}
    return QUESTIONS.wake(
        db, question_id, raised, where={"status": {"$ne": "capped"}, **lower}
    ) or QUESTIONS.wake(db, question_id, going, where={"status": "capped", **lower})


def cancel(db: Database, question_id: str) -> bool:
    fields = {"status": "cancelled", "reason": "Its owner cancelled it.", "finished": db.now()}
    return QUESTIONS.wake(db, question_id, {"$set": fields}, where={"status": {"$in": UNFINISHED}})


def fail(
    db: Database, question_id: str, cause: str, revision: int | None = None, who: str = "Parley"
) -> None:
    fields = {"reason": f"{who} failed, and this can be retried: {cause}"}
    _move(db, question_id, ["running"], "failed", fields, {"revision": revision} if revision else {})


def recover(db: Database, question_id: str, revision: int | None = None) -> None:
    where = {"status": "failed"} | ({"revision": revision} if revision else {})
    QUESTIONS.wake(db, question_id, {"$set": {"status": "running", "reason": None}}, where=where)


def current(db: Database, revisions: set[tuple[str, int]]) -> dict[str, int]:
    """Return those of these revisions that are the latest of a question that is not cancelled."""
    found = (
        (each["_id"], each["revision"])
        for ids in chunks(sorted({question_id for question_id, _ in revisions}))
        for each in db[QUESTIONS].find({"_id": {"$in": ids}, "status": {"$ne": "cancelled"}}, ["revision"])
    )
    return dict(sorted(revisions.intersection(found)))


def under_way(db: Database, study_id: str, agents: Sequence[str]) -> dict[str, int]:
    """Give the revision of each run of some agents that has been started and has no answer yet."""
    where = {"study": study_id, "agent": {"$in": agents}, "status": {"$in": UNFINISHED}, "unstarted": None}
    return {each["_id"]: each["revision"] for each in db[QUESTIONS].find(where, ["revision"])}


def revise(db: Database, question_id: str, revision: int, retraction: str) -> bool:
    """Archive a question's revision, and mark the next one to be started. Return False if it has changed
    since."""
    old = get(db, question_id)
    if old.status == "cancelled":
        return False
    kept = {
        name: getattr(old, name)
        for name in ("revision", "status", "correct", "graded_by", "turns", "finished")
    }
    kept |= {"answer": old.answer and old.answer[:MAX_EARLIER_ANSWER], "retraction": retraction}
    update: Document = {
        "$set": {"revision": revision + 1, "unstarted": True, **_FRESH},
        "$push": {"earlier": kept},
    }
    same = {"_id": question_id, "revision": revision, "status": old.status}
    graders.pass_back(db, db[QUESTIONS].find_one(same, ["grades", "agent"]) or {}, None)
    return db[QUESTIONS].update_one(same, update).matched_count == 1


def _move(
    db: Database, question_id: str, before: Sequence[str], after: str, fields: Document, where: Document
) -> bool:
    change = {"$set": {"status": after, **fields}}
    where = {"_id": question_id, "status": {"$in": before}, **where}
    return db[QUESTIONS].update_one(where, change).matched_count == 1
