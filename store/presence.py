"""Which workers and reconcilers are alive: each says so every few seconds."""

from dataclasses import dataclass

from pymongo import IndexModel, timeout

from store.database import Database, Table

BEAT_SECONDS = 3
PATIENCE_SECONDS = 2
GONE_SECONDS = 12
FORGOTTEN_SECONDS = 3600

PRESENCE = Table("presence", IndexModel("seen", expireAfterSeconds=FORGOTTEN_SECONDS))


@dataclass(frozen=True)
class Member:
    """A worker or, with no queues, a reconciler."""

    name: str
    crew: str  # Shared by the members that one command started, and the same at its next start.
    host: str
    pid: int
    queues: list[str]
    processes: int
    release: str
    compiled: bool


def beat(db: Database, member: Member) -> None:
    """It fails soon if Mongo takes no writes."""
    with timeout(PATIENCE_SECONDS):
        row = {"member": vars(member), "seen": db.now()}
        db[PRESENCE].replace_one({"_id": member.name}, row, upsert=True)


def present(db: Database) -> list[Member]:
    found = db[PRESENCE].find({"seen": {"$gt": db.after(-GONE_SECONDS)}}, sort=[("_id", 1)])
    return [Member(**each["member"]) for each in found]


def leave(db: Database, name: str) -> None:
    db[PRESENCE].delete_one({"_id": name})


def forget_crew(db: Database, crew: str) -> None:
    db[PRESENCE].delete_many({"member.crew": crew})
