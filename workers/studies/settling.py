"""The job of a turn, on the human queue: open it while an ask waits, and settle it once it has k answers."""

from collections import Counter
from collections.abc import Sequence

from broker_config.queues import Queue
from service.context import Context
from store.database import Database, Document
from store.jobs import Lease
from store.studies import asks, claims, entries, studies, turns
from workers.studies import seam


def tend_turn(context: Context, lease: Lease) -> None:
    db, turn = context.db, lease.document
    if "entry" in turn:
        _announce(context, lease, turn)
    elif not _has_enough(db, turn):
        claims.credit(db, turn["answers"])
        opening = _opening(db, turn)
        reopened = turn["answers"] and opening["open"] and not turn["open"]  # A lower k sees only open turns.
        lease.commit({"$set": opening}, again=Queue.HUMANS if reopened else None)
    elif settled := turns.settle(db, turn, winners(turn["answers"])):
        _announce(context, lease, settled)
    else:
        lease.commit(again=Queue.HUMANS)


def winners(answers: Sequence[Document]) -> list[Document]:
    """The answers that have the commonest meaning. In a tie, the meaning that came first wins."""
    [(meaning, _)] = Counter(each["meaning"] for each in answers).most_common(1)
    return [each for each in answers if each["meaning"] == meaning]


def _has_enough(db: Database, turn: Document) -> bool:
    if "gold" in turn or not turn["answers"]:
        return False
    return len(turn["answers"]) >= studies.get(db, turn["study"]).settings.answers_per_turn


def _opening(db: Database, turn: Document) -> Document:
    """If the ask that it was opened for is cancelled, the turn passes to another that waits."""
    waiter = asks.waiter(db, turn["_id"], preferred=turn["ask"])
    if waiter is None:
        return {"open": False}
    if turn["open"] and waiter["_id"] == turn["ask"]:
        return {"open": True}
    keepers = [each for each in claims.answerers(db, waiter["agent"]) if each not in turn["taken"]]
    whose = {"ask": waiter["_id"], "question": waiter["question"], "agent": waiter["agent"]}
    return {"open": True, "opened": turn["opened"] if turn["open"] else db.now(), "keepers": keepers, **whose}


def _announce(context: Context, lease: Lease, turn: Document) -> None:
    db, answers = context.db, turn["answers"]
    if turn["authors"] and turn.get("announced") != turn["entry"]:
        agreement = [{"agreed": each["participant"] in turn["authors"]} for each in answers]
        claims.credit(db, answers, agreement if len(answers) > 1 else ())
        for listener in seam.entry_listeners:
            listener(context, entries.as_entry(db, turn))
    asks.wake_waiters(db, turn["_id"])
    lease.commit({"$set": {"open": False, "announced": turn["entry"]}})
