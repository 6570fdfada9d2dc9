"""Who may take which turn: each rule as a filter on turns, for claiming and for the dashboard alike."""

from collections.abc import Sequence
from typing import Literal

from pymongo import UpdateMany

from store.database import Database, Document
from store.studies import claims, people
from store.studies.records import Study
from store.studies.settings import StudySettings
from store.studies.tables import TURNS
from store.studies.turns import IN_ORDER, WANTED
from store.writes import EXISTS

MOST_EXAMINED = 1000
HEAD_START_SECONDS = 2

Among = Literal["all", "own", "spare"]
"""All that a person may take; only the next turns of agents that they have worked for; or all but such turns
of other people's, while those are new."""


def choices(
    db: Database, study: Study, participant_id: str, among: Among = "all", present: Sequence[str] = ()
) -> list[Document]:
    """The turns that a person may take, as filters in the order in which to try them.

    Under every rule they first get the next turn of an agent that they have worked for: they have read it.
    """
    settings = study.settings
    free = {"study": study.id, "state": "open", **has_room(db, participant_id, places(settings))}
    if settings.assignment == "isolation":
        free["barred"] = _lacks(participant_id)
    own = {**free, "keepers": participant_id}
    if among == "own":
        return [own]
    if settings.assignment == "same_person":
        free["keepers"] = {"$nin": present or [each.id for each in people.present(db, study.id)]}
    elif among == "spare":
        free["$nor"] = [{"keepers.0": EXISTS, "opened": {"$gt": db.after(-HEAD_START_SECONDS)}}]
    return [own, free]


def places(settings: StudySettings) -> int:
    """How many people a turn goes to at first. To stop early, that is the smallest majority."""
    return settings.answers_per_turn // 2 + 1 if settings.stop_early else settings.answers_per_turn


def just(db: Database, turn_id: str, participant_id: str, k: int) -> Document:
    return {"_id": turn_id, "state": {"$in": WANTED}, **has_room(db, participant_id, k)}


def has_room(db: Database, participant_id: str, k: int) -> Document:
    """The turns that still need an answer, and that a person has neither taken nor lately skipped."""
    skipped = {"$elemMatch": {"participant": participant_id, "until": {"$gt": db.now()}}}
    untaken = {"answered_by": _lacks(participant_id), "holds.participant": {"$ne": participant_id}}
    return {**_under(k), **untaken, "skips": {"$not": skipped}}


def _under(k: int) -> Document:
    """With the numbers listed, Mongo merges their stretches of the index in order. A range needs a sort."""
    return {"takers": {"$in": list(range(k))}}


def _lacks(participant_id: str) -> Document:
    """Mongo tests a pattern on the index alone. For `$not` or `$ne` it would read each document."""
    return {"$regex": f"^(?!.*{participant_id})"}


def any_turn(db: Database, where: Document) -> bool:
    return db[TURNS].find_one(where, ["_id"], sort=IN_ORDER) is not None


def isolate(db: Database, question_id: str) -> None:
    """Bar everybody who has worked for an agent of a question from the open turns of its other agents."""
    bars = [
        UpdateMany(
            {"question": question_id, "state": "open", "agent": {"$ne": agent}, "barred": _lacks(person)},
            [{"$set": {"barred": {"$concat": ["$barred", f" {person}"]}}}],
        )
        for person, agent in claims.first_agents(db, question_id).items()
    ]
    if bars:
        db[TURNS].bulk_write(bars)


def open_questions(db: Database, study_id: str) -> list[str]:
    return db[TURNS].distinct("question", {"study": study_id, "state": "open"})


def stranded(db: Database, study: Study) -> list[str]:
    """Among the oldest open turns, those that have room and that nobody present may take."""
    present = [each.id for each in people.present(db, study.id)]
    takers = [choice for each in present for choice in choices(db, study, each, present=present)]
    if not takers:
        return []
    order = [("opened", 1)]
    oldest = db[TURNS].find({"study": study.id, "state": "open"}, ["_id"], sort=order, limit=MOST_EXAMINED)
    where = {"_id": {"$in": [each["_id"] for each in oldest]}, **_under(places(study.settings))}
    return [each["_id"] for each in db[TURNS].find({**where, "$nor": takers}, ["_id"], sort=order)]
