"""The job that starts, feeds and stops a question's tree."""

import logging
from typing import Any

from broker_config.queues import Queue
from hch.agent import Agent
from hch.expressions import parse_agent
from hch.turns import Turn
from hch.values import dump
from service.context import Context
from service.studies.openings import as_message, as_text
from store.database import Database, Document
from store.jobs import Lease
from store.studies import asks, questions, studies, values
from workers.studies.scene import new_ask, shown

log = logging.getLogger(__name__)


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
    observation = (as_message if agent.on_messages else as_text)(question["text"], question["context"])
    call = (agent, observation, Turn())
    values.save(db, call)
    lineage = {"study": question["study"], "question": question["_id"], "revision": question["revision"]}
    place = {"parent": None, "fork": 0, "index": 0, "depth": 0, "cancellable": False, "created": db.now()}
    return {**new_ask(lineage, asks.ROOT, dump(call), shown(observation)), **place}
