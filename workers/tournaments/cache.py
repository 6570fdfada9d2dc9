"""Looks pairings up in the cache, and files those in which chance had no part."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from scheme.tournament.results import Results
from scheme.tournament.schedule import Ints
from service.tournaments.field import DIGEST, Field
from store.database import Database
from store.tournaments import cache
from store.tournaments.cache import Row, Stretch
from store.tournaments.tournaments import Tournament


class Cache:
    """The cache as one tournament sees it: by the numbers of its own matches."""

    def __init__(self, db: Database, tournament: Tournament, field: Field) -> None:
        self._db = db
        self._tournament = tournament
        self._field = field

    def look_up(self, matches: Ints) -> Results:
        """What is known of these matches, each the first of its pairing, given in order."""
        digests, rules = self._field.digests, self._tournament.rules
        found = [Results.unpack(b"", [""], rules.rounds)]
        if rules.by_chance or not len(matches):
            return found[0]
        rows = list(self._rows(matches))
        places: dict[str, list[int]] = {}  # Equal sources share a key.
        for stretch, span, _ in rows:
            places.setdefault(stretch.key, []).extend(range(span.start, span.stop))
        opponents = digests[self._field.schedule.locate(matches)[1]]
        unknown = np.ones(len(matches), bool)
        for row in cache.overlapping(self._db, [stretch for stretch, _, _ in rows]):
            wanted = np.array(places[row.key])
            held = np.frombuffer(row.opponents, DIGEST)
            at = np.searchsorted(held, opponents[wanted]).clip(max=len(held) - 1)
            hit = (held[at] == opponents[wanted]) & unknown[wanted]
            known = Results.unpack(row.records, row.errors, rules.rounds).select(at[hit])
            known.records["match"] = matches[wanted[hit]]
            unknown[wanted[hit]] = False
            found.append(known)
        return Results.join(found)

    def keep(self, results: Results) -> None:
        certain = results.select(~results.records["chance"])
        rows = []
        for stretch, span, opponents in self._rows(certain.records["match"]):
            part = certain.select(span)
            digests = self._field.digests[opponents].tobytes()
            rows.append(
                Row(**vars(stretch), opponents=digests, records=part.records.tobytes(), errors=part.errors)
            )
        cache.keep(self._db, rows)

    def _rows(self, matches: Ints) -> Iterator[tuple[Stretch, slice, Ints]]:
        """For each program in the first seat: its stretch, its part of `matches`, and its opponents."""
        entries = self._field.entries
        a, b, _ = self._field.schedule.locate(matches)
        starts = np.flatnonzero(np.diff(a, prepend=-1)).tolist()
        for start, stop in pairwise([*starts, len(a)]):
            key = cache.key(entries[a[start]].digest, self._tournament.rules)
            stretch = Stretch(key, entries[b[start]].digest, entries[b[stop - 1]].digest)
            yield stretch, slice(start, stop), b[start:stop]
