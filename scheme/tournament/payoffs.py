"""What a pair of moves earns."""

from dataclasses import astuple, dataclass
from fractions import Fraction

MAX_PAYOFF = 1_000_000


@dataclass(frozen=True)
class Payoffs:
    """A side's score by the two moves. If either side fails, both score 0 whatever the payoffs are."""

    reward: float = 4  # C against C
    sucker: float = 0  # C against D
    temptation: float = 7  # D against C
    punishment: float = 1  # D against D

    def __post_init__(self) -> None:
        for payoff in astuple(self):
            if not abs(payoff) <= MAX_PAYOFF:  # Written so that NaN is refused too.
                raise ValueError(
                    f"A payoff must lie between -{MAX_PAYOFF:,} and {MAX_PAYOFF:,}, not {payoff}."
                )

    def score(self, move_a: str | None, move_b: str | None) -> tuple[float, float]:
        """The scores of both sides. Any move but "C" and "D" is a failure."""
        match move_a, move_b:
            case "C", "C":
                return self.reward, self.reward
            case "C", "D":
                return self.sucker, self.temptation
            case "D", "C":
                return self.temptation, self.sucker
            case "D", "D":
                return self.punishment, self.punishment
        return 0, 0

    def exact(self) -> list[Fraction]:
        """The four payoffs as the decimals that the host typed, so that 0.1 + 0.2 ties with 0.3."""
        return [Fraction(str(payoff)) for payoff in astuple(self)]

    def span(self) -> tuple[float, float]:
        """The least and the most that a side can score."""
        return min(0, *astuple(self)), max(0, *astuple(self))

    def warning(self) -> str | None:
        """Why these payoffs are no prisoner's dilemma, or None if they are one."""
        reward, sucker, temptation, punishment = self.exact()
        conditions = [
            (temptation > reward, "defecting against a cooperator must pay more than cooperating with it"),
            (reward > punishment, "mutual cooperation must pay more than mutual defection"),
            (punishment > sucker, "defecting against a defector must pay more than cooperating with it"),
            (2 * reward > temptation + sucker, "mutual cooperation must pay more than exploiting in turns"),
        ]
        broken = [words for holds, words in conditions if not holds]
        return f"These payoffs are no prisoner's dilemma: {'; '.join(broken)}." if broken else None


def plain(number: float | Fraction) -> float:
    """A score as it is printed and stored: a whole number has no point."""
    return int(number) if number == int(number) else float(number)
