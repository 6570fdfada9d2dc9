"""Sees when memorised steps have come round to where an ancestor stood, and so would go on for ever.

An ask inherits a trail: a sign for each of the turns at which its nearest ancestors asked. A turn is in a
loop if one of those had the same transcript, and either the same things stand behind its pointers, or nobody
on the way down has looked behind any. Any other runaway is left to the turn cap.
"""

from hch.effects import Call
from hch.history import History, Transcript
from hch.messages import Message
from hch.recursion import HCH
from hch.turns import Turn
from hch.values import fingerprint

MAX_TRAIL = 32
WARNING = "\nThis has come up before, and what was asked then led back here. Please take another way."

_UNSEEN = "?"


def content(call: Call) -> str | None:
    """What an ask is given, whoever sent it. None if a budget will end any loop, or it has no pointers."""
    agent, said = call.agent, call.observation
    if not isinstance(agent, HCH) or agent.budget is not None or not isinstance(said, Message):
        return None
    parts = [
        part if isinstance(part, str) else isinstance(part, Message) and part.digest for part in said.parts
    ]
    return fingerprint(repr((parts, len(agent.pointers) and agent.digest)))[:12]


def signs(given: str | None, transcript: Transcript, turn: Turn) -> list[str]:
    if given is None or turn.form.kind != "commands":
        return []
    key = turn.key(transcript)[:12]
    return [key + given, key + _UNSEEN] if len(transcript) == 1 else [key + given]


def trail_below(trail: list[str], last: list[str]) -> list[str]:
    """For the children that were asked at a turn with these signs."""
    has_looked = len(last) < 2
    return [*(sign for sign in trail if not (has_looked and sign.endswith(_UNSEEN))), *last][-MAX_TRAIL:]


def warned(transcript: Transcript) -> Transcript:
    *earlier, screen = transcript
    return History[str]().add(*earlier, screen + WARNING)


def unwarned(screen: str) -> str:
    return screen.partition(WARNING)[0]
