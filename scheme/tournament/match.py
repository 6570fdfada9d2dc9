"""Two programs, one move each."""

from typing import NamedTuple

from scheme.library.move import Past, Side, play_side
from scheme.limits import DEFAULT_FUEL, LANGUAGE_VERSION, known_version
from scheme.program import Program

__all__ = ["Match", "Past", "Side", "play_match"]

_made = tuple.__new__  # Several times faster than calling the class of a named tuple.


class Match(NamedTuple):
    a: Side
    b: Side


def play_match(
    a: Program,
    b: Program,
    *,
    fuel: int = DEFAULT_FUEL,
    seed: int = 0,
    repetition: int = 0,
    a_first: bool = True,
    trace: bool = False,
    language: int = LANGUAGE_VERSION,
    pasts: tuple[Past, Past] | None = None,
    round_number: int = 0,
) -> Match:
    """`a_first` tells the random streams of equal sources apart: it says whose name comes first.

    A side of three arguments is given its own of the `pasts`. Each round, from 0, has its own streams.
    """
    known_version(language)
    twins = a.digest == b.digest
    b = a if twins else b
    later = (round_number,) if round_number else ()
    stream_a = (seed, repetition, a.digest, b.digest, twins and not a_first) + later  # noqa: RUF005
    stream_b = (seed, repetition, b.digest, a.digest, twins and a_first) + later  # noqa: RUF005
    past_a, past_b = pasts or (None, None)
    sides = (
        play_side(a, b, fuel, stream_a, language, past_a, trace),
        play_side(b, a, fuel, stream_b, language, past_b, trace),
    )
    return _made(Match, sides)
