"""Reads what a participant has done, and whether their study has anything left for them."""

from collections.abc import Sequence
from datetime import datetime

from store.database import Database, Document
from store.studies import claims
from store.studies.claims import Outcome
from store.studies.records import Figures
from store.studies.tables import CLAIMS, QUESTIONS, TURNS


def has_run_out(db: Database, study_id: str) -> bool:
    """Tell whether a study has had questions, and none of them is still running."""
    questions = db[QUESTIONS]
    running = questions.find_one({"status": "running", "study": study_id}, ["_id"])
    return not running and bool(questions.find_one({"study": study_id}, ["_id"]))


def has_left_all(db: Database, study_id: str, participant_id: str, until: datetime) -> bool:
    """Tell whether there are open turns, and a person has skipped every one of them until after `until`."""
    given_up = {"$elemMatch": {"participant": participant_id, "until": {"$gt": until}}}
    is_open = {"study": study_id, "state": "open"}
    other = db[TURNS].find_one({**is_open, "skips": {"$not": given_up}}, ["_id"])
    return not other and bool(db[TURNS].find_one(is_open, ["_id"]))


def has_worked_since(db: Database, participant_id: str, since: datetime) -> bool:
    return bool(db[CLAIMS].find_one({"participant": participant_id, "ended": {"$gt": since}}, ["_id"]))


def count(db: Database, participant_id: str, since: datetime | None, outcomes: Sequence[Outcome]) -> int:
    """Count the claims that a person has begun since some time, and that have one of some outcomes."""
    return db[CLAIMS].count_documents(_begun(participant_id, since) | {"outcome": {"$in": outcomes}})


def done_by(db: Database, participant_id: str, since: datetime | None, until: datetime | None) -> Figures:
    """Add up a person's work on the turns that they began in a span of time."""
    return claims.figures(db, _begun(participant_id, since, until)).get(participant_id, Figures())


def _begun(participant_id: str, since: datetime | None, until: datetime | None = None) -> Document:
    span = {name: limit for name, limit in (("$gte", since), ("$lt", until)) if limit}
    return {"participant": participant_id, **({"started": span} if span else {})}
