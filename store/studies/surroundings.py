"""All that an ask's run starts from, in one read."""

from dataclasses import dataclass

from store.database import Database, Document
from store.studies.asks import StoredAsk
from store.studies.questions import Progress
from store.studies.records import WITHOUT_BULK, Study
from store.studies.studies import as_study
from store.studies.tables import ASKS, CLAIMS, QUESTIONS, STUDIES, TURNS
from store.writes import joined, read


@dataclass(frozen=True)
class Surroundings:
    """The ask is read first, so whatever changes the rest afterwards and wakes it is seen as a wake."""

    ask: Document
    question: Progress
    study: Study
    turn: Document | None  # The one that it waits for.
    is_credited: bool  # The claims of that turn's answers say so.
    only_child: StoredAsk | None = None  # Of its fork, if the caller has that at hand.


def of(db: Database, **ask: object) -> Surroundings | None:
    """For an ask with these fields. None if there is none, or its question or its study is deleted."""
    stages: list[Document] = [{"$match": ask}, {"$limit": 1}, {"$project": {"ask": "$$ROOT"}}]
    stages += [joined(QUESTIONS, "question", "ask.question"), joined(STUDIES, "study", "ask.study")]
    stages += [joined(TURNS, "turn", "ask.turn"), joined(CLAIMS, "claims", "turn.answers.claim")]
    stages += [{"$unset": [f"question.{name}" for name in ("text", *WITHOUT_BULK)]}]
    stages += [{"$set": {"claims": "$claims.outcome"}}]
    for found in db[ASKS].aggregate(stages):
        if found["question"] and found["study"]:
            question, turn = read(Progress, found["question"][0]), next(iter(found["turn"]), None)
            is_credited = bool(turn and found["claims"].count("answered") == len(turn["answers"]))
            study = as_study(found["study"][0]).under(question.condition)
            return Surroundings(found["ask"], question, study, turn, is_credited)
    return None
