"""The people who have joined a tournament. Within one, no two have the same name, whatever its case."""

from dataclasses import dataclass

from pymongo import IndexModel
from pymongo.errors import DuplicateKeyError

from store.database import Database, Document, Table
from store.errors import Conflict, NotFound

ENTRANTS = Table("entrants", IndexModel(["tournament", "folded"], unique=True))


@dataclass(frozen=True)
class Entrant:
    id: str
    tournament: str
    name: str


def add(db: Database, entrant: Entrant) -> None:
    names = {"name": entrant.name, "folded": entrant.name.casefold()}
    try:
        db[ENTRANTS].insert_one({"_id": entrant.id, "tournament": entrant.tournament, **names})
    except DuplicateKeyError:
        raise Conflict(
            f"Somebody has joined as '{entrant.name}' already. If that was you, open your private link, or "
            "ask the host for a new one. If not, choose another name."
        ) from None


def get(db: Database, tournament_id: str, entrant_id: str) -> Entrant:
    found = db[ENTRANTS].find_one({"_id": entrant_id, "tournament": tournament_id})
    if found is None:
        raise NotFound("This tournament has no such entrant.")
    return _entrant(found)


def by_name(db: Database, tournament_id: str, skip: int = 0, most: int = 0) -> list[Entrant]:
    found = db[ENTRANTS].find({"tournament": tournament_id}, sort=[("folded", 1)], skip=skip, limit=most)
    return list(map(_entrant, found))


def count(db: Database, tournament_id: str) -> int:
    return db[ENTRANTS].count_documents({"tournament": tournament_id})


def remove(db: Database, entrant: Entrant) -> None:
    db[ENTRANTS].delete_one({"_id": entrant.id})


def _entrant(document: Document) -> Entrant:
    return Entrant(document["_id"], document["tournament"], document["name"])
