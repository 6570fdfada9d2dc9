"""Joining a tournament, and entering, replacing and withdrawing programs until its deadline."""

import hmac
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

from scheme import Program
from service.context import Context
from service.tournaments import limits
from store import tokens
from store.database import Database, new_id
from store.errors import Conflict, NotFound
from store.tokens import Identity, Role
from store.tournaments import entrants, rosters, tournaments
from store.tournaments.entrants import Entrant
from store.tournaments.rosters import Entry
from store.tournaments.tournaments import Hold, Phase, Tournament

_CLOSED = "Entries are closed, so nothing was changed."


@dataclass(frozen=True)
class Admitted:
    entrant_id: str
    token: str


@dataclass(frozen=True)
class OwnEntry:
    """The version of an entry that will play, as its entrant sees it."""

    slot: int
    name: str
    version: int
    saved: datetime
    source: str


def takes_entries(db: Database, tournament: Tournament) -> bool:
    deadline = tournament.hosting and tournament.hosting.deadline
    in_time = not deadline or db.now() < deadline
    return tournament.phase is Phase.OPEN and tournament.hold is Hold.NONE and in_time


def invited_to(context: Context, tournament_id: str, invitation: str) -> Tournament:
    """The tournament, for somebody who has its link for entrants."""
    with suppress(NotFound):
        tournament = tournaments.get(context.db, tournament_id)
        if tournament.hosting and hmac.compare_digest(
            tournament.hosting.invitation.encode(), invitation.encode()
        ):
            return tournament
    raise NotFound("This link leads to no tournament. Check that it is whole, or ask the host for it.")


def admit(context: Context, tournament_id: str, name: str) -> Admitted:
    _open(context.db, tournament_id)
    entrant = Entrant(new_id(), tournament_id, limits.tidy_name("Your name", name))
    if entrants.count(context.db, tournament_id) >= limits.MAX_ENTRANTS:
        raise Conflict(f"This tournament is full: {limits.MAX_ENTRANTS:,} people have joined it.")
    token = _issue(context.db, entrant)  # First, so that a fault never leaves the name taken by nobody.
    entrants.add(context.db, entrant)
    return Admitted(entrant.id, token)


def renew_token(context: Context, entrant: Entrant) -> str:
    """For an entrant who has lost their private link. The old one stops working."""
    tokens.revoke(context.db, Role.ENTRANT, entrant.id)
    return _issue(context.db, entrant)


def dismiss(context: Context, entrant: Entrant) -> None:
    """Remove an entrant, with their entries."""
    _open(context.db, entrant.tournament)
    tokens.revoke(context.db, Role.ENTRANT, entrant.id)
    withdraw(context, entrant)
    entrants.remove(context.db, entrant)


def own_entries(context: Context, entrant: Entrant) -> list[OwnEntry]:
    mine = sorted(
        rosters.entries_of(context.db, entrant.tournament, [entrant.id]), key=lambda each: each.slot
    )
    texts = rosters.sources(context.db, [entry.source for entry in mine])
    return [OwnEntry(e.slot, e.name, e.version, e.at, text) for e, text in zip(mine, texts, strict=True)]


def submit(context: Context, entrant: Entrant, slot: int, name: str, program: Program) -> OwnEntry:
    """Enter a program in one of the entrant's slots, in place of what is there. A repeat changes nothing."""
    db = context.db
    tournament = _open(db, entrant.tournament, slot)
    name = limits.tidy_name("A program's name", name)
    new = replace(Entry.of(name, program, db.now()), entrant=entrant.id, slot=slot)
    old = next((e for e in rosters.entries_of(db, tournament.id, [entrant.id]) if e.slot == slot), None)
    rosters.keep_sources(db, [program.text])
    if old is None:
        stored = rosters.enter(db, tournament.id, new, limits.most_programs(tournament.rules))
    elif (old.name, old.source) == (new.name, new.source):
        new, stored = old, True
    else:
        new = replace(new, version=old.version + 1)
        stored = rosters.replace(db, tournament.id, old, new)
    if not stored:
        raise Conflict(_why_refused(db, tournament.id, new))
    return OwnEntry(slot, name, new.version, new.at, program.text)


def withdraw(context: Context, entrant: Entrant, slot: int | None = None) -> None:
    """Take out the entry in one slot, or all of the entrant's."""
    _open(context.db, entrant.tournament, slot)
    if not rosters.withdraw(context.db, entrant.tournament, entrant.id, slot):
        raise Conflict(_CLOSED)


def _open(db: Database, tournament_id: str, slot: int | None = None) -> Tournament:
    tournament = tournaments.get(db, tournament_id)
    if not tournament.hosting or not takes_entries(db, tournament):
        raise Conflict(_CLOSED)
    if slot is not None:
        limits.check_range("The number of an entry", slot, 1, tournament.hosting.entries_each)
    return tournament


def _issue(db: Database, entrant: Entrant) -> str:
    return tokens.issue(db, Identity(Role.ENTRANT, entrant.id, entrant.tournament))


def _why_refused(db: Database, tournament_id: str, new: Entry) -> str:
    if rosters.is_closed(db, tournament_id):
        return _CLOSED
    others = [e for e in rosters.entries(db, tournament_id) if (e.entrant, e.slot) != (new.entrant, new.slot)]
    if any(other.name.casefold() == new.name.casefold() for other in others):
        return f"Another program is called '{new.name}'. Choose another name."
    return (
        "The tournament is full, or this entry was saved from another window just now. Nothing was changed."
    )
