"""Guesses that were not obeyed, and how they compare with what was done instead."""

from collections.abc import Sequence

from store.database import Database, Document
from store.learners.tables import CHECKS
from store.writes import ABSENT, chunks, insert_new

MAX_TEXT = 2000


def add(db: Database, check: Document) -> None:
    """A turn keeps the first guess that was made at it."""
    texts = {name: check[name][:MAX_TEXT] for name in ("screen", "guess", "explanation")}
    insert_new(db[CHECKS], [check | texts])


def score(db: Database, study_id: str, key: str, entry: str, action: str, meaning: str) -> None:
    for agreed, test in ((True, "$eq"), (False, "$ne")):
        where = {"study": study_id, "key": key, "entry": ABSENT, "meaning": {test: meaning}}
        verdict = {"entry": entry, "action": action[:MAX_TEXT], "agreed": agreed, "scored": db.now()}
        db[CHECKS].update_many(where, {"$set": verdict})


def drop(db: Database, entry_ids: Sequence[str]) -> None:
    """An action that was retracted is no measure of a guess."""
    for some in chunks(entry_ids):
        db[CHECKS].delete_many({"entry": {"$in": some}})
