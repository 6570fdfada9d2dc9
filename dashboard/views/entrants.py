"""The entrant's pages. The editor does its work through `entrant_api`."""

from apiflask import APIBlueprint
from flask import redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from dashboard import access, current
from dashboard.access import allow, public
from dashboard.protection import limiter
from service.tournaments import entries, sources, status, trials
from store.errors import Conflict, Refused
from store.tokens import Role
from store.tournaments import entrants, tournaments
from store.tournaments.entrants import Entrant

JOIN_RATE = "600/minute"  # For each address, which a whole class may share.

blueprint = APIBlueprint("entrants", __name__, url_prefix="/enter/<tournament_id>", enable_openapi=False)


def entrant() -> Entrant:
    """The one who is asking."""
    identity = current.identity()
    return entrants.get(current.context().db, identity.scope, identity.subject)


def private_link(token: str) -> str:
    return current.context().settings.link(url_for("sessions.sign_in", token=token))


@blueprint.route("/join/<invitation>", methods=["GET", "POST"])
@public
@limiter.limit(JOIN_RATE, methods=["POST"])
def join(tournament_id: str, invitation: str) -> ResponseReturnValue:
    context = current.context()
    tournament = entries.invited_to(context, tournament_id, invitation)
    error = None
    if request.method == "POST":
        try:
            admitted = entries.admit(context, tournament_id, request.form.get("name", ""))
            access.sign_in(admitted.token)
            return redirect(url_for(".home", tournament_id=tournament_id, **{"as": admitted.entrant_id}))  # type: ignore[arg-type]
        except (Refused, Conflict) as refusal:
            error = refusal
    here = [each for each in access.signed_in() if each.role is Role.ENTRANT and each.scope == tournament_id]
    page = render_template(
        "tournaments/join.html",
        tournament=tournament,
        takes_entries=entries.takes_entries(context.db, tournament),
        joined=[entrants.get(context.db, tournament_id, each.subject) for each in here],
        error=error,
    )
    return page, error.status if error else 200


@blueprint.get("")
@allow(Role.ENTRANT, scope="tournament_id")
def home(tournament_id: str) -> str:
    context, me = current.context(), entrant()
    tournament = tournaments.get(context.db, tournament_id)
    assert tournament.hosting
    slots = range(1, tournament.hosting.entries_each + 1)
    slot = request.args.get("slot", 1, type=int)
    token = next(
        (each for each in session.get("tokens", []) if access.identify(each) == current.identity()), None
    )
    return render_template(
        "tournaments/enter.html",
        tournament=tournament,
        status=status.status_of(context, tournament),
        takes_entries=entries.takes_entries(context.db, tournament),
        me=me,
        slots=slots,
        slot=slot if slot in slots else 1,
        mine={entry.slot: entry for entry in entries.own_entries(context, me)},
        house=[entry.name for entry in trials.opponents_in_practice(context.db, tournament_id)],
        global_names=sources.global_names(),
        link=token and private_link(token),
    )


@blueprint.get("/practice/<trial_id>")
@allow(Role.ENTRANT, scope="tournament_id")
def practice(tournament_id: str, trial_id: str) -> str:
    context = current.context()
    trial = trials.practice_of(context, entrant(), trial_id)
    return render_template(
        "tournaments/practice.html", tournament=tournaments.get(context.db, tournament_id), trial=trial
    )
