"""Who may take which turn: each rule as a filter on open turns, for claiming and for the dashboard alike."""

from collections.abc import Sequence
from typing import Literal

from store.database import Database, Document
from store.studies import claims, people, turns
from store.studies.records import Study
from store.studies.writes import EXISTS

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
    free = {"study": study.id, **turns.has_room(db, participant_id, settings.answers_per_turn)}
    if settings.assignment == "isolation":
        agents = claims.agents_worked_for(db, participant_id)
        free["$or"] = [{"question": {"$nin": [*agents]}}, {"agent": {"$in": [*agents.values()]}}]
    own = {**free, "keepers": participant_id}
    if among == "own":
        return [own]
    if settings.assignment == "same_person":
        free["keepers"] = {"$nin": present or [each.id for each in people.present(db, study.id)]}
    elif among == "spare":
        free["$nor"] = [{"keepers.0": EXISTS, "opened": {"$gt": db.after(-HEAD_START_SECONDS)}}]
    return [own, free]


def stranded(db: Database, study: Study) -> list[str]:
    present = [each.id for each in people.present(db, study.id)]
    takers = [choice for each in present for choice in choices(db, study, each, present=present)]
    k = study.settings.answers_per_turn
    return turns.open_but_for(db, study.id, k, takers, MOST_EXAMINED) if takers else []
