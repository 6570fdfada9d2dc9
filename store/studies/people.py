"""Participants, and which of them are present."""

from pymongo import ReturnDocument

from store.database import Database, Document
from store.errors import NotFound
from store.studies import turns
from store.studies.records import Participant, read
from store.studies.tables import PARTICIPANTS
from store.studies.writes import hasty, insert_new

PRESENT_SECONDS = 60


def add(db: Database, participant_id: str, study_id: str, name: str) -> Participant:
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
    """Those who have lately looked for work or done some, and those who hold a turn."""
    here = [{"present_until": {"$gt": db.now()}}, {"_id": {"$in": turns.holders(db, study_id)}}]
    return _all(db, {"study": study_id, "blocked": False, "$or": here})


def see(db: Database, participant_id: str) -> Participant:
    seen = {"$set": {"present_until": db.after(PRESENT_SECONDS)}}
    return _found(hasty(db, PARTICIPANTS).find_one_and_update({"_id": participant_id}, seen), participant_id)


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
