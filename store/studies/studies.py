"""Studies. A study's job brings its questions and turns into line with whatever was changed."""

from store.database import Database, Document
from store.errors import NotFound
from store.jobs import Update
from store.studies.records import Study, read
from store.studies.settings import StudySettings
from store.studies.tables import STUDIES
from store.studies.writes import insert_new

DEFAULT = "default"


def create(db: Database, study_id: str, settings: StudySettings) -> Study:
    fields = {"settings": settings.model_dump(mode="json"), "created": db.now(), "paused": False, "memo": 0}
    insert_new(db[STUDIES], [{"_id": study_id, **fields}])
    return get(db, study_id)


def get(db: Database, study_id: str) -> Study:
    if found := db[STUDIES].find_one({"_id": study_id}):
        return as_study(found)
    if study_id == DEFAULT:
        return create(db, DEFAULT, StudySettings(name="Default study"))
    raise NotFound(f"There is no study {study_id}.")


def listed(db: Database) -> list[Study]:
    return [as_study(each) for each in db[STUDIES].find(sort=[("created", 1)])]


def as_study(document: Document) -> Study:
    settings = StudySettings.model_validate(document["settings"])
    return read(Study, document, settings=settings, strikes=document.get("strikes", 0))


def change(db: Database, study_id: str, settings: StudySettings) -> Study:
    return _update(db, study_id, {"$set": {"settings": settings.model_dump(mode="json")}})


def set_paused(db: Database, study_id: str, paused: bool) -> None:
    _update(db, study_id, {"$set": {"paused": paused}})


def empty_memo(db: Database, study_id: str) -> None:
    _update(db, study_id, {"$inc": {"memo": 1}})


def count_strike(db: Database, study_id: str) -> None:
    """Have every process forget the entries of the study that it has cached."""
    db[STUDIES].update_one({"_id": study_id}, {"$inc": {"strikes": 1}})


def accept_batch(db: Database, study_id: str, batch: str) -> None:
    """The one write after which all of a staged batch of questions will be asked."""
    _update(db, study_id, {"$push": {"batches": batch}})


def _update(db: Database, study_id: str, update: Update) -> Study:
    get(db, study_id)
    STUDIES.wake(db, study_id, update)
    return get(db, study_id)
