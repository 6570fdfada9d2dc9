"""All that decides a tournament's results, but for its field."""

from dataclasses import dataclass, field

from scheme import DEFAULT_FUEL, LANGUAGE_VERSION
from scheme.tournament.payoffs import Payoffs

MAX_PROGRAMS = 5000
MAX_FIELD_CHARACTERS = 16_000_000
FAILED_LETTER = "F"  # Beside C and D, where the moves of a match are a letter a round.


@dataclass(frozen=True)
class Rules:
    fuel: int = DEFAULT_FUEL  # For each move.
    seed: int = 0
    repetitions: int = 1
    payoffs: Payoffs = field(default_factory=Payoffs)
    language: int = LANGUAGE_VERSION  # One of `LANGUAGE_VERSIONS`.
    rounds: int = 1  # In each match. With `ending`, the most.
    noise: float = 0  # The chance that a move is turned into the other.
    ending: float = 0  # The chance that a match ends after each round.

    @property
    def by_chance(self) -> bool:
        """Whether repetitions differ even if no program draws a random number."""
        return bool(self.noise or self.ending)

    def spell(self, letters: str) -> str:
        """A side's moves as they are shown. A failure in a match of one round is written out."""
        return "failed" if self.rounds == 1 and letters == FAILED_LETTER else letters

    def letters(self, spelled: str) -> str:
        return FAILED_LETTER if spelled == "failed" else spelled
