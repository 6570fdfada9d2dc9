"""What is known of a participant besides their turns: who recruited them, and how far they have come.

An enrolment has its participant's id. One made through the link also has a `person`, by which somebody who
comes again is known, and a `place`, counted from 1. Both are unique in the study, so that neither a double
click nor a rush for the last place can admit one too many.
"""

from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Literal

from pymongo import IndexModel
from pymongo.errors import DuplicateKeyError

from store.database import Database, Table, new_id
from store.writes import read

ENROLMENTS = Table(
    "enrolments",
    IndexModel("study"),
    *(
        IndexModel(["study", name], unique=True, partialFilterExpression={name: {"$exists": True}})
        for name in ("person", "place")
    ),
)

Milestone = Literal["practised", "started", "finished"]


@dataclass(frozen=True)
class Referral:
    """What Prolific says of a visitor. All empty for anyone else."""

    prolific_pid: str = ""
    prolific_study: str = ""
    prolific_session: str = ""


@dataclass(frozen=True, kw_only=True)
class Enrolment(Referral):
    id: str
    place: int | None = None
    consented: datetime | None = None
    practised: datetime | None = None
    started: datetime | None = None
    finished: datetime | None = None


def enrol(db: Database, study_id: str, person: str, referral: Referral, places: int) -> Enrolment | None:
    """This person's enrolment, made now if need be. None if the study has no place left."""
    while not (known := find(db, study_id, person)):
        taken = places_taken(db, study_id)
        if 0 < places <= taken:
            return find(db, study_id, person)
        new = {"_id": new_id(), "study": study_id, "person": person, "place": taken + 1}
        with suppress(DuplicateKeyError):
            db[ENROLMENTS].insert_one({**new, **asdict(referral), "consented": db.now()})
    return known


def find(db: Database, study_id: str, person: str) -> Enrolment | None:
    found = db[ENROLMENTS].find_one({"study": study_id, "person": person})
    return read(Enrolment, found) if found else None


def places_taken(db: Database, study_id: str) -> int:
    last = db[ENROLMENTS].find_one({"study": study_id, "place": {"$exists": True}}, sort=[("place", -1)])
    return last["place"] if last else 0


def get(db: Database, participant_id: str) -> Enrolment:
    """Blank for a participant whom the researcher added, until they reach a milestone."""
    return read(Enrolment, db[ENROLMENTS].find_one({"_id": participant_id}) or {"_id": participant_id})


def listed(db: Database, study_id: str) -> list[Enrolment]:
    return [read(Enrolment, found) for found in db[ENROLMENTS].find({"study": study_id})]


def reach(db: Database, study_id: str, participant_id: str, milestone: Milestone) -> None:
    """The first time counts."""
    change = {"$min": {milestone: db.now()}, "$setOnInsert": {"study": study_id}}
    db[ENROLMENTS].update_one({"_id": participant_id}, change, upsert=True)


def forget(db: Database, participant_id: str) -> None:
    identifiers = dict.fromkeys(["person", *asdict(Referral())], "")
    db[ENROLMENTS].update_one({"_id": participant_id}, {"$unset": identifiers})
