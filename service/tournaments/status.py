"""Where a tournament stands. All of this reads counters, and none of it reads moves."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from service.context import Context
from store.errors import Conflict
from store.tournaments import packs, rosters, tournaments
from store.tournaments.tournaments import Hold, Phase, Tournament

MOST_UNFINISHED = 100


class State(StrEnum):
    OPEN = "open"
    PLAYING = "playing"
    PAUSED = "paused"
    CANCELLED = "cancelled"
    FAILED = "failed"  # Through a fault of ours. It goes on when it is retried.
    COMPLETE = "complete"


@dataclass(frozen=True)
class Status:
    id: str
    name: str
    state: State
    created: datetime
    programs: int
    matches: int
    done: int  # Of the matches.
    pairings: int
    cached: int  # Of the pairings: those that were not played, since their moves were known.
    seconds_left: float | None
    failures: list[str]  # Ours, each with its cause.
    deadline: datetime | None
    link: str | None  # For entrants, while it is open.


def status(context: Context, tournament_id: str) -> Status:
    return status_of(context, tournaments.get(context.db, tournament_id))


def unfinished(context: Context) -> list[Status]:
    """The newest of the tournaments that are neither complete nor cancelled."""
    return [status_of(context, each) for each in tournaments.unfinished(context.db, MOST_UNFINISHED)]


def newest(context: Context, skip: int, most: int) -> list[Status]:
    return [status_of(context, each) for each in tournaments.newest(context.db, skip, most)]


def complete(context: Context, tournament_id: str) -> Tournament:
    """The way to a tournament's results and sources, which nobody sees until it is complete."""
    tournament = tournaments.get(context.db, tournament_id)
    if tournament.phase is not Phase.COMPLETE:
        state = status_of(context, tournament).state
        raise Conflict(f"This tournament has no results, since it is not complete: its state is {state}.")
    return tournament


def status_of(context: Context, tournament: Tournament) -> Status:
    progress = tournament.progress
    failures = _failures(context, tournament)
    state = _state(tournament, bool(failures))
    left = tournament.matches - progress.done
    return Status(
        id=tournament.id,
        name=tournament.name,
        state=state,
        created=tournament.created,
        programs=tournament.programs or rosters.size(context.db, tournament.moves_of),
        matches=tournament.matches,
        done=progress.done,
        pairings=tournament.pairings,
        cached=progress.cached,
        seconds_left=progress.elapsed * left / progress.done
        if state is State.PLAYING and progress.done
        else None,
        failures=failures,
        deadline=tournament.hosting.deadline if tournament.hosting else None,
        link=context.settings.link(tournament.invitation_path) if state is State.OPEN else None,
    )


def _state(tournament: Tournament, has_failures: bool) -> State:
    if tournament.phase is Phase.COMPLETE:
        return State.COMPLETE
    if tournament.hold is not Hold.NONE:
        return State(tournament.hold)
    if tournament.failure or (has_failures and tournament.progress.stalled):
        return State.FAILED
    return State(tournament.phase)


def _failures(context: Context, tournament: Tournament) -> list[str]:
    causes = [tournament.failure]
    if tournament.phase is Phase.PLAYING:
        causes += [
            pack.failure for pack in packs.failed(context.db, tournament.id, tournament.progress.settled)
        ]
    return [cause for cause in causes if cause]
