"""The API through which participants claim and answer turns, and the admin adds participants."""

from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

from apiflask import APIBlueprint
from flask import Response
from pydantic import BaseModel, Field

from dashboard import current
from dashboard.access import allow, study_in_body
from dashboard.bodies import Body
from dashboard.participant.asking import shift
from dashboard.participant.fairness import few_at_once
from dashboard.participant.waiting_room import WaitingRoom
from service.context import Context
from service.participants import claims, enrolment
from service.participants.shifts import Shift, State
from service.studies import studies
from store.errors import Conflict, Forbidden
from store.participants.enrolments import Ending
from store.studies.assignment import Among
from store.studies.claims import Signs
from store.studies.records import Flag
from store.tokens import Role

blueprint = APIBlueprint("claims", __name__, url_prefix="/api", tag="Participants")

NOT_YOURS = {404: "The claim was never yours", 409: "The claim is no longer yours"}

_waiting = WaitingRoom()


class NewParticipant(Body):
    name: str = Field(min_length=1, max_length=200)
    study: str = studies.DEFAULT


class Admission(BaseModel):
    id: str
    token: str
    link: str = Field(description="Signs a browser in as this participant.")


class ClaimQuery(BaseModel):
    among: Among = Field(
        default="all",
        description="`own`: only the next turn of an agent that you have worked for. `spare`: any turn but "
        "one that has just opened for somebody else in that way.",
    )
    reading: bool = Field(default=False, description="Also give the turn in the words of the work page.")


class Lease(BaseModel):
    seconds_left: float


class Progress(BaseModel):
    turns: int
    session_turns: int
    minutes_left: int | None


class SessionProgress(Progress):
    state: State


class ClaimedTurn(Lease):
    id: str
    transcript: list[str] = Field(description="Screens and commands in turn, ending with a screen.")
    form: dict[str, Any] = Field(description="`kind` says what sort of action is wanted.")
    lease_seconds: int
    role: str | None = Field(description="Your role in a protocol, such as `debater` or `judge`.")
    defends: str | None = Field(description="The answer that you argue for, if you are a speaker.")
    instructions: str | None = Field(description="In a study whose turns may differ in them.")
    qualifying: bool = Field(description="Whether the turn is part of the qualifying test.")
    draft: str
    reading: dict[str, Any] | None = Field(
        description="The `entries` to show, and the `control` to answer with."
    )
    progress: Progress | None = Field(description="How far your session has come. It comes with `reading`.")


class MeasuredSigns(Body):
    pasted: int = Field(ge=0, le=10**9, description="The characters pasted from outside the page.")
    away_seconds: float = Field(ge=0, le=10**12)
    first_key_seconds: float | None = Field(default=None, ge=0, le=10**12)


class Answer(Body):
    command: str
    suggestion: str | None = Field(default=None, description="The suggestion that the command began as.")
    signs: MeasuredSigns | None = Field(default=None, description="The work page's signs of outside help.")
    next: ClaimQuery | None = Field(default=None, description="Also claim your next turn, in this way.")


class Renewal(Body):
    draft: str | None = None


class Complaint(Body):
    reason: Flag
    note: str = ""


class Stored(BaseModel):
    stored: bool = True


class StoredAnswer(Stored):
    next: ClaimedTurn | None = Field(
        default=None, description="Your next turn, if you asked for it. If it is null, claim as usual."
    )


class Farewell(BaseModel):
    ending: Ending
    code: str = Field(description="The completion code of this ending, if the study has one.")
    url: str = Field(description="The address at which a panel records this ending, if there is one.")


@blueprint.post("/participants")
@allow(Role.MANAGER, scope=study_in_body)
@blueprint.input(NewParticipant)
@blueprint.output(Admission, status_code=201)
@blueprint.doc(responses={404: "No such study"})
def add_participant(json_data: NewParticipant) -> Admission:
    """Add a participant, and get their token."""
    context = current.context()
    admitted = enrolment.admit(context, json_data.name, json_data.study)
    link = context.settings.link(f"/signin?token={admitted.token}")
    return Admission(id=admitted.participant_id, token=admitted.token, link=link)


@blueprint.post("/claims")
@allow(Role.PARTICIPANT)
@blueprint.input(ClaimQuery, location="query")
@blueprint.output(ClaimedTurn)
@blueprint.doc(responses={204: "There is no work. Wait for at least the seconds in `Retry-After`"})
@few_at_once
def claim(query_data: ClaimQuery) -> ClaimedTurn | Response:
    """Claim a turn, or get the one that you hold."""
    mine = shift()
    if claimed := _claim(mine, query_data):
        return claimed
    pause = _waiting.enter(mine.study_id, mine.participant_id)
    return Response(status=204, headers={"Retry-After": str(pause)})


def _claim(mine: Shift, wanted: ClaimQuery) -> ClaimedTurn | None:
    if not (claimed := mine.claim(wanted.among)):
        return None
    _waiting.leave(mine.study_id, mine.participant_id)
    mine = shift() if mine.needs_test else mine  # This request may have found that they passed.
    settings = mine.study.at(claimed.place).settings
    return ClaimedTurn(
        id=claimed.id,
        transcript=list(claimed.transcript),
        form=claimed.form.public(),
        seconds_left=claimed.seconds_left,
        lease_seconds=claimed.lease_seconds,
        role=claimed.role,
        defends=claimed.defends,
        instructions=settings.instructions if mine.study.settings.conditions else None,
        qualifying=mine.needs_test,
        draft=claimed.draft,
        reading=asdict(claimed.form.read(claimed.transcript)) if wanted.reading else None,
        progress=_progress(mine) if wanted.reading else None,
    )


def _progress(mine: Shift) -> Progress:
    return Progress(turns=mine.turns, session_turns=mine.terms.session_turns, minutes_left=mine.minutes_left)


@blueprint.post("/claims/<claim_id>")
@allow(Role.PARTICIPANT)
@blueprint.input(Answer)
@blueprint.output(StoredAnswer)
@blueprint.doc(responses={422: "The command has a mistake, and the claim is kept", **NOT_YOURS})
@few_at_once
def submit(claim_id: str, json_data: Answer) -> StoredAnswer:
    """Answer a turn. If the request is repeated, the answer counts once."""
    signs = Signs(**dict(json_data.signs)) if json_data.signs else None
    visit = claims.submit(*_asker(), claim_id, json_data.command, json_data.suggestion, signs)
    if json_data.next:
        with suppress(Forbidden):  # The answer stands, and their next claim is told why it is refused.
            return StoredAnswer(next=_claim(replace(shift(), known=visit), json_data.next))
    return StoredAnswer()


@blueprint.post("/claims/<claim_id>/renew")
@allow(Role.PARTICIPANT)
@blueprint.input(Renewal)
@blueprint.output(Lease)
@blueprint.doc(responses=NOT_YOURS)
@few_at_once
def renew(claim_id: str, json_data: Renewal) -> Lease:
    """Restart a claim's lease, and optionally save a draft."""
    return Lease(seconds_left=claims.renew(*_asker(), claim_id, json_data.draft).seconds_left)


@blueprint.post("/claims/<claim_id>/skip")
@allow(Role.PARTICIPANT)
@blueprint.output(Stored)
@blueprint.doc(responses=NOT_YOURS)
def skip(claim_id: str) -> Stored:
    """Leave a turn to others."""
    claims.skip(*_asker(), claim_id)
    return Stored()


@blueprint.post("/claims/<claim_id>/flag")
@allow(Role.PARTICIPANT)
@blueprint.input(Complaint)
@blueprint.output(Stored)
@blueprint.doc(responses=NOT_YOURS)
def flag(claim_id: str, json_data: Complaint) -> Stored:
    """Leave a turn, and tell the researcher what is wrong with it."""
    claims.flag(*_asker(), claim_id, json_data.reason, json_data.note)
    return Stored()


@blueprint.get("/progress")
@allow(Role.PARTICIPANT)
@blueprint.output(SessionProgress)
@few_at_once
def progress() -> SessionProgress:
    """Get how far your session has come, and whether there may be more work."""
    mine = shift()
    return SessionProgress(state=mine.state, **dict(_progress(mine)))


@blueprint.post("/finish")
@allow(Role.PARTICIPANT)
@blueprint.output(Farewell)
@blueprint.doc(responses={409: "Your part is not complete, or the survey after it is due"})
def finish() -> Farewell:
    """End your session, and get your completion code."""
    shift().finish()
    mine = shift()
    if not (mine.completion and mine.enrolment.ending):
        raise Conflict("Answer the last survey, which is at GET /api/survey, and then finish again.")
    return Farewell(ending=mine.enrolment.ending, **vars(mine.completion))


def _asker() -> tuple[Context, str]:
    return current.context(), current.identity().subject
