"""What a pair of moves earns."""

from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Literal

MAX_PAYOFF = 1_000_000

OnFailure = Literal["zero", "defect", "worst"]
ON_FAILURE: dict[OnFailure, str] = {
    "zero": "both sides score 0",
    "defect": "it counts as D",
    "worst": "it counts as C in that side's own score, and as D in its opponent's",
}


@dataclass(frozen=True)
class Payoffs:
    """A side's score by the two moves."""

    reward: float = 4  # C against C
    sucker: float = 0  # C against D
    temptation: float = 7  # D against C
    punishment: float = 1  # D against D
    on_failure: OnFailure = "zero"

    def __post_init__(self) -> None:
        for payoff in self.table:
            if not abs(payoff) <= MAX_PAYOFF:  # Written so that NaN is refused too.
                raise ValueError(
                    f"A payoff must lie between -{MAX_PAYOFF:,} and {MAX_PAYOFF:,}, not {payoff}."
                )
        if self.on_failure not in ON_FAILURE:
            raise ValueError(f"A failure is scored by one of {', '.join(ON_FAILURE)}.")

    @property
    def table(self) -> tuple[float, float, float, float]:
        return self.reward, self.sucker, self.temptation, self.punishment

    def score(self, move_a: str | None, move_b: str | None) -> tuple[float, float]:
        """The scores of both sides in one round. Any move but "C" and "D" is a failure."""
        return self._earned(move_a, move_b), self._earned(move_b, move_a)

    def total(self, mine: str, theirs: str) -> Fraction:
        """One side's exact score over a match, from a letter for each round."""
        rounds = Counter(zip(mine, theirs, strict=False))
        return sum((exact(self._earned(*moves)) * count for moves, count in rounds.items()), Fraction())

    def totals(self, moves_a: str, moves_b: str) -> tuple[float, float]:
        return plain(self.total(moves_a, moves_b)), plain(self.total(moves_b, moves_a))

    def _earned(self, mine: str | None, theirs: str | None) -> float:
        if self.on_failure == "zero" and not (mine in ("C", "D") and theirs in ("C", "D")):
            return 0
        defects = mine == "D" if self.on_failure == "worst" else mine != "C"
        return self.table[2 * defects + (theirs != "C")]

    def span(self) -> tuple[float, float]:
        """The least and the most that a side can score in a round."""
        return min(0, *self.table), max(0, *self.table)

    def warning(self) -> str | None:
        """Why these payoffs are no prisoner's dilemma, or None if they are one."""
        reward, sucker, temptation, punishment = map(exact, self.table)
        conditions = [
            (temptation > reward, "defecting against a cooperator must pay more than cooperating with it"),
            (reward > punishment, "mutual cooperation must pay more than mutual defection"),
            (punishment > sucker, "defecting against a defector must pay more than cooperating with it"),
            (2 * reward > temptation + sucker, "mutual cooperation must pay more than exploiting in turns"),
        ]
        broken = [words for holds, words in conditions if not holds]
        return f"These payoffs are no prisoner's dilemma: {'; '.join(broken)}." if broken else None


def exact(payoff: float) -> Fraction:
    """The decimal that the host typed, so that 0.1 + 0.2 ties with 0.3."""
    return Fraction(str(payoff))


def plain(number: float | Fraction) -> float:
    """A score as it is printed and stored: a whole number has no point."""
    return int(number) if number == int(number) else float(number)


def written(score: float, separator: str = "") -> str:
    """All its digits, never with an exponent. `separator` goes between thousands."""
    return format(Decimal(str(plain(score))), f"{separator}f")
