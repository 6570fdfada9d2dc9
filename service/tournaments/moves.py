"""Reads the moves of a complete tournament back from its packs, each match once."""

import pickle
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from scheme.tournament.results import MOVES, RECORD, Results, change_seats
from scheme.tournament.schedule import Schedule
from service.tournaments.field import Field
from store.database import Database
from store.tournaments import packs
from store.tournaments.tournaments import Tournament

MATCHES_IN_MEMORY = 200_000  # While they are put in the order of the names.


def by_place(db: Database, tournament: Tournament) -> Iterator[Results]:
    """All results, in the order in which the field is scheduled."""
    reach = 0
    for moves in packs.moves(db, tournament.moves_of):
        results = Results.unpack(moves.records, moves.errors)
        yield results.select(results.records["match"] >= reach)
        reach = max(reach, moves.stop)


def by_name(db: Database, tournament: Tournament) -> Iterator[Results]:
    """All results, numbered and seated as if the field stood in the order of its names.

    This is a bucket sort through a scratch file of our own, so memory does not grow with the tournament.
    """
    field = Field.of(db, tournament)
    new_places = np.argsort(sorted(range(len(field.names)), key=field.names.__getitem__))
    offsets: dict[int, list[int]] = defaultdict(list)
    with tempfile.TemporaryFile() as scratch:
        for results in by_place(db, tournament):
            a, b, repetition = field.schedule.locate(results.records["match"])
            change_seats(results.records, new_places[a] > new_places[b])
            results.records["match"] = field.schedule.number(new_places[a], new_places[b], repetition)
            buckets = results.records["match"] // MATCHES_IN_MEMORY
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
    move: str
    fuel: int
    error: str


def of_pairing(db: Database, tournament: Tournament, mine: int, theirs: int) -> list[tuple[Side, Side]]:
    """The matches between two places, with my side first: one for each repetition, or one for all."""
    repetitions = tournament.rules.repetitions
    first = int(Schedule(tournament.programs, repetitions).number(mine, theirs))
    start, stop = first, first + repetitions
    matches = []
    while start < stop:
        moves = packs.moves_around(db, tournament.moves_of, start)
        records = np.frombuffer(moves.records, RECORD)
        for _, _, *sides in records[(start <= records["match"]) & (records["match"] < stop)].tolist():
            a, b = (
                Side(MOVES[move], fuel, moves.errors[error]) for move, fuel, error in (sides[:3], sides[3:])
            )
            matches.append((a, b) if mine <= theirs else (b, a))
        start = moves.stop
    return matches
