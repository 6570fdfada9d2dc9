"""Asking questions and steering them, and the job that starts, feeds and stops each one's tree."""

import logging
from collections.abc import Sequence
from typing import Any

from broker_config.queues import Queue
from hch.agent import Agent
from hch.amplification.text import from_text
from hch.commands import parse_message
from hch.errors import Mistake
from hch.expressions import parse_agent
from hch.grammar import MAX_LENGTH
from hch.messages import MAX_WRITTEN, Message
from hch.turns import Turn
from hch.values import dump
from store.database import Database, Document
from store.errors import Conflict, Refused
from store.jobs import Lease
from store.studies import asks, questions, studies, values
from store.studies.records import NewQuestion, Question
from store.studies.settings import MAX_TURN_CAP, StudySettings
from store.studies.tables import ASKS, QUESTIONS, TURNS
from workers.context import Context
from workers.studies.scene import new_ask, shown
from workers.studies.texts import check_text

MAX_AT_ONCE = 100_000
MAX_KNOWN = 100_000
MAX_LABEL = 200

log = logging.getLogger(__name__)


class BadQuestion(Refused):
    """One of several questions cannot be asked. `index` counts from 0."""

    def __init__(self, index: int, cause: str) -> None:
        super().__init__(f"Question {index + 1}: {cause}")
        self.index = index
        self.cause = cause


def ask(context: Context, text: str, study_id: str = studies.DEFAULT) -> str:
    try:
        return add(context, study_id, [NewQuestion(text)])[0]
    except BadQuestion as error:
        raise Refused(error.cause) from None


def add(context: Context, study_id: str, new: Sequence[NewQuestion]) -> list[str]:
    """Ask all of some questions or, whatever goes wrong, none."""
    db = context.db
    study = studies.get(db, study_id)
    check(study.settings, new)
    rows = questions.draft(db, study, new)
    if len(rows) > 1:
        batch = questions.stage(db, rows)
        studies.accept_batch(db, study_id, batch)
        for _ in questions.unstage(db, batch):
            pass  # The study's job would do it too, but the caller expects to find them at once.
    else:
        QUESTIONS.add(db, rows)
    return [row["_id"] for row in rows]


def check(settings: StudySettings, new: Sequence[NewQuestion]) -> None:
    if len(new) > MAX_AT_ONCE:
        raise Refused(f"There are {len(new):,} questions, and the limit is {MAX_AT_ONCE:,} at a time.")
    on_messages = parse_agent(settings.agent).on_messages
    for index, each in enumerate(new):
        try:
            check_text("The question", each.text, MAX_LENGTH)
            check_text("The known answer", each.known or "", MAX_KNOWN)
            check_text("The label", each.label or "", MAX_LABEL)
            check_text("With its context, the question", _as_text(each.text, each.context), MAX_WRITTEN)
            if not each.text.strip():
                raise Refused("The question is empty.")
            if on_messages:
                parse_message(each.text)
        except (Refused, Mistake) as error:
            raise BadQuestion(index, str(error)) from None


def get(context: Context, question_id: str) -> Question:
    return questions.get(context.db, question_id)


def cancel(context: Context, question_id: str) -> None:
    if not questions.cancel(context.db, question_id) and get(context, question_id).status != "cancelled":
        raise Conflict("This question has been answered, so it cannot be cancelled.")


def cancel_ask(context: Context, ask_id: str) -> None:
    """Cancel a sub-question and all below it. Its parent is told so, and its siblings go on."""
    found = asks.get(context.db, ask_id)
    if found["parent"] is None:
        cancel(context, found["question"])
    elif not found["cancellable"]:
        raise Conflict("The agent above cannot go on without this. Cancel a sub-question higher up.")
    elif not asks.drop(context.db, ask_id) and "cancelled" not in asks.get(context.db, ask_id):
        raise Conflict("This sub-question has been answered, so it cannot be cancelled.")


def raise_cap(context: Context, question_id: str, turn_cap: int) -> None:
    if turn_cap > MAX_TURN_CAP:
        raise Refused(f"A turn cap is {MAX_TURN_CAP:,} at most.")
    if turn_cap <= (cap := get(context, question_id).turn_cap):
        raise Refused(f"The cap is {cap:,} turns already. Give a higher one.")
    questions.raise_cap(context.db, question_id, turn_cap)


def retry(context: Context, question_id: str) -> None:
    """Give a fresh set of attempts to whatever failed."""
    db = context.db
    get(context, question_id)
    questions.recover(db, question_id)
    for jobs in (ASKS, TURNS):
        jobs.retry(db, {"question": question_id})
    QUESTIONS.retry(db, {"_id": question_id})
    QUESTIONS.wake(db, question_id)


def tend_question(context: Context, lease: Lease) -> None:
    db, question = context.db, lease.document
    revision, status = question["revision"], question["status"]
    if status == "cancelled":
        asks.cancel_revisions(db, lease.id, up_to=revision)
        log.info("the question is cancelled")
        return
    if question.get("begun") != revision:
        asks.cancel_revisions(db, lease.id, up_to=revision - 1)
        asks.add(db, [_root(db, question)])
        log.info("revision %d has begun", revision)
    stopped = status == "capped" or studies.get(db, question["study"]).paused
    more = not stopped and asks.release(db, lease.id)
    lease.commit({"$set": {"begun": revision}}, again=Queue.ASKS if more else None)


def give_up(context: Context, lease: Lease, cause: str) -> None:
    """For the job of a question, or of one of its turns."""
    questions.fail(context.db, lease.document[lease.jobs.subject], cause)


def _root(db: Database, question: Document) -> Document:
    agent: Agent[Any] = parse_agent(question["agent"], question["budget"])
    observation = (_as_message if agent.on_messages else _as_text)(question["text"], question["context"])
    call = (agent, observation, Turn())
    values.save(db, call)
    lineage = {"study": question["study"], "question": question["_id"], "revision": question["revision"]}
    place = {"parent": None, "fork": 0, "index": 0, "depth": 0, "cancellable": False, "created": db.now()}
    return {**new_ask(lineage, asks.ROOT, dump(call), shown(observation)), **place}


def _as_message(text: str, context: str | None) -> Message:
    question = parse_message(text)
    return Message.of(*question.parts, " Context: ", from_text(context)) if context else question


def _as_text(text: str, context: str | None) -> str:
    """`Meta` puts what stands in brackets behind a pointer."""
    return f"{text} Context: ({context})" if context else text
