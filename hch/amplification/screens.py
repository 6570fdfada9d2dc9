"""The screens of debates and judgements, read back into what they tell.

Their text is part of the memo's keys and cannot change, so whoever wants other words starts from here.
"""

import re
from dataclasses import dataclass

from hch.amplification.ensemble import PROPOSE
from hch.amplification.forms import INDENT, Compare, Score

_SEAT = re.compile(r"You are member ([0-9]+)\.")
_SAID = re.compile(r"Member ([0-9]+) (would type|says): (.*)", re.DOTALL)
_EPISODE = re.compile(r"  (Screen|Action|Explanation): (.*)", re.DOTALL)
_TOPICS = ("action", "explanation")


@dataclass(frozen=True)
class Debate:
    """What one member of an ensemble is told: by seat, the others' first actions or their remarks."""

    seat: int
    openings: dict[int, str]
    remarks: dict[int, str]
    is_over: bool


@dataclass(frozen=True)
class Judged:
    transcript: tuple[str, ...]
    explanation: str = ""


def read_debate(screen: str) -> Debate | None:
    first, *items = _items(screen)
    if not (seat := _SEAT.fullmatch(first)) or not items:
        return None
    said = [found for found in map(_SAID.fullmatch, items) if found]
    openings = {int(each[1]): each[3] for each in said if each[2] == "would type"}
    remarks = {int(each[1]): each[3] for each in said if each[2] == "says"}
    return Debate(int(seat[1]), openings, remarks, items[-1] == PROPOSE)


def read_judged(screen: str) -> list[Judged]:
    """The one transcript of a score, or the two of a comparison. Any other screen has none."""
    for topic in _TOPICS:
        if screen.startswith(heading := Score("", topic).screen()):
            return [_judged(screen.removeprefix(heading))]
        heading, between, _ = Compare("\0", "\0", topic).screen().split("\0")
        if screen.startswith(heading) and between in screen:
            return [_judged(each) for each in screen.removeprefix(heading).split(between, 1)]
    return []


def _judged(episode: str) -> Judged:
    found = [each for each in map(_EPISODE.fullmatch, _items(episode)) if each]
    transcript = tuple(each[2] for each in found if each[1] != "Explanation")
    return Judged(transcript or (episode,), "".join(each[2] for each in found if each[1] == "Explanation"))


def _items(screen: str) -> list[str]:
    """Its lines, each with those that were indented under it."""
    return [item.replace("\n" + INDENT, "\n") for item in re.split(f"\n(?!{INDENT})", screen)]
