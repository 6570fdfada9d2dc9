"""ALBA: distil the overseer into a learner, amplify the learner into a stronger overseer, and repeat."""

from typing import Unpack

from hch.agent import Agent
from hch.amplification.compositions import amplify, levels_above_0
from hch.reinforcement.agents import Options, RewardedAgent, TransparentHybrid

_DISTILLING: Options = {"actions": (), "curiosity": 0.1}
"""Each verdict costs the overseer's turns. So ask seldom, and only about actions that a learnt rule gives."""


def distill(overseer: Agent[str], **options: Unpack[Options]) -> RewardedAgent:
    """A learner that imitates `overseer`, and asks it to judge actions and explanations."""
    return TransparentHybrid(overseer, overseer, overseer, **(_DISTILLING | options))


def ALBA(H: Agent[str], n: int, budget: int | None = None, **options: Unpack[Options]) -> RewardedAgent:
    """`distill(H)` at level 0, and above it `distill(amplify(the level below))`, all with these options."""
    agent = distill(H, **options)
    for _ in levels_above_0(n):
        agent = distill(amplify(agent, budget), **options)
    return agent
