"""The compositions that have names."""

from hch.agent import Agent
from hch.amplification.ensemble import Ensemble
from hch.amplification.meta import Meta, StatelessMeta
from hch.memo import Memo, Memoizer
from hch.recursion import HCH

MAX_LEVEL = 8


def amplify(agent: Agent[str], budget: int | None = None, *, ensemble: bool = False) -> Meta:
    """`Meta(HCH(agent, budget))`, with an `ensemble` of three copies of the agent inside if asked for."""
    return Meta(HCH(Ensemble([agent] * 3) if ensemble else agent, budget))


def memoizer_ALBA(H: Agent[str], n: int, budget: int | None = None, *, memo: Memo | None = None) -> Memoizer:
    """ALBA with a memo in place of a learner. The levels share `memo`, each under keys of its own."""
    memo = {} if memo is None else memo
    agent = Memoizer(H, memo, name="level 0")
    for level in levels_above_0(n):
        agent = Memoizer(StatelessMeta(HCH(agent, budget)), memo, name=f"level {level}")
    return agent


def levels_above_0(n: int) -> range:
    if not 0 <= n <= MAX_LEVEL:
        raise ValueError(f"A level is from 0 to {MAX_LEVEL}, not {n}.")
    return range(1, n + 1)
