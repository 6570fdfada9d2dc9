"""Retractions. Each is a job that can be woken again, whenever something that it took turns up in use."""

from store.database import Database, Document, new_id
from store.jobs import Lease
from store.studies.tables import RETRACTIONS


def add(
    db: Database, study_id: str, entry: str | None, participant: str | None, decision: Document | None = None
) -> str:
    """It gets `removed` once the answers are out of their turns, and `finished` once nothing more falls.

    With a `decision`, that takes the entry's place, and no answer is removed.
    """
    retraction_id = new_id()
    fields = {"study": study_id, "created": db.now(), "entry": entry, "participant": participant}
    RETRACTIONS.add(db, [{"_id": retraction_id, **fields, "decision": decision}])
    return retraction_id


def mark(lease: Lease, stage: str) -> None:
    lease.renew({"$min": {stage: lease.db.now()}})


def of_study(db: Database, study_id: str) -> set[str]:
    return set(db[RETRACTIONS].distinct("_id", {"study": study_id}))
