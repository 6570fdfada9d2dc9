"""Makes the writes that follow from a recorded slice. Each is safe to repeat."""

import logging

from store.database import Database, Document
from store.studies import asks, entries, questions, retractions, steps, turns
from store.studies.asks import Outbox, StoredAsk
from store.studies.tables import QUESTIONS, RETRACTIONS, TURNS

log = logging.getLogger(__name__)


def publish(db: Database, ask: StoredAsk, answered: Document | None = None) -> None:
    """`answered` is a turn whose job this slice has done. A retraction of its entry would have woken that."""
    outbox = Outbox(**ask.outbox or {})
    doubtful = steps.add(db, outbox.steps)
    if answered and TURNS.call_off(db, answered):
        doubtful.discard(answered["entry"])
    for each in outbox.entries:
        entries.derive(db, **each)
    _report_retracted(db, ask, outbox, sorted(doubtful))
    asks.add(db, outbox.asks)
    for turn_id in outbox.left:
        TURNS.wake(db, turn_id)
    turns.need(db, outbox.turns)
    if any("parked" in row for row in outbox.asks):
        asks.call_for_release(db, ask.study)
    if ask.capped or any("capped" in row for row in outbox.asks):
        QUESTIONS.wake(db, ask.question)
    if outbox.answer is not None and questions.answer(db, ask.question, ask.revision, outbox.answer):
        log.info("revision %d is answered", ask.revision)


def _report_retracted(db: Database, ask: StoredAsk, outbox: Outbox, used: list[str]) -> None:
    """A retraction marks and then looks for uses; a run uses and then looks for marks. One sees the other."""
    found = set()
    for turn_id, retraction_id in entries.falls(db, used):
        TURNS.wake(db, turn_id)  # It may have opened again for this ask, which waits no more.
        found.add(retraction_id)
    if outbox.entries and not questions.progress(db, ask.question).is_at(ask.revision):
        found = retractions.of_study(db, ask.study)
    for retraction_id in sorted(found):
        RETRACTIONS.wake(db, retraction_id)
