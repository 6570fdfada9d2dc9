"""How deep a question each level of ALBA answers, and what that costs with and without the distillation."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from hch import ALBA, amplify, memoizer_ALBA
from hch.agent import Agent
from hch.evidence.curves import is_right
from hch.evidence.ladders import LADDERS
from hch.evidence.overseer import ScriptedOverseer
from hch.tasks import Instance

BUDGET = 4
"""Enough for an HCH to split a question once."""

CAPABILITY = 2000


def distilled(overseer: Agent[str], level: int) -> Agent[str]:
    agent: Agent[str] = ALBA(overseer, level, BUDGET, capability=CAPABILITY)
    return agent


def memorised(overseer: Agent[str], level: int) -> Agent[str]:
    agent: Agent[str] = memoizer_ALBA(overseer, level, BUDGET)
    return agent


def undistilled(overseer: Agent[str], level: int) -> Agent[str]:
    for _ in range(level):
        overseer = amplify(overseer, BUDGET)
    return overseer


@dataclass(frozen=True)
class Climb:
    """The share of questions answered right at each depth from 0, and the human turns that they all took."""

    right: list[float]
    questions: int
    human_turns: int


def climb(task: str, make: Callable[[Agent[str], int], Agent[str]], level: int, each: int) -> Climb:
    """A fresh agent gets up to `each` different questions at every depth, from 0 to one past its level."""
    rng = Random(task)
    ladder = LADDERS[task](rng)
    overseer = ScriptedOverseer(ladder.script)
    agent, right, asked = make(overseer.agent, level), [], 0
    for depth in range(level + 2):
        possible = ladder.questions(depth)
        posed = [
            Instance(text, ladder.truth(text)) for text in rng.sample(possible, min(each, len(possible)))
        ]
        right.append(sum(is_right(agent, question) for question in posed) / len(posed))
        asked += len(posed)
    return Climb(right, asked, overseer.turns)
