"""Reads, in one command, everything that an ask's run starts from."""

from dataclasses import dataclass

from store.database import Database, Document
from store.studies.asks import StoredAsk
from store.studies.questions import Progress
from store.studies.records import WITHOUT_BULK, Study
from store.studies.studies import as_study
from store.studies.tables import ASKS, CLAIMS, QUESTIONS, STUDIES, TURNS
from store.studies.turns import BRIEF
from store.writes import joined, read

_JOINS = [
    joined(ASKS, "parent", "ask.parent"),
    joined(QUESTIONS, "question", "ask.question"),
    joined(STUDIES, "study", "ask.study"),
    joined(TURNS, "turn", "ask.turn"),
    joined(CLAIMS, "claims", "turn.answers.claim"),
    {"$unset": ["ask.outbox", "parent.outbox", *(f"question.{name}" for name in ("text", *WITHOUT_BULK))]},
    {"$unset": [f"turn.{name}" for name in BRIEF]},
    {"$set": {"claims": "$claims.outcome"}},
]


@dataclass(frozen=True)
class RunContext:
    """An ask with its question, study, parent and turn.

    The asks are read first. So if anything changes the rest afterwards and wakes an ask, the run notices.
    """

    ask: Document
    question: Progress
    study: Study
    parent: Document | None = None
    turn: Document | None = None  # The turn that the ask waits for.
    credited: int = 0  # How many of that turn's answers have been copied to their claims.
    only_child: StoredAsk | None = None  # The child that has just replied, if the ask waits for no other.

    def only_this_ask_must_hear(self) -> bool:
        """Say whether an answer has settled the turn, and this is the only ask that waits for it."""
        if not (turn := self.turn) or turn["state"] != "settled" or not TURNS.is_fresh(turn):
            return False
        is_credited = self.credited == len(turn["answers"])
        return is_credited and turn.get("answer_version") == turn["version"] and turn["waiters"] == 1

    def of_parent(self, child: StoredAsk) -> "RunContext | None":
        """Give the parent's run context, if it waits for this child alone and may run in the same task."""
        if (
            self.parent
            and self.parent["state"] == "forked"
            and child.alone
            and not self.study.settings.task_per_ask
        ):
            return RunContext(self.parent, self.question, self.study, only_child=child)
        return None


def of(db: Database, **ask: object) -> RunContext | None:
    """Read the run context of an ask that has these fields.

    Gives None if there is no such ask, or its question or its study has been deleted.
    """
    for found in db[ASKS].aggregate(
        [{"$match": ask}, {"$limit": 1}, {"$project": {"ask": "$$ROOT"}}, *_JOINS]
    ):
        if found["question"] and found["study"]:
            question = read(Progress, found["question"][0])
            study = as_study(found["study"][0]).under(question.condition)
            parent, turn = (next(iter(found[each]), None) for each in ("parent", "turn"))
            return RunContext(found["ask"], question, study, parent, turn, found["claims"].count("answered"))
    return None
