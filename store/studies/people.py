"""Stores participants, and tracks which of them are present."""

from dataclasses import dataclass

from pymongo import ReturnDocument

from store.database import Database, Document
from store.errors import NotFound
from store.participants.enrolments import ENROLMENTS, Enrolment, as_enrolment
from store.studies import turns
from store.studies.claims import StoredClaim
from store.studies.records import Participant, Study
from store.studies.studies import as_study
from store.studies.tables import CLAIMS, PARTICIPANTS, STUDIES, TURNS
from store.writes import insert_new, joined, read, unjournalled

PRESENT_SECONDS = 60
NOTED_EVERY_SECONDS = 10


@dataclass(frozen=True)
class Visit:
    """What one request of a participant needs to know, read from Mongo in one command."""

    person: Participant
    study: Study
    enrolment: Enrolment
    held: turns.StoredTurn | None  # The turn that they hold.
    claim: StoredClaim | None  # The claim that the request names, if it is theirs.


def add(db: Database, participant_id: str, study_id: str, name: str) -> Participant:
    """Store a participant, unless one with this id exists, and give the stored one."""
    fields = {
        "study": study_id,
        "name": name,
        "joined": db.now(),
        "blocked": False,
        "present_until": db.now(),
    }
    insert_new(db[PARTICIPANTS], [{"_id": participant_id, **fields}])
    return get(db, participant_id)


def get(db: Database, participant_id: str) -> Participant:
    return _found(db[PARTICIPANTS].find_one({"_id": participant_id}), participant_id)


def listed(db: Database, study_id: str) -> list[Participant]:
    return _all(db, {"study": study_id})


def present(db: Database, study_id: str) -> list[Participant]:
    """List the people who hold a turn, or who have made a request lately and have not left."""
    return _all(db, {"study": study_id, "blocked": False, "$or": _is_present(db, study_id)})


def _is_present(db: Database, study_id: str) -> list[Document]:
    return [
        {"present_until": {"$gt": db.now()}, "left": {"$ne": True}},
        {"_id": {"$in": db[TURNS].distinct("holds.participant", turns.held_now(db, study_id))}},
    ]


def at_hand(db: Database, study_id: str, condition: str | None = None) -> set[str]:
    """Give the ids of the people who are present, or who have just joined and are about to ask for work.

    With a `condition`, only those who are kept in that one are given.
    """
    is_new = {"joined": {"$gt": db.after(-PRESENT_SECONDS)}, "left": {"$ne": True}}
    where = {"study": study_id, "blocked": False, "$or": [*_is_present(db, study_id), is_new]}
    return set(db[PARTICIPANTS].distinct("_id", where | ({"condition": condition} if condition else {})))


def visit(db: Database, participant_id: str, claim_id: str | None = None) -> Visit:
    """Read what a participant's request needs, and note that they are present."""
    stages: list[Document] = [
        {"$match": {"_id": participant_id}},
        joined(STUDIES, "in", "study"),
        joined(ENROLMENTS, "enrolment", "_id"),
        joined(TURNS, "held", "_id", "holds.participant"),
    ]
    if claim_id:
        stages += [{"$set": {"claim": {"$literal": claim_id}}}, joined(CLAIMS, "claim", "claim")]
    found = next((each for each in db[PARTICIPANTS].aggregate(stages) if each["in"]), None)
    person = _found(found, participant_id)
    assert found is not None
    if person.present_until < db.after(PRESENT_SECONDS - NOTED_EVERY_SECONDS):
        seen = {"$set": {"present_until": db.after(PRESENT_SECONDS)}}
        unjournalled(db, PARTICIPANTS).update_one({"_id": participant_id}, seen)
    claims = (read(StoredClaim, each) for each in found.get("claim", ()) if each["participant"] == person.id)
    [enrolment] = found["enrolment"] or [{"_id": person.id}]
    held = next(map(turns.as_turn, found["held"]), None)
    return Visit(person, as_study(found["in"][0]), as_enrolment(enrolment), held, next(claims, None))


def change(db: Database, participant_id: str, **fields: object) -> Participant:
    found = db[PARTICIPANTS].find_one_and_update(
        {"_id": participant_id}, {"$set": fields}, return_document=ReturnDocument.AFTER
    )
    return _found(found, participant_id)


def _all(db: Database, where: Document) -> list[Participant]:
    return [read(Participant, each) for each in db[PARTICIPANTS].find(where, sort=[("joined", 1)])]


def _found(document: Document | None, participant_id: str) -> Participant:
    if document is None:
        raise NotFound(f"There is no participant {participant_id}.")
    return read(Participant, document)
