"""Which sure guesses are checked with a person all the same."""

from random import Random

from hch.imitation.learning import Advice, Guess

PROVED = "proved"
"""In a guess's details: how many lessons have borne it out, beyond those that it took to be sure."""

FALL = 4
HALF_LIFE = 50
_GOLDEN = (5**0.5 - 1) / 2


def audit_share(guess: Guess, rate: float, asked: int) -> float:
    """The share of guesses like this one to audit, from a model that has been asked `asked` times.

    It starts at `rate`, and each lesson that bears the rule out divides it by `FALL`. It never goes under a
    floor that falls as one over `asked`, so a change of mind is noticed in the end. A guess that does not say
    what it has proved stays at `rate`, as all do at a rate of 1.
    """
    floor = rate / (1 + asked * (1 - rate) / HALF_LIFE)
    return max(floor, rate * (1 / FALL) ** int(guess.details.get(PROVED, 0)))


def should_audit(advice: Advice, rate: float, seed: int) -> bool:
    """Audits are spread evenly at their share, from a start that the seed picks."""
    rate = rate if advice.audit_rate is None else advice.audit_rate
    draw = (Random(seed).random() + advice.asked * _GOLDEN) % 1
    return advice.guess is not None and draw < audit_share(advice.guess, rate, advice.asked)
