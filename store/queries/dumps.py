"""Reads all of a study's data for its exports, a document at a time and in a fixed order."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from store.database import Database, Document, Table
from store.learners.suggestions import entered
from store.queries.lists import IN_ORDER
from store.queries.trees import summary_of
from store.studies import texts, values
from store.studies.tables import ASKS, CLAIMS, QUESTIONS, STEPS, TURNS
from store.writes import chunks

BATCH = 500

_WORKING_STATE = ["call", "result", "results", "trail", "signs", "job"]  # Bulky, and in no export.


def questions(db: Database, study_id: str) -> Iterator[Document]:
    yield from db[QUESTIONS].find({"study": study_id}, {"job": 0}, sort=IN_ORDER, batch_size=BATCH)


def measured(db: Database, study_id: str) -> Iterator[Document]:
    """Give the runs for which a protocol has returned measures."""
    where = {"study": study_id, "status": "answered", "measured": {"$type": "string"}}
    yield from db[QUESTIONS].find(where, {"earlier": 0, "columns": 0}, sort=IN_ORDER, batch_size=BATCH)


def runs(db: Database, study_id: str) -> dict[str, Document]:
    """Give what the other tables need to know of each run, by its id and in the order of the questions."""
    found = db[QUESTIONS].find(
        {"study": study_id}, ["condition", "repeat", "literal", "agent"], sort=IN_ORDER
    )
    return {each["_id"]: each for each in found}


def kept_columns(db: Database, study_id: str) -> list[str]:
    """Name the other columns of the files that questions came from, in the order in which they came."""
    by_names = {"$group": {"_id": "$columns.name", "first": {"$min": "$rank"}}}
    stages: list[Document] = [{"$match": {"study": study_id}}, by_names, {"$sort": {"first": 1}}]
    return list({name: None for each in db[QUESTIONS].aggregate(stages) for name in each["_id"] or ()})


def asks(db: Database, of_runs: Mapping[str, Document]) -> Iterator[Document]:
    """Give the asks of some `runs`, by question and revision, with every ask after its parent."""
    for ask in _by_question(db, list(of_runs), ASKS, "revision", "depth", "parent", "fork", "index"):
        agent = of_runs[ask["question"]]["agent"]  # With this, an older ask needs no query of its own.
        ask.setdefault("in_syntax", texts.agent_asks_in_syntax(agent, is_root=not ask.get("parent")))
        yield ask | summary_of(db, ask)


def steps(db: Database, question_ids: Sequence[str]) -> Iterator[Document]:
    """Give the steps of some questions. A person's step that a later revision copied counts as the memo's."""
    for step in _by_question(db, question_ids, STEPS, "revision", "ask", "position"):
        source = "memo" if step["source"] == "person" and "repeated" in step else step["source"]
        by_hand = {"participants": step["authors"], "entered": step.get("entered") or "typed"}
        step = texts.marked(step, "observation", "action")
        yield step | {"source": source} | (by_hand if source == "person" else {"participants": []})


def claims(db: Database, study_id: str) -> Iterator[Document]:
    """Give a study's claims in the order that they began, each with the transcript that its holder saw."""
    order = [("started", 1), ("_id", 1)]
    found = db[CLAIMS].find({"study": study_id}, {"draft": 0}, sort=order, allow_disk_use=True)
    while batch := list(islice(found, BATCH)):
        wanted = {"_id": {"$in": [claim["turn"] for claim in batch]}}
        turns = {turn["_id"]: turn for turn in db[TURNS].find(wanted, ["transcript", "form", "kind"])}
        forms = {each: values.load(db, each) for each in {turn["form"] for turn in turns.values()}}
        for claim in (each for each in batch if each["turn"] in turns):  # Others went with their question.
            turn = turns[claim["turn"]]
            transcript = list(texts.transcript(db, turn, forms[turn["form"]]))
            yield texts.marked(claim | {"kind": turn.get("kind", "commands")}, "action") | {
                "transcript": transcript,
                "entered": entered(claim, claim.get("action")),
            }


def _by_question(db: Database, question_ids: Sequence[str], table: Table, *order: str) -> Iterator[Document]:
    """Read what many questions hold with one query. Mongo sorts it, since one tree may not fit in memory."""
    for ids in chunks(question_ids):
        stages: list[Document] = [
            {"$match": {"question": {"$in": ids}}},
            {"$unset": _WORKING_STATE},
            {"$set": {"nth": {"$indexOfArray": [ids, "$question"]}}},
            {"$sort": dict.fromkeys(("nth", *order), 1)},
        ]
        yield from db[table].aggregate(stages, allowDiskUse=True)
