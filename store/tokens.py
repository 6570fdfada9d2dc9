"""Tokens say who somebody is. Only their hashes are stored."""

import hashlib
import secrets
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from pymongo import IndexModel

from store.database import Database, Table

TOKENS = Table("tokens", IndexModel(["role", "subject"]))


class Role(StrEnum):
    ADMIN = "admin"
    PARTICIPANT = "participant"
    ENTRANT = "entrant"


@dataclass(frozen=True)
class Identity:
    role: Role
    subject: str  # The participant's or entrant's id, or the name of an admin token.
    scope: str = ""  # The id of their study or tournament.


def issue(db: Database, identity: Identity) -> str:
    token = secrets.token_hex(24)
    db[TOKENS].insert_one({"_id": _digest(token), **vars(identity), "issued": db.now()})
    return token


def identify(db: Database, token: str) -> Identity | None:
    found = db[TOKENS].find_one({"_id": _digest(token)})
    return Identity(Role(found["role"]), found["subject"], found["scope"]) if found else None


def revoke(db: Database, role: Role, subject: str) -> int:
    """Make every token of one subject useless, in browsers that signed in with it too."""
    return db[TOKENS].delete_many({"role": role, "subject": subject}).deleted_count


def issued(db: Database, role: Role) -> list[tuple[Identity, datetime]]:
    found = db[TOKENS].find({"role": role}, sort=[("issued", 1)])
    return [(Identity(role, each["subject"], each["scope"]), each["issued"]) for each in found]


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
