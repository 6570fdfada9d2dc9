"""Keeping a lease through work that cannot stop to renew it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from store.database import StoreFailure
from store.jobs import Lease


@contextmanager
def kept_alive(lease: Lease) -> Iterator[None]:
    """Renew the lease from a thread, which dies or freezes with its process."""
    ended = threading.Event()

    def renew() -> None:
        while not ended.wait(lease.jobs.lease_seconds / 3):
            with suppress(StoreFailure):
                lease.renew()

    thread = threading.Thread(target=renew, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
