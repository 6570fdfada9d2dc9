"""A match of one round or more.

- What is played never depends on the payoffs or on how a failure is scored, so any match can be scored anew.
  To that end a failed move stands in `past` as D.
- Noise turns a move that was made. The turned move is the one that is scored, and that both sides remember.
- Where a match can end early, all matches of one repetition end after the same round. So luck in their
  lengths favours no program.
"""

import functools
import itertools
from collections.abc import Iterable, Iterator
from random import Random
from typing import NamedTuple

from scheme.library.move import Past, Side, play_side
from scheme.program import Program
from scheme.tournament.rules import FAILED_LETTER, Rules

_TURNED = {"C": "D", "D": "C", None: None}

Round = tuple[Side, str]  # What a side did, and the letter that it came to: C, D or F.


class Played(NamedTuple):
    """One side of a whole match."""

    moves: str  # A letter for each round.
    fuel_used: int
    error: str | None  # Its first failure, in words.
    drew_random: bool


def length(rules: Rules, repetition: int) -> int:
    """The number of rounds in each match of this repetition."""
    return _drawn_length(rules.seed, repetition, rules.rounds, rules.ending) if rules.ending else rules.rounds


def play_rounds(
    a: Program, b: Program, rules: Rules, repetition: int = 0, a_first: bool = True, trace: bool = False
) -> Iterator[tuple[Round, Round]]:
    """Each round is played when it is asked for. Without noise, the first is what `play_match` gives."""
    twins = a.digest == b.digest
    b = a if twins else b
    past_a, past_b = Past(), Past()
    stream_a = (rules.seed, repetition, a.digest, b.digest, twins and not a_first)
    stream_b = (rules.seed, repetition, b.digest, a.digest, twins and a_first)
    for _, side_a, side_b, slips_a, slips_b in zip(
        range(length(rules, repetition)),
        _decisions(a, b, rules, stream_a, past_a, trace),
        _decisions(b, a, rules, stream_b, past_b, trace),
        _slips(stream_a, rules.noise),
        _slips(stream_b, rules.noise),
        strict=False,
    ):
        move_a = _TURNED[side_a.move] if slips_a else side_a.move
        move_b = _TURNED[side_b.move] if slips_b else side_b.move
        yield (side_a, move_a or FAILED_LETTER), (side_b, move_b or FAILED_LETTER)
        past_a.add(move_a or "D", move_b or "D")
        past_b.add(move_b or "D", move_a or "D")


def summed(rounds: Iterable[tuple[Round, Round]], rules: Rules) -> tuple[Played, Played]:
    a, b = zip(*rounds, strict=True)
    return _summed(a, rules), _summed(b, rules)


def _summed(rounds: Iterable[Round], rules: Rules) -> Played:
    sides, letters = zip(*rounds, strict=True)
    _, fuels, _, errors, draws, _ = zip(*sides, strict=True)
    moves = "".join(letters)
    first = moves.find(FAILED_LETTER)
    where = f"round {first + 1}: " if rules.rounds > 1 else ""
    return Played(moves, sum(fuels), None if first < 0 else where + errors[first], any(draws))


def _decisions(
    me: Program, them: Program, rules: Rules, stream: tuple[object, ...], past: Past, trace: bool
) -> Iterator[Side]:
    """A side that takes no `past` and draws nothing would do the same each round, so it runs once."""
    fuel, language = rules.fuel, rules.language
    first = play_side(me, them, fuel, stream, language, past, trace)
    yield first
    if not (past.was_given or first.drew_random):
        yield from itertools.repeat(first)
    for number in itertools.count(1):
        yield play_side(me, them, fuel, (*stream, number), language, past, trace)


def _slips(stream: tuple[object, ...], noise: float) -> Iterator[bool]:
    if not noise:
        return itertools.repeat(False)
    draw = Random(" ".join(map(str, (*stream, "noise")))).random
    return (draw() < noise for _ in itertools.count())


@functools.lru_cache(4096)
def _drawn_length(seed: int, repetition: int, most: int, ending: float) -> int:
    draw = Random(f"{seed} {repetition} ending").random
    return next((number for number in range(1, most) if draw() < ending), most)
