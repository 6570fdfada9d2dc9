"""Lets only a few of one study's claims and answers run at once, in each process of the dashboard.

More would share the same processor, and end no sooner. So a crowd queues in its own lane, which narrows to
one while another study's people are at work, and they go past.
"""

import mmap
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from hch.cache import Cache

WIDTH = 3
NARROW_SECONDS = 5

_lanes = Cache[tuple[threading.Semaphore, threading.Lock]]()
_STUDY, _NARROW_UNTIL = 0, 1
_latest = memoryview(mmap.mmap(-1, 16)).cast("d")  # Made before the processes fork, and so shared by them.


@contextmanager
def lane(study_id: str) -> Iterator[None]:
    """Enter it only once the request's body is read, so that a slow network holds up nobody else."""
    wide, narrow = _lanes.of(study_id, lambda: (threading.Semaphore(WIDTH), threading.Lock()))
    with wide, narrow if _has_company(study_id) else nullcontext():
        yield


def _has_company(study_id: str) -> bool:
    now, mark = time.monotonic(), zlib.crc32(study_id.encode())
    if _latest[_STUDY] not in (0, mark):
        _latest[_NARROW_UNTIL] = now + NARROW_SECONDS
    _latest[_STUDY] = mark
    return now < _latest[_NARROW_UNTIL]
