"""The moves of a round-robin, counted for each pair of programs.

Results are added a pack at a time, so memory grows with the square of the field and not with its matches.
Everything is counted in halves of a round: against itself a program has both seats, and each is one half.
That keeps every count whole, so that no total depends on the order in which packs are added.
"""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from scheme.tournament.payoffs import Payoffs, exact
from scheme.tournament.results import FAILED, MOVES, UNPLAYED, Results
from scheme.tournament.schedule import Ints, Schedule

# What a side can meet with: its own move, then its opponent's. Counts are stored in this order.
OUTCOMES = ("CC", "CD", "DC", "DD", "CF", "DF", "FC", "FD", "FF")
_PLACES = np.array([[OUTCOMES.index(mine + theirs) for theirs in MOVES] for mine in MOVES], np.uint8)
Floats = NDArray[np.float32]


class Outcomes:
    """Halves of rounds, counted by outcome first: of one program against each, or of each against each."""

    def __init__(self, outcomes: NDArray[np.unsignedinteger], halves: int) -> None:
        self.outcomes = outcomes
        self.halves = halves  # What the outcomes of one program against another add up to.

    def scores(self, payoffs: Payoffs, precision: type = np.float32) -> Floats:
        """The mean score a round against each opponent. For a whole field, this is the payoff matrix."""
        scores: Floats = np.zeros(self.outcomes.shape[1:], precision)
        for counts, payoff in zip(self.outcomes, _paid(payoffs), strict=True):
            if payoff:
                scores += counts * scores.dtype.type(payoff / self.halves)
        return scores

    def count(self, outcomes: Sequence[str]) -> NDArray[np.unsignedinteger]:
        """The halves with any of these outcomes, against each opponent."""
        return np.asarray(sum(self.outcomes[OUTCOMES.index(outcome)] for outcome in outcomes))

    def moves(self, move: int) -> NDArray[np.unsignedinteger]:
        """The halves in which the program made this move against each opponent."""
        return self.count([MOVES[move] + theirs for theirs in MOVES])


class Tally(Outcomes):
    def __init__(self, schedule: Schedule, rounds: int | None = None) -> None:
        """`rounds` are those of one pairing over all its repetitions. By default each has one."""
        size = schedule.programs
        self.schedule = schedule
        halves = 2 * (rounds or schedule.repetitions)
        # By outcome, program and opponent. The smallest type that holds a count saves most of the memory.
        super().__init__(np.zeros((len(OUTCOMES), size, size), np.min_scalar_type(halves)), halves)
        # The same for matches in which chance played a part, by outcome, program and repetition.
        self.chance_outcomes = np.zeros((len(OUTCOMES), size, schedule.repetitions), np.uint32)
        self.fuel = np.zeros(size, np.int64)
        self.failures = np.zeros(size, np.int64)  # Whole matches in which the program failed.

    def add(self, results: Results) -> None:
        records = results.records
        a, b, repetition = self.schedule.locate(records["match"])
        matches = np.where(records["chance"], 1, self.schedule.repetitions)
        seat = np.where(a == b, 1, 2)
        played = records["move_a"] != UNPLAYED
        of = played.nonzero()[0]  # The record of each round.
        chance, counts = records["chance"][of], (matches * seat)[of]
        lucky = of[chance]
        for me, them, mine, theirs in ((a, b, "a", "b"), (b, a, "b", "a")):
            outcome = _PLACES[records[f"move_{mine}"][played], records[f"move_{theirs}"][played]]
            _count(self.outcomes, (outcome, me[of], them[of]), counts)
            _count(self.chance_outcomes, (outcome[chance], me[lucky], repetition[lucky]), seat[lucky])
            np.add.at(self.fuel, me, records[f"fuel_{mine}"].astype(np.int64) * matches * seat)
        failed_a, failed_b = ((records[moves] == FAILED).any(axis=1) for moves in ("move_a", "move_b"))
        np.add.at(self.failures, a, matches * failed_a)
        np.add.at(self.failures, b, matches * (failed_b & ~(failed_a & (a == b))))

    def totals(self, payoffs: Payoffs) -> list[Fraction]:
        """Each program's exact score over all its matches."""
        paid = list(map(exact, _paid(payoffs)))
        counts = self.outcomes.sum(axis=2, dtype=np.int64).T.tolist()
        return [sum(map(Fraction.__mul__, paid, row), Fraction()) / 2 for row in counts]

    def chance_scores(self, payoffs: Payoffs) -> NDArray[np.float64]:
        """What each program scored in each repetition, in the matches in which chance played a part."""
        paid = zip(self.chance_outcomes, _paid(payoffs), strict=True)
        return np.asarray(sum(counts * (payoff / 2) for counts, payoff in paid))


def _paid(payoffs: Payoffs) -> list[float]:
    return [payoffs.score(outcome[0], outcome[1])[0] for outcome in OUTCOMES]


def _count(table: NDArray[np.unsignedinteger], cells: tuple[Ints, ...], counts: NDArray[np.integer]) -> None:
    # `add.at` is many times faster with one flat index and counts of the table's own type.
    np.add.at(table.reshape(-1), np.ravel_multi_index(cells, table.shape), counts.astype(table.dtype))
