"""All that decides a tournament's results, but for its field."""

from dataclasses import dataclass, field

from scheme import DEFAULT_FUEL, LANGUAGE_VERSION
from scheme.tournament.payoffs import Payoffs


@dataclass(frozen=True)
class Rules:
    fuel: int = DEFAULT_FUEL  # For each move.
    seed: int = 0
    repetitions: int = 1
    payoffs: Payoffs = field(default_factory=Payoffs)
    language: int = LANGUAGE_VERSION  # One of `LANGUAGE_VERSIONS`.
