"""Connects to Mongo, and declares collections.

A write is acknowledged only once it is in the journal, which in a replica set means on most of its members.
It cannot be read before then either, so no work depends on a write that a change of primary could undo.
"""

import atexit
import functools
import importlib
import pkgutil
import re
import secrets
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from pymongo import IndexModel, MongoClient
from pymongo.collection import Collection
from pymongo.errors import ConfigurationError, ConnectionFailure, OperationFailure, PyMongoError
from pymongo.synchronous import monitor

from store.errors import Refused, Unavailable

Document = dict[str, Any]
Notify = Callable[[str, str, str], None]  # The kind of job, its queue, its id.
StoreFailure = PyMongoError  # For the layers above, which do not import pymongo.
StoreAway = ConnectionFailure

DEFAULT_NAME = "parley"
SELECTION_SECONDS = 5
SOCKET_SECONDS = 60
CLOCK_SYNC_SECONDS = 30
_NOT_AUTHORISED = 13
_NOT_AUTHENTICATED = (18, 8000)  # The second is Atlas's.

# At exit, pymongo would wait up to half a second for its daemon threads to wake and end.
atexit.unregister(getattr(monitor, "_shutdown_resources", print))


class Table:
    """A collection and its indexes. `db[table]` makes the indexes when a process first uses it."""

    def __init__(self, name: str, *indexes: IndexModel) -> None:
        self.name = name
        self.indexes = list(indexes)
        _declared.setdefault(name, self)


_declared: dict[str, Table] = {}


def all_tables() -> list[Table]:
    """List every collection that a module of the store declares, in the order of their names."""
    _import_the_store()
    return [_declared[name] for name in sorted(_declared)]


@functools.cache
def _import_the_store() -> None:
    for module in pkgutil.walk_packages([str(Path(__file__).parent)], "store."):
        importlib.import_module(module.name)


class Database:
    """A process's connection to Mongo. It calls `notify` for every job that becomes due."""

    def __init__(self, url: str, notify: Notify = lambda kind, queue, job_id: None) -> None:
        try:
            self.client: MongoClient[Document] = MongoClient(
                url,
                journal=True,
                w="majority",
                readConcernLevel="majority",
                readPreference="primary",
                tz_aware=True,
                connect=False,
                serverSelectionTimeoutMS=SELECTION_SECONDS * 1000,
                connectTimeoutMS=SELECTION_SECONDS * 1000,
                socketTimeoutMS=SOCKET_SECONDS * 1000,
            )
            self.mongo = self.client.get_default_database(DEFAULT_NAME)
        except (ConfigurationError, PyMongoError, ValueError) as error:
            raise Refused(
                f"PARLEY_MONGO_URL is not valid: {error}. Write it as mongodb://USER:PASSWORD@HOST:PORT/parley."
            ) from error
        self.notify = notify
        self._collections: dict[Table, Collection[Document]] = {}
        self._clock: tuple[datetime, float] | None = None

    def __getitem__(self, table: Table) -> Collection[Document]:
        if table not in self._collections:
            collection = self.mongo[table.name]
            if table.indexes:
                collection.create_indexes(table.indexes)
            self._collections[table] = collection
        return self._collections[table]

    def now(self) -> datetime:
        """Return the Mongo server's time, so that no lease depends on the clock of the machine that holds
        it."""
        if self._clock is None or time.monotonic() - self._clock[1] > CLOCK_SYNC_SECONDS:
            self._clock = (self.mongo.command("hello")["localTime"].replace(tzinfo=UTC), time.monotonic())
        server_time, read_at = self._clock
        return server_time + timedelta(seconds=time.monotonic() - read_at)

    def after(self, seconds: float) -> datetime:
        return self.now() + timedelta(seconds=seconds)

    def close(self) -> None:
        self.client.close()


def new_id() -> str:
    """Make a random id that cannot be guessed, and is safe in a URL and as a command's argument."""
    return secrets.token_hex(8)


def cause_of(failure: StoreFailure) -> str:
    """Return the message of a Mongo error, without the driver's details."""
    return re.split(r" \(configured timeouts|, Timeout:|, full error:| to execute command", str(failure))[0]


def explain(failure: StoreFailure) -> Unavailable:
    """Turn a Mongo error into one that tells an operator what to check."""
    code = failure.code if isinstance(failure, OperationFailure) else None
    if code in _NOT_AUTHENTICATED and "auth" in str(failure).lower():
        return Unavailable(
            "Mongo refused the password. Check the user and password in PARLEY_MONGO_URL. If the user was "
            "made in another database, name that one too, as in …/parley?authSource=admin."
        )
    if code == _NOT_AUTHORISED:
        return Unavailable(
            f"Mongo refused: {cause_of(failure)}. PARLEY_MONGO_URL must name a user with the role readWrite "
            "on its database."
        )
    return Unavailable(
        f"Mongo failed or cannot be reached: {cause_of(failure)}. Check that it runs and has disk space, and "
        "that PARLEY_MONGO_URL names it; unset that variable to let Parley run its own."
    )
