"""What stands behind an ask's pointers, which only the researcher may see unopened."""

import re
from collections.abc import Iterable

from hch.history import History
from hch.messages import MAX_WRITTEN, Message, Target, escape, show
from hch.recursion import HCH
from store.database import Database
from store.studies import values
from store.studies.tables import ASKS

MAX_POINTERS = 100
MAX_OPENED = 12
"""How many sub-messages of one message are read. A message may unfold to any size."""

_POINTER = re.compile(r"\\.|#([0-9]{1,9})")


def behind(db: Database, ask_id: str, screens: Iterable[str]) -> dict[int, str]:
    """The start of each message that some screens of an ask point to, by the pointer's number."""
    numbers = sorted({int(found) for screen in screens for found in _POINTER.findall(screen) if found})
    held = _held(db, ask_id) if numbers else History()
    targets = {number: held[number] for number in numbers[:MAX_POINTERS] if number < len(held)}
    return {number: unfolded(each) for number, each in targets.items() if isinstance(each, Message)}


def reply(db: Database, ask_id: str) -> str | None:
    """An ask's reply, if it has sub-messages, with the first few of them written out."""
    said = values.load(db, found["result"])[0] if (found := _stored(db, ask_id)).get("result") else None
    nested = isinstance(said, Message) and any(isinstance(part, Message) for part in said.parts)
    return unfolded(said) if said and nested else None


def _held(db: Database, ask_id: str) -> History[Target]:
    """Only HCH has pointers. One that is still at work also has those of the screen before it."""
    ask = _stored(db, ask_id)
    if "result" in ask:
        agent, lines = values.load(db, ask["result"])[1], ()
    else:
        agent, lines, _ = values.load(db, ask["call"]) if "call" in ask else (None, (), None)
    if not isinstance(agent, HCH):
        return History()
    return show((lines,) if isinstance(lines, Message) else lines, agent.pointers)[1]


def _stored(db: Database, ask_id: str) -> dict[str, str]:
    return db[ASKS].find_one({"_id": ask_id}, ["call", "result"]) or {}


def unfolded(message: Message, each: int = MAX_WRITTEN) -> str:
    """With its first few sub-messages written out, each up to a length."""
    openings = iter(range(MAX_OPENED))

    def written(within: Message, room: int) -> str:
        text = ""
        for part in within.parts:
            if len(text) >= room:
                return text + "…"
            if isinstance(part, str):
                text += escape(part[: (left := room - len(text))]) + "…" * (len(part) > left)
            elif not isinstance(part, Message):
                text += "@"
            else:
                text += (
                    f"({written(part, min(each, room - len(text)))})"
                    if next(openings, None) is not None
                    else "(…)"
                )
        return text

    return written(message, MAX_WRITTEN)
