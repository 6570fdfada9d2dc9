"""The host's API: start or open a tournament, follow it, and steer it."""

from collections.abc import Callable
from typing import Annotated, Any

from apiflask import APIBlueprint
from flask import request
from pydantic import AwareDatetime, BaseModel, Field, RootModel

from dashboard import current
from dashboard.access import allow
from dashboard.bodies import Body
from scheme import DEFAULT_FUEL, MAX_FUEL
from scheme.tournament.payoffs import MAX_PAYOFF, Payoffs
from scheme.tournament.rules import Rules
from service.context import Context
from service.examples import example_programs
from service.tournaments import hosting, limits, sources, status
from service.tournaments.status import Status
from store.errors import Refused
from store.tokens import Role
from store.tournaments.rosters import MAX_FIELD_CHARACTERS, MAX_PROGRAMS

MAX_FIELD_BYTES = 2 * MAX_FIELD_CHARACTERS
MOST_LISTED = 100

blueprint = APIBlueprint("tournament_api", __name__, url_prefix="/api/tournaments", tag="Tournaments")

Payoff = Annotated[float, Field(ge=-MAX_PAYOFF, le=MAX_PAYOFF)]
Time = Annotated[AwareDatetime, Field(strict=False)]


class PayoffTable(Body):
    reward: Payoff = Payoffs.reward
    sucker: Payoff = Payoffs.sucker
    temptation: Payoff = Payoffs.temptation
    punishment: Payoff = Payoffs.punishment

    def payoffs(self) -> Payoffs:
        return limits.payoffs_of([self.reward, self.sucker, self.temptation, self.punishment])


class NamedSource(Body):
    name: str
    source: str


class NewTournament(Body):
    name: str
    programs: list[NamedSource] = Field(
        [], max_length=MAX_PROGRAMS, description="With `open`, the house programs."
    )
    examples: list[str] = Field([], max_length=MAX_PROGRAMS, description="Example programs to add, by name.")
    skip_unreadable: bool = False
    fuel: int = Field(DEFAULT_FUEL, ge=1, le=MAX_FUEL)
    seed: int | None = Field(
        None, ge=0, le=limits.MAX_SEED, description="By default 0 or, with `open`, random."
    )
    repetitions: int = Field(1, ge=1, le=limits.MAX_REPETITIONS)
    payoffs: PayoffTable = PayoffTable()
    open: bool = Field(False, description="Take entries, and play when they close.")
    entries_each: int = Field(1, ge=1, le=limits.MAX_ENTRIES_EACH)
    deadline: Time | None = None


class Deadline(Body):
    deadline: Time | None


class MadeTournament(BaseModel):
    id: str
    link: str | None = Field(description="For entrants, if it is open.")
    warnings: list[str]


class TournamentStatus(RootModel[Status]):
    pass


class TournamentList(BaseModel):
    tournaments: list[Status]


@blueprint.url_value_preprocessor
def _make_room_for_a_field(endpoint: str | None, values: dict[str, Any] | None) -> None:
    if endpoint == "tournament_api.create":
        request.max_content_length = MAX_FIELD_BYTES


@blueprint.post("")
@allow(Role.ADMIN)
@blueprint.input(NewTournament, arg_name="body")
@blueprint.output(MadeTournament, status_code=201)
def create(body: NewTournament) -> MadeTournament:
    """Play a field now, or open a tournament for entries."""
    context = current.context()
    if body.deadline and not body.open:
        raise Refused('A deadline applies only to a tournament that is open for entries. Add "open": true.')
    named = [(each.name, each.source) for each in body.programs] + _examples(body.examples)
    programs, skipped = sources.read_field(named, skip_unreadable=body.skip_unreadable)
    seed = hosting.secret_seed() if body.seed is None and body.open else body.seed or 0
    rules = Rules(body.fuel, seed, body.repetitions, body.payoffs.payoffs())
    if body.open:
        made = hosting.host(
            context, body.name, programs, rules, entries_each=body.entries_each, deadline=body.deadline
        )
    else:
        made = hosting.start(context, body.name, programs, rules)
    return _made(made, rules.payoffs, [f"Skipped {problem}" for problem in skipped])


@blueprint.get("")
@allow(Role.ADMIN)
@blueprint.output(TournamentList)
def latest() -> TournamentList:
    """The latest tournaments."""
    return TournamentList(tournaments=status.newest(current.context(), 0, MOST_LISTED))


@blueprint.get("/<tournament_id>")
@allow(Role.ADMIN)
@blueprint.output(TournamentStatus)
def show(tournament_id: str) -> Status:
    """A tournament's state and progress."""
    return status.status(current.context(), tournament_id)


@blueprint.put("/<tournament_id>/deadline")
@allow(Role.ADMIN)
@blueprint.input(Deadline, arg_name="body")
@blueprint.output(TournamentStatus)
def move_deadline(tournament_id: str, body: Deadline) -> Status:
    """Move the deadline, or lift it."""
    hosting.move_deadline(current.context(), tournament_id, body.deadline)
    return status.status(current.context(), tournament_id)


@blueprint.post("/<tournament_id>/rescore")
@allow(Role.ADMIN)
@blueprint.input(PayoffTable, arg_name="body")
@blueprint.output(MadeTournament, status_code=201)
def rescore(tournament_id: str, body: PayoffTable) -> MadeTournament:
    """Score the same moves by other payoffs, as a new tournament."""
    return _made(hosting.rescore(current.context(), tournament_id, body.payoffs()), body.payoffs(), [])


def _add_action(name: str, action: Callable[[Context, str], None]) -> None:
    @blueprint.post(f"/<tournament_id>/{name}", endpoint=name)
    @allow(Role.ADMIN)
    @blueprint.output(TournamentStatus)
    @blueprint.doc(summary=action.__doc__)
    def act(tournament_id: str) -> Status:
        action(current.context(), tournament_id)
        return status.status(current.context(), tournament_id)


for _action in hosting.ACTIONS.items():
    _add_action(*_action)


def _examples(names: list[str]) -> list[tuple[str, str]]:
    examples = example_programs() if names else {}
    if unknown := sorted(set(names) - set(examples)):
        raise Refused(f"There is no example '{unknown[0]}'. The examples are {', '.join(examples)}.")
    return [(name, examples[name].text) for name in names]


def _made(tournament_id: str, payoffs: Payoffs, warnings: list[str]) -> MadeTournament:
    link = status.status(current.context(), tournament_id).link
    return MadeTournament(
        id=tournament_id, link=link, warnings=list(filter(None, [payoffs.warning(), *warnings]))
    )
