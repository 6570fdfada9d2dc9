"""Reads the moves of a complete tournament back from its packs, each match once."""

import pickle
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from scheme.tournament.results import Results, change_seats
from scheme.tournament.schedule import Schedule
from service.tournaments.field import Field
from store.database import Database
from store.tournaments import packs
from store.tournaments.tournaments import Tournament

MATCHES_IN_MEMORY = 200_000  # While they are put in the order of the names.
ROUNDS_IN_MEMORY = 10_000_000


def by_place(db: Database, tournament: Tournament) -> Iterator[Results]:
    """All results, in the order in which the field is scheduled, as if dropped programs had never been in."""
    played = Field.of(db, tournament)
    kept, ranked = played.keeps(tournament.dropped), played.without(tournament.dropped)
    new_places = np.cumsum(kept) - 1
    reach = 0
    for moves in packs.moves(db, tournament.moves_of):
        results = Results.unpack(moves.records, moves.errors, tournament.rules.rounds)
        results = results.select(results.records["match"] >= reach)
        if tournament.dropped:
            a, b, repetition = played.schedule.locate(results.records["match"])
            results.records["match"] = ranked.schedule.number(
                new_places[a].clip(0), new_places[b].clip(0), repetition
            )
            results = results.select(kept[a] & kept[b])
        yield results
        reach = max(reach, moves.stop)


def by_name(db: Database, tournament: Tournament) -> Iterator[Results]:
    """All results, numbered and seated as if the field stood in the order of its names.

    This is a bucket sort through a scratch file of our own, so memory does not grow with the tournament.
    """
    field = Field.of(db, tournament).without(tournament.dropped)
    in_a_bucket = min(MATCHES_IN_MEMORY, ROUNDS_IN_MEMORY // tournament.rules.rounds)
    new_places = np.argsort(sorted(range(len(field.names)), key=field.names.__getitem__))
    offsets: dict[int, list[int]] = defaultdict(list)
    with tempfile.TemporaryFile() as scratch:
        for results in by_place(db, tournament):
            a, b, repetition = field.schedule.locate(results.records["match"])
            change_seats(results.records, new_places[a] > new_places[b])
            results.records["match"] = field.schedule.number(new_places[a], new_places[b], repetition)
            buckets = results.records["match"] // in_a_bucket
            for bucket in np.unique(buckets).tolist():
                offsets[bucket].append(scratch.tell())
                pickle.dump(results.select(buckets == bucket), scratch)
        for bucket in sorted(offsets):
            parts = []
            for offset in offsets[bucket]:
                scratch.seek(offset)
                parts.append(pickle.load(scratch))
            yield Results.join(parts).in_order()


@dataclass(frozen=True)
class Side:
    moves: str  # A letter for each round.
    fuel: int
    error: str


def of_pairing(db: Database, tournament: Tournament, mine: int, theirs: int) -> list[tuple[Side, Side]]:
    """The matches between two places, with my side first: one for each repetition, or one for all."""
    rules = tournament.rules
    if tournament.dropped:
        mine, theirs = np.flatnonzero(Field.of(db, tournament).keeps(tournament.dropped))[[mine, theirs]]
    start = int(Schedule(tournament.programs, rules.repetitions).number(mine, theirs))
    stop = start + rules.repetitions
    matches: list[tuple[Side, Side]] = []
    while start < stop:
        moves = packs.moves_around(db, tournament.moves_of, start)
        results = Results.unpack(moves.records, moves.errors, rules.rounds)
        results = results.select((start <= results.records["match"]) & (results.records["match"] < stop))
        my_sides, their_sides = (results.sides(seat) for seat in ("ab" if mine <= theirs else "ba"))
        matches += [(Side(*a), Side(*b)) for a, b in zip(my_sides, their_sides, strict=True)]
        start = moves.stop
    return matches
