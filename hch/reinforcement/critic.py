"""Keeps the verdicts on one kind of choice, and decides when another is worth asking for."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from hch.reinforcement.belief import Belief, Estimate

Traits = Sequence[str]

HEAD_START = 19
MAX_SHARE = 0.09
CHANCES = 4
"""How many episodes are looked at for each verdict that may be asked for."""

WORTH_ASKING = 0.1
SETTLED = 0.002


class Verdict(NamedTuple):
    """A score of one action, or a comparison of two."""

    lesson_id: str
    situation: frozenset[str]
    actions: Sequence[Traits]
    value: float


def allowance(episodes: int) -> float:
    """How many verdicts may have been asked for: a few at once, then 9% of episodes, then a falling share."""
    return min(episodes, max(HEAD_START, min(MAX_SHARE * episodes, 3 * math.sqrt(episodes))))


class Critic:
    def __init__(self, compares: bool, curiosity: float, capability: int | None = None) -> None:
        self._compares, self._curiosity, self._capability = compares, curiosity, capability
        self._asked: dict[str, Verdict | None] = {}
        self._belief: Belief | None = None

    def record(self, lesson_id: str, verdict: Verdict | None) -> None:
        """A question that got no verdict still counts against the allowance."""
        self._asked[lesson_id], self._belief = verdict, None

    def forget(self, lesson_id: str) -> None:
        del self._asked[lesson_id]
        self._belief = None

    def verdicts(self) -> list[Verdict]:
        return [verdict for verdict in self._asked.values() if verdict]

    def estimate(self, situation: frozenset[str], actions: Sequence[Traits]) -> "Estimate | None":
        if self._belief is None and not self.verdicts():
            return None
        from hch.reinforcement.belief import Belief, Estimate

        self._belief = self._belief or Belief(self.verdicts(), self._capability)
        return Estimate(self._belief, situation, actions)

    def spare(self, episodes: int, luck: float) -> float:
        """How many verdicts are left to ask for, or 0 if this is no episode to ask in.

        `luck`, from 0 to 1, thins the episodes out, which bounds the questions even while many go unanswered.
        """
        allowed = self._curiosity * allowance(episodes)
        spare = allowed - len(self._asked)
        return spare if spare >= 1 and luck * episodes <= CHANCES * allowed else 0

    def question(self, estimate: "Estimate | None", holder: int, spare: float) -> list[int]:
        """Which of two or more actions to have judged, if any.

        Half of the allowance is spent whatever the belief, which may be sure and wrong. After that, the fewer
        verdicts are spare, the more doubt it takes.
        """
        if estimate is None:
            return [holder, int(holder == 0)] if self._compares else [holder]
        challenger, gain = estimate.challenger(holder)
        if spare <= len(self._asked) and gain < max(SETTLED, WORTH_ASKING / spare**2):
            return []
        return [holder, challenger] if self._compares else [max(holder, challenger, key=estimate.variance)]
