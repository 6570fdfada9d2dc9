"""A study's memo: its settled turns."""

from collections.abc import Iterator
from datetime import datetime

from service.context import Context
from store.studies import entries, studies
from store.studies.records import Entry


def get(context: Context, entry_id: str) -> Entry:
    return entries.as_entry(context.db, entries.turn_of(context.db, entry_id))


def taught(context: Context, study_id: str, since: datetime | None = None) -> Iterator[Entry]:
    """Every action of people's that stands, oldest first, whether or not the memo is on."""
    return entries.by_people(context.db, study_id, since)


def empty(context: Context, study_id: str) -> None:
    """Later asks find nothing that was memorised so far. Answers that rest on it stay as they are."""
    studies.empty_memo(context.db, study_id)
