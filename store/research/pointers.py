"""What stands behind an ask's pointers, which only the researcher may see unopened."""

import re
from collections.abc import Iterable, Iterator

from hch.history import History
from hch.messages import Message, Target, escape, show
from hch.recursion import HCH
from store.database import Database
from store.studies import values
from store.studies.tables import ASKS

MAX_POINTERS = 30
MAX_OPENED = 12
"""How many sub-messages of one message are read. A message may unfold to any size."""

_POINTER = re.compile(r"\\.|#([0-9]{1,9})")


def behind(db: Database, ask_id: str, screens: Iterable[str]) -> dict[int, str]:
    """The start of each message that some screens of an ask point to, by the pointer's number."""
    numbers = sorted({int(found) for screen in screens for found in _POINTER.findall(screen) if found})
    held = _held(db, ask_id) if numbers else History()
    targets = {number: held[number] for number in numbers[:MAX_POINTERS] if number < len(held)}
    return {number: _unfolded(each) for number, each in targets.items() if isinstance(each, Message)}


def reply(db: Database, ask_id: str) -> str | None:
    """An ask's reply, if it has sub-messages, with the first few of them written out."""
    said = values.load(db, found["result"])[0] if (found := _stored(db, ask_id)).get("result") else None
    nested = isinstance(said, Message) and any(isinstance(part, Message) for part in said.parts)
    return _unfolded(said) if said and nested else None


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


def _unfolded(message: Message) -> str:
    openings = iter(range(MAX_OPENED))

    def pieces(within: Message) -> Iterator[str]:
        for part in within.parts:
            if not isinstance(part, Message):
                yield escape(part) if isinstance(part, str) else "@"
            else:
                yield "(…)" if next(openings, None) is None else f"({''.join(pieces(part))})"

    return "".join(pieces(message))
