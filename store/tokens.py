"""Tokens say who somebody is. Only their hashes are stored.

A browser is given no token. For each sign-in it gets a key, which is filed beside the tokens and ends with
them, or sooner by signing out.

Most requests are participants'. So once a second a process reads together the rows of all who have lately
asked. Whatever ends a participant's token or key waits that second out, so none works once it has returned.
"""

import functools
import hashlib
import hmac
import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from pymongo import IndexModel

from store.database import Database, Document, Table

TOKENS = Table("tokens", IndexModel(["role", "subject"]), IndexModel("expires", expireAfterSeconds=0))
SIGNED_IN_DAYS = 90
MAX_BROWSERS = 100  # For one person. A further sign-in ends their oldest.
REMEMBERED_SECONDS = 1.0
LATELY_SECONDS = 10

_BYTES = 24
_KEY = "key:"  # Starts the id of a browser's key, so that no key passes for a token.
_IS_KEY = {"_id": {"$regex": f"^{_KEY}"}}
_IS_TOKEN = {"$nor": [_IS_KEY]}
_last_asked: dict[str, float] = {}


class Role(StrEnum):
    ADMIN = "admin"
    PARTICIPANT = "participant"
    ENTRANT = "entrant"


@dataclass(frozen=True)
class Identity:
    role: Role
    subject: str  # The participant's or entrant's id, or the name of an admin token.
    scope: str = ""  # The id of their study or tournament.


CONFIGURED_ADMIN = Identity(Role.ADMIN, "PARLEY_ADMIN_TOKEN")


def issue(db: Database, identity: Identity) -> str:
    token = secrets.token_hex(_BYTES)
    db[TOKENS].insert_one({"_id": _digest(token), **vars(identity), "issued": db.now()})
    return token


def expire(db: Database, token: str, seconds: float) -> None:
    """End a token after a while. Browsers that have signed in with it by then stay so."""
    db[TOKENS].update_one({"_id": _digest(token)}, {"$set": {"expires": db.after(seconds)}})


def identify(db: Database, token: str, configured: str = "") -> Identity | None:
    """`configured` is the admin token from the settings, which is not stored."""
    if configured and hmac.compare_digest(_digest(token), _digest(configured)):
        return CONFIGURED_ADMIN
    return next(map(_identity, _find(db, _digest(token)).values()), None)


def sign_in(db: Database, token: str, configured: str = "") -> str | None:
    """A key for a browser, if the token is good."""
    if not (identity := identify(db, token, configured)):
        return None
    key = secrets.token_hex(_BYTES)
    row = {"_id": _key_id(key), **vars(identity), "issued": db.now()}
    if identity == CONFIGURED_ADMIN:
        row["proof"] = _digest(key + token)  # It holds only while that token is the configured one.
    elif identity.role is Role.ENTRANT:
        row["masked"] = _mask(token, key)
    db[TOKENS].insert_one(row | {"expires": db.after(SIGNED_IN_DAYS * 86400)})
    theirs = {"role": identity.role, "subject": identity.subject} | _IS_KEY
    ended = [each["_id"] for each in db[TOKENS].find(theirs, sort=[("issued", -1)], skip=MAX_BROWSERS)]
    revoked_meanwhile = "proof" not in row and not db[TOKENS].find_one({"_id": _digest(token)})
    if ended := ended + [row["_id"]] * revoked_meanwhile:
        db[TOKENS].delete_many({"_id": {"$in": ended}})
    return None if revoked_meanwhile else key


def signed_in(db: Database, keys: Sequence[str], configured: str = "") -> dict[str, Identity]:
    """Whom each key stands for, of those that still work. They are read together."""
    found = _find(db, *map(_key_id, keys)) if keys else {}
    rows = {key: found[_key_id(key)] for key in keys if _key_id(key) in found}
    return {
        key: _identity(row)
        for key, row in rows.items()
        if "proof" not in row or row["proof"] == _digest(key + configured)
    }


def entrants_token(db: Database, key: str) -> str | None:
    """The one that an entrant signed in with. Neither the key nor the database gives it alone."""
    row = db[TOKENS].find_one({"_id": _key_id(key)}) or {}
    return _mask(row["masked"], key) if "masked" in row else None


def sign_out(db: Database, keys: Sequence[str]) -> None:
    _end(db, {"_id": {"$in": [_key_id(key) for key in keys]}})


def revoke(db: Database, role: Role, subject: str) -> int:
    """Make every token of one subject useless, in browsers that signed in with it too."""
    return _end(db, {"role": role, "subject": subject})


def revoke_within(db: Database, scope: str) -> None:
    """Revoke the tokens of everybody in one study or tournament."""
    _end(db, {"role": {"$in": [Role.PARTICIPANT, Role.ENTRANT]}, "scope": scope})


def issued(db: Database, role: Role) -> list[tuple[Identity, datetime]]:
    """The tokens, and the sign-ins of names that have none."""
    found = list(db[TOKENS].find({"role": role}, sort=[("issued", 1)]))
    named = {each["subject"] for each in found if not each["_id"].startswith(_KEY)}
    shown = [each for each in found if not (each["_id"].startswith(_KEY) and each["subject"] in named)]
    return [(_identity(each), each["issued"]) for each in shown]


def _end(db: Database, which: Document) -> int:
    """Tokens go before keys, so that a sign-in under way either sees that or loses its key."""
    remembered = db[TOKENS].find_one({"$and": [which, {"role": Role.PARTICIPANT}]})
    tokens, keys = (db[TOKENS].delete_many(each).deleted_count for each in (which | _IS_TOKEN, which))
    if remembered:
        time.sleep(REMEMBERED_SECONDS)
    return tokens or keys


def _find(db: Database, *ids: str) -> dict[str, Document]:
    remembered = _memory(db, time.monotonic() // REMEMBERED_SECONDS)
    rows = [remembered[each] for each in ids] if remembered.keys() >= set(ids) else _read(db, ids)
    for row in rows:
        if row["role"] == Role.PARTICIPANT:
            remembered[row["_id"]], _last_asked[row["_id"]] = row, time.monotonic()
    return {row["_id"]: row for row in rows if "expires" not in row or row["expires"] > db.now()}


@functools.lru_cache(maxsize=1)
def _memory(db: Database, second: float) -> dict[str, Document]:
    for each, when in _last_asked.copy().items():
        if when < time.monotonic() - LATELY_SECONDS:
            _last_asked.pop(each, None)
    return {row["_id"]: row for row in _read(db, list(_last_asked))}


def _read(db: Database, ids: Sequence[str]) -> list[Document]:
    return list(db[TOKENS].find({"_id": {"$in": ids}}, batch_size=len(ids) + 1)) if ids else []


def _identity(row: Document) -> Identity:
    return Identity(Role(row["role"]), row["subject"], row["scope"])


def _mask(token: str, key: str) -> str:
    """A one-time pad, and so its own inverse."""
    return (int(token, 16) ^ int(key, 16)).to_bytes(_BYTES).hex()


def _key_id(key: str) -> str:
    return _KEY + _digest(key)


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
