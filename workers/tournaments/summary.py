"""Works out, once, all that is shown of a tournament whose matches are played. `findings` reads it."""

import zlib
from dataclasses import asdict

import numpy as np
from numpy.typing import NDArray

from scheme.tournament import dynamics
from scheme.tournament.families import families
from scheme.tournament.results import COOPERATED, FAILED
from scheme.tournament.rounds import length
from scheme.tournament.standings import standings
from scheme.tournament.tally import Floats, Tally
from service.tournaments import moves
from service.tournaments.field import Field
from service.tournaments.findings import count_type
from store.database import Database, Document
from store.tournaments import entrants, summaries
from store.tournaments.tournaments import Tournament

REPLICATOR_STEPS = 200
MORAN_INDIVIDUALS = 200  # Or one of each program, if that is more.
MORAN_STEPS = 200_000  # Births in all, which bounds the generations.
MAX_MORAN_GENERATIONS = 400
MAX_MAP_SIDE = 250  # A larger field is drawn in blocks of several programs.


def summarise(db: Database, tournament: Tournament) -> None:
    field, rules = Field.of(db, tournament).without(tournament.dropped), tournament.rules
    tally = Tally(field.schedule, sum(length(rules, each) for each in range(rules.repetitions)))
    for results in moves.by_place(db, tournament):
        tally.add(results)
    rows = standings(tally, rules.payoffs, rules.seed)
    order = np.array(sorted(range(len(rows)), key=lambda place: (rows[place].rank, field.names[place])))
    positions = np.argsort(order) + 1
    scores = tally.scores(rules.payoffs)
    kin = families(tally, scores, [entry.digest for entry in field.entries], order.tolist())
    family_of = {place: (number, each) for number, each in enumerate(kin, 1) for place in each.members}
    people = {entrant.id: entrant.name for entrant in entrants.by_name(db, tournament.moves_of)}
    documents = (
        {
            **asdict(rows[place]),
            "position": position,
            "place": place,
            "name": field.names[place],
            "source": field.entries[place].source,
            "entrant": people.get(field.entries[place].entrant or ""),
            "family": family_of[place][0],
            "family_rank": family_of[place][1].rank,
            "outcomes": zlib.compress(tally.outcomes[:, place, order].astype(count_type(rules)).tobytes(), 1),
        }
        for position, place in enumerate(order.tolist(), 1)
    )
    parts = {
        "names": [field.names[place] for place in order],
        "chance": bool(tally.chance_outcomes.any()),
        "families": [{**asdict(each), "members": positions[each.members].tolist()} for each in kin],
        **_maps(tally, scores, order),
        **_dynamics(scores, order, rules.seed),
    }
    summaries.keep(db, tournament.id, documents, parts)


def _maps(tally: Tally, scores: Floats, order: NDArray[np.int64]) -> Document:
    return {
        "score map": _stored(_blocks(scores, order)),
        "cooperation map": _stored(_blocks(tally.moves(COOPERATED), order) / tally.halves),
        "failure map": _stored(_blocks(tally.moves(FAILED), order) / tally.halves),
    }


def _blocks(table: NDArray[np.number], order: NDArray[np.int64]) -> NDArray[np.float64]:
    """The table in the order of the standings, as the means of at most `MAX_MAP_SIDE` blocks each way."""
    side = min(len(order), MAX_MAP_SIDE)
    edges = np.arange(side + 1) * len(order) // side
    rows = np.array([table[block].mean(axis=0, dtype=float) for block in np.split(order, edges[1:-1])])
    return np.asarray(np.add.reduceat(rows[:, order], edges[:-1], axis=1) / np.diff(edges))


def _dynamics(scores: Floats, order: NDArray[np.int64], seed: int) -> Document:
    counts = [max(1, MORAN_INDIVIDUALS // len(order))] * len(order)
    generations = min(MORAN_STEPS // sum(counts), MAX_MORAN_GENERATIONS)
    return {
        "replicator": _stored(dynamics.replicator(scores, REPLICATOR_STEPS)[:, order]),
        "moran": _stored(dynamics.moran(scores, counts, generations, seed)[:, order]),
    }


def _stored(table: NDArray[np.number]) -> Document:
    return {"rows": len(table), "floats": zlib.compress(table.astype("<f4").tobytes(), 1)}
