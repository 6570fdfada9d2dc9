"""Holds Mongo's writes for a moment, so that what is read meanwhile is the ledger at one instant.

Mongo keeps such a lock even when whoever took it has died. So a small process of its own holds it, and
lets go when its input closes, which happens however its parent ends.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager

from store.database import Database, StoreFailure
from store.errors import Unavailable

_HELD = "held"


@contextmanager
def still(mongo_url: str) -> Iterator[None]:
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        env={**os.environ, "PARLEY_MONGO_URL": mongo_url},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as holder:
        assert holder.stdout
        if (answer := holder.stdout.readline().strip()) != _HELD:
            raise Unavailable(
                f"Mongo would not hold its writes: {answer}. The user in PARLEY_MONGO_URL needs the role "
                "hostManager. On a hosted Mongo, use the provider's snapshots."
            )
        yield


def _hold(db: Database) -> None:
    db.client.admin.command("fsync", lock=True)
    try:
        print(_HELD, flush=True)
        sys.stdin.read()
    finally:
        db.client.admin.command("fsyncUnlock")


if __name__ == "__main__":
    with closing(Database(os.environ["PARLEY_MONGO_URL"])) as _db:
        try:
            _hold(_db)
        except StoreFailure as _failure:
            print(str(_failure).partition(", full error")[0])
