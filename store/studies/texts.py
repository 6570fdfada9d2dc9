"""Marks which stored texts are in HCH's syntax, so that every page and export shows them alike.

Mongo keeps plain text and syntax as the same kind of string. Whatever reads a screen, an action or an ask for
a researcher passes it through here, and gets `Syntax` or an ordinary `str`.
"""

from functools import lru_cache

from hch.commands import Commands
from hch.expressions import parse_agent, parts_of
from hch.recursion import HCH
from hch.syntax import Syntax
from hch.turns import Form
from store.database import Database, Document
from store.studies import values
from store.studies.tables import QUESTIONS


def marked(document: Document, *fields: str) -> Document:
    """Copy a turn or a step, with these fields as `Syntax` if it is of the kind that takes commands."""
    if document.get("kind", Commands.kind) != Commands.kind:
        return document
    return document | {name: Syntax(text) for name in fields if isinstance(text := document.get(name), str)}


def transcript(db: Database, turn: Document, form: Form | None = None) -> tuple[str, ...]:
    """Load a turn's transcript, with each line in HCH's syntax marked. Pass its `form` if that is loaded."""
    if form is None:
        form = values.load(db, turn["form"])
    return form.marked(tuple(values.load(db, turn["transcript"])))


def memo_row(db: Database, turn: Document) -> Document:
    """Copy a turn, with its first screen, its last screen and its action marked."""
    row = marked(turn, "opening", "screen", "action")
    if turn.get("kind", Commands.kind) not in (Commands.kind, Form.kind):
        [row["opening"]] = values.load(db, turn["form"]).marked([turn["opening"]])
    return row


def ask_is_in_syntax(db: Database, ask: Document) -> bool:
    """Say whether an ask's text and reply are in HCH's syntax. In older data, its question's agent tells."""
    if "in_syntax" in ask:
        return bool(ask["in_syntax"])
    question = db[QUESTIONS].find_one({"_id": ask["question"]}, ["agent"])
    return question is not None and agent_asks_in_syntax(question["agent"], is_root=not ask.get("parent"))


@lru_cache(maxsize=256)
def agent_asks_in_syntax(agent: str, *, is_root: bool) -> bool:
    """Say whether the root ask of a question with this agent, or else an ask below it, is in HCH's syntax."""
    return parse_agent(agent).on_messages if is_root else bool(parts_of(agent, HCH))
