"""Whether a study has anything left for its participants."""

from store.database import Database
from store.studies.tables import QUESTIONS


def has_run_out(db: Database, study_id: str) -> bool:
    """It has had questions, and none is running."""
    questions = db[QUESTIONS]
    running = questions.find_one({"status": "running", "study": study_id}, ["_id"])
    return not running and bool(questions.find_one({"study": study_id}, ["_id"]))
