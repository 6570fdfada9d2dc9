"""Guesses that were not obeyed, and how they compare with what was done instead."""

from collections.abc import Callable, Sequence

from store.database import Database, Document
from store.learners.tables import CHECKS, RETRACTED_TURNS
from store.writes import ABSENT, EXISTS, chunks, insert_new

MAX_TEXT = 2000


def add(db: Database, check: Document) -> None:
    """A turn keeps the first guess that was made at it, unless that was in the shadow and this is not."""
    texts = {name: check[name][:MAX_TEXT] for name in ("screen", "guess", "explanation")}
    if not check["shadow"]:
        db[CHECKS].delete_many({**_unscored(check["study"], check["key"]), "shadow": True})
    insert_new(db[CHECKS], [check | texts])


def is_awaited(db: Database, study_id: str, key: str, *, in_shadow: bool = False) -> bool:
    """Whether a sure guess waits for its score. An audit does until people answer, whatever is learnt."""
    drawn = {**_unscored(study_id, key), "sure": True, "shadow": in_shadow}
    return db[CHECKS].find_one(drawn, ["_id"]) is not None


def score(
    db: Database, study_id: str, key: str, entry: str, action: str, agrees: Callable[[Document], bool]
) -> None:
    for check in list(db[CHECKS].find(_unscored(study_id, key))):
        verdict = {"entry": entry, "action": action[:MAX_TEXT], "agreed": agrees(check), "scored": db.now()}
        db[CHECKS].update_one({"_id": check["_id"], "entry": ABSENT}, {"$set": verdict})


def call_off(db: Database, study_id: str, key: str) -> None:
    db[CHECKS].delete_many(_unscored(study_id, key))


def scored_by(db: Database, entry_ids: Sequence[str]) -> set[str]:
    return set(db[CHECKS].distinct("entry", {"entry": {"$in": entry_ids}}))


def drop(db: Database, entry_ids: Sequence[str]) -> None:
    """An action that was retracted is no measure of a guess."""
    for some in chunks(entry_ids):
        db[CHECKS].delete_many({"entry": {"$in": some}})


def retracted(db: Database, study_id: str, key: str) -> set[str]:
    """The actions that were retracted after a transcript, unless people have given them again."""
    where = {"study": study_id, "key": key, "fallen.entry": EXISTS}
    found = list(db[RETRACTED_TURNS].find(where, ["fallen", "action"]))
    return {each["action"] for turn in found for each in turn["fallen"]} - {t.get("action") for t in found}


def _unscored(study_id: str, key: str) -> Document:
    return {"study": study_id, "key": key, "entry": ABSENT}
