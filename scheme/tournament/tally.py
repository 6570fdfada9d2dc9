"""The moves of a round-robin, counted for each pair of programs.

Results are added a pack at a time, so memory grows with the square of the field and not with its matches.
Everything is counted in halves of a match: against itself a program has both seats, and each is one half.
That keeps every count whole, so that no total depends on the order in which packs are added.
"""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from scheme.tournament.payoffs import Payoffs
from scheme.tournament.results import FAILED, Results
from scheme.tournament.schedule import Ints, Schedule

# What a side met with. The first four are in the order of the payoffs.
REWARD, SUCKER, TEMPTATION, PUNISHMENT, COOPERATED_IN_VAIN, DEFECTED_IN_VAIN, OWN_FAILURE = range(7)
_OUTCOMES = np.array(  # By a side's own move, then its opponent's.
    [
        [REWARD, SUCKER, COOPERATED_IN_VAIN],
        [TEMPTATION, PUNISHMENT, DEFECTED_IN_VAIN],
        [OWN_FAILURE, OWN_FAILURE, OWN_FAILURE],
    ]
)
Floats = NDArray[np.float32]


class Outcomes:
    """Halves of matches, counted by outcome first: of one program against each, or of each against each."""

    def __init__(self, outcomes: NDArray[np.unsignedinteger], halves: int) -> None:
        self.outcomes = outcomes
        self.halves = halves  # What the outcomes of one program against another add up to.

    def scores(self, payoffs: Payoffs, precision: type = np.float32) -> Floats:
        """The mean score against each opponent. For a whole field, this is the payoff matrix."""
        scores: Floats = np.zeros(self.outcomes.shape[1:], precision)
        for outcome, payoff in _paid(payoffs):
            scores += self.outcomes[outcome] * scores.dtype.type(payoff / self.halves)
        return scores

    def moves(self, move: int) -> NDArray[np.unsignedinteger]:
        """The halves in which the program made this move against each opponent."""
        return np.asarray(sum(self.outcomes[outcome] for outcome in set(_OUTCOMES[move].tolist())))


class Tally(Outcomes):
    def __init__(self, schedule: Schedule) -> None:
        size = schedule.programs
        self.schedule = schedule
        halves = 2 * schedule.repetitions
        # By outcome, program and opponent. The smallest type that holds a count saves most of the memory.
        super().__init__(np.zeros((OWN_FAILURE + 1, size, size), np.min_scalar_type(halves)), halves)
        # The same for matches that drew random numbers, by outcome, program and repetition.
        self.chance_outcomes = np.zeros((OWN_FAILURE + 1, size, schedule.repetitions), np.uint16)
        self.fuel = np.zeros(size, np.int64)
        self.failures = np.zeros(size, np.int64)  # Whole matches in which the program failed.

    def add(self, results: Results) -> None:
        records = results.records
        a, b, repetition = self.schedule.locate(records["match"])
        chance = records["chance"]
        matches = np.where(chance, 1, self.schedule.repetitions)
        seat = np.where(a == b, 1, 2)
        counts = (matches * seat).astype(self.outcomes.dtype)
        for me, them, mine, theirs in ((a, b, "a", "b"), (b, a, "b", "a")):
            outcome = _OUTCOMES[records[f"move_{mine}"], records[f"move_{theirs}"]]
            _count(self.outcomes, (outcome, me, them), counts)
            _count(self.chance_outcomes, (outcome[chance], me[chance], repetition[chance]), seat[chance])
            np.add.at(self.fuel, me, records[f"fuel_{mine}"] * matches * seat)
        failed_a, failed_b = records["move_a"] == FAILED, records["move_b"] == FAILED
        np.add.at(self.failures, a, matches * failed_a)
        np.add.at(self.failures, b, matches * (failed_b & ~(failed_a & (a == b))))

    def totals(self, payoffs: Payoffs) -> list[Fraction]:
        """Each program's exact score over all its matches."""
        exact = payoffs.exact()
        counts = self.outcomes[: PUNISHMENT + 1].sum(axis=2, dtype=np.int64).T.tolist()
        return [sum(map(Fraction.__mul__, exact, row), Fraction()) / 2 for row in counts]

    def chance_scores(self, payoffs: Payoffs) -> NDArray[np.float64]:
        """What each program scored in each repetition, in the matches that drew random numbers."""
        return np.asarray(sum(self.chance_outcomes[outcome] * (pay / 2) for outcome, pay in _paid(payoffs)))


def _paid(payoffs: Payoffs) -> Iterator[tuple[int, float]]:
    return enumerate(map(float, payoffs.exact()))


def _count(table: NDArray[np.unsignedinteger], cells: tuple[Ints, ...], counts: NDArray[np.integer]) -> None:
    # `add.at` is many times faster with one flat index and counts of the table's own type.
    np.add.at(table.reshape(-1), np.ravel_multi_index(cells, table.shape), counts.astype(table.dtype))
