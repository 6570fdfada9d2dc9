"""Runs a turn's job. After most answers `running.follow_answer` makes this unnecessary.

The job tells the waiting asks and the learners when a turn is settled. It keeps any other turn open exactly
while an ask waits for it, and counts its answers again in case the study now wants fewer.
"""

from dataclasses import replace

from service.context import Context
from service.studies import settling, votes
from store.database import Database
from store.jobs import Lease
from store.studies import asks, casting, claims, entries, exclusions, studies, turns
from store.studies.turns import StoredTurn
from workers.studies import hooks


def tend_turn(context: Context, lease: Lease) -> None:
    """Handle a turn's job."""
    db, turn = context.db, turns.as_turn(lease.document)
    settling.credit(db, turn)
    if turn.state == "settled":
        lesson = announce(context, turn)
        asks.wake_waiters(db, turn.study, turn.id, lease.queue)
        turns.mark_announced(lease, lesson)
    elif turn.state != "gold":
        _open_or_close(db, lease, turn)  # First, since a lower k sees only the turns that are open.
        turns.recount(db, turn, votes.count(db, studies.get(db, turn.study).at(turn.place).settings, turn))


def announce(context: Context, turn: StoredTurn) -> str | None:
    """Tell the learners of a settled turn's entry and give its id, unless it is a tie or an agent's."""
    if not turn.entry or turn.basis or turn.contested:
        return None
    for listener in hooks.entry_listeners if turn.announced != turn.entry else ():
        listener(context, entries.as_entry(context.db, turn))
    return turn.entry


def _open_or_close(db: Database, lease: Lease, turn: StoredTurn) -> None:
    """Close a turn if no ask waits for it, and otherwise keep it open.

    If the ask that it was opened for no longer waits, the turn passes to another that does.
    """
    waiter = asks.waiter(db, turn.id, preferred=turn.ask)
    if waiter is None:
        turns.move(lease, "abandon")
    elif turn.state != "open" or waiter.id != turn.ask:
        whose = {"ask": waiter.id, "question": waiter.question, "agent": waiter.agent}
        takers = {each.participant for each in turn.holds} | {each.participant for each in turn.answers}
        takers |= {each["participant"] for each in turn.skips}  # The turn must not be held for them.
        study, moved = (
            studies.get(db, turn.study),
            replace(turn, question=waiter.question, agent=waiter.agent),
        )
        if turn.role:
            known = casting.preferred(db, moved, study.at(turn.place).settings.answers_per_turn)
        else:
            known = claims.answerers(db, waiter.question, waiter.agent)
        preferred = [each for each in known if each not in takers]
        excluded = exclusions.excluded_from(db, study, moved)
        opened = turn.opened if turn.state == "open" else db.now()
        turns.move(lease, "need", **whose, keepers=preferred, barred=excluded, opened=opened)
