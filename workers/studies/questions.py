"""Runs a question's job, which begins each revision, cancels the older ones, and enforces the turn cap."""

import logging
from contextlib import suppress
from dataclasses import replace
from typing import Any

from hch.agent import Agent
from hch.effects import Call
from hch.expressions import parse_agent, parts_of
from hch.protocols.running import ProtocolAgent
from hch.turns import Turn
from service.context import Context
from service.studies.openings import opening, posed
from store.database import Database, Document
from store.jobs import Lease
from store.studies import asks, questions, values
from store.studies.conditions import place_of
from store.studies.program_turns import ProgramTurn, ProgramWriter
from store.studies.questions import Progress
from store.studies.tables import ASKS
from store.writes import read, written
from workers.studies.run import new_ask

SHORT_QUESTION = 20_000  # Characters, with its passage.

log = logging.getLogger(__name__)


def tend_question(context: Context, lease: Lease) -> None:
    """Handle a question's job: start, cancel or hold its asks, as its status, revision and turn cap
    require."""
    db, question = context.db, lease.document
    study_id, revision, status = question["study"], question["revision"], question["status"]
    if status == "cancelled":
        asks.cancel_revisions(db, lease.id, up_to=revision)
        log.info("the question is cancelled")
        return
    if question.get("begun") != revision:
        if revision > 1:
            asks.cancel_revisions(db, lease.id, up_to=revision - 1)
        ASKS.add(db, [_root_of(db, question)], lease.queue)
        log.info("revision %d has begun", revision)
    if question["turns"] and asks.any_capped(db, lease.id, revision):
        if read(Progress, question).turns_left > 0:
            asks.lift_cap(db, study_id, lease.id)
        else:
            asks.hold_at_cap(db, study_id, lease.id)
            if questions.stop_at_cap(db, lease.id):
                log.info("revision %d has stopped at its turn cap", revision)
    questions.mark_begun(lease, revision)


def give_up(context: Context, lease: Lease, cause: str) -> None:
    """Mark a question as failed, when its job or that of one of its turns has failed for good."""
    questions.fail(context.db, lease.document[lease.jobs.subject], cause)


def first_root(db: Database, question: Document) -> Document | None:
    """Give a new question's root ask, or None if the question needs a job of its own.

    A long one does, since it takes a while to read. So does one that raises an error, which its job reports.
    """
    is_short = len(question["text"]) + len(question.get("context") or "") <= SHORT_QUESTION
    if is_short and (question["revision"], question["status"]) == (1, "running"):
        with suppress(Exception):
            return _root_of(db, question)
    return None


def _root_of(db: Database, question: Document) -> Document:
    agent: Agent[Any] = parse_agent(question["agent"], question["budget"])
    asked, shown = questions.as_asked(question)
    observation, turn = opening(asked, shown, agent.on_messages)
    if isinstance(observation, str) and parts_of(question["agent"], ProtocolAgent):
        turn = Turn(form=posed(asked, observation, turn.form, question["seed"]))
    if "moves" in question:  # It asks for a program.
        agent, turn = ProgramWriter(agent), Turn(form=ProgramTurn(tuple(question["moves"])))
    call = (
        agent,
        observation,
        replace(turn, place=place_of(question.get("condition"), question.get("repeat", 1))),
    )
    root = new_ask(db.now(), question["study"], question["_id"], question["revision"], asks.ROOT, Call(*call))
    root.call = (batch := values.Batch()).dump(call)
    batch.save(db, question["study"])
    return written(root)
