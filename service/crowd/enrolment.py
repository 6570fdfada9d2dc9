"""Becoming a participant, by the study's link or by the researcher's hand, and being forgotten."""

from dataclasses import dataclass

from service.context import Context
from service.studies import people, studies
from store import tokens
from store.crowd import enrolments as records
from store.crowd import invitations
from store.crowd.enrolments import Enrolment, Referral
from store.errors import Conflict, NotFound
from store.studies.records import Participant, Study
from store.tokens import Identity, Role

PROLIFIC_PARAMETERS = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")  # In the order of `Referral`'s fields.
ERASED = "(erased)"


class NoPlace(Conflict):
    def __init__(self) -> None:
        super().__init__("This study has all the participants that it needs. Thank you for your interest.")


@dataclass(frozen=True)
class Admitted:
    participant_id: str
    token: str


def admit(context: Context, name: str, study_id: str = studies.DEFAULT) -> Admitted:
    """A participant who needs no link, consent page or practice."""
    return _with_token(context, people.add(context, study_id, name))


def join_link(context: Context, study_id: str) -> str:
    key = invitations.key_of(context.db, studies.get(context, study_id).id)
    return context.settings.link(f"/join/{key}")


def prolific_link(context: Context, study_id: str) -> str:
    """The link with the placeholders that Prolific fills in."""
    query = "&".join(f"{name}={{{{%{name}%}}}}" for name in PROLIFIC_PARAMETERS)
    return f"{join_link(context, study_id)}?{query}"


def renew_link(context: Context, study_id: str) -> str:
    """The old link stops working. Those who have joined stay."""
    invitations.replace_key(context.db, studies.get(context, study_id).id)
    return join_link(context, study_id)


def invited_to(context: Context, key: str) -> Study:
    study_id = invitations.study_of(context.db, key)
    if study_id is None:
        raise NotFound(
            "This link leads to no study. Check that it is whole, or ask the researcher for a new one."
        )
    return studies.get(context, study_id)


def check_place(context: Context, study: Study, referral: Referral) -> None:
    """Raise `NoPlace` before a visitor spends time on the consent page in vain."""
    is_full = 0 < study.settings.recruitment.max_participants <= records.places_taken(context.db, study.id)
    if is_full and not records.find(context.db, study.id, _person(referral, visit="")):
        raise NoPlace


def join(context: Context, study: Study, referral: Referral, visit: str) -> Admitted:
    """Record consent. The same Prolific id, or failing that the same `visit`, is the same participant."""
    places = study.settings.recruitment.max_participants
    enrolment = records.enrol(context.db, study.id, _person(referral, visit), referral, places)
    if enrolment is None:
        raise NoPlace
    return _with_token(context, people.add(context, study.id, f"Participant {enrolment.place}", enrolment.id))


def is_referred(context: Context, participant_id: str, referral: Referral) -> bool:
    """Whether a visitor with this referral may be this participant, and not another at the same computer."""
    return referral.prolific_pid in ("", records.get(context.db, participant_id).prolific_pid)


def enrolments(context: Context, study_id: str) -> dict[str, Enrolment]:
    return {each.id: each for each in records.listed(context.db, study_id)}


def erase(context: Context, participant_id: str) -> None:
    """Remove their name, Prolific ids and tokens. Their work stays, under the pseudonym."""
    people.rename(context, participant_id, ERASED)
    records.forget(context.db, participant_id)
    tokens.revoke(context.db, Role.PARTICIPANT, participant_id)


def _person(referral: Referral, visit: str) -> str:
    return f"prolific:{referral.prolific_pid}" if referral.prolific_pid else f"visit:{visit}"


def _with_token(context: Context, participant: Participant) -> Admitted:
    identity = Identity(Role.PARTICIPANT, participant.id, participant.study)
    return Admitted(participant.id, tokens.issue(context.db, identity))
