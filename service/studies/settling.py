"""How a turn's answers become its action."""

from dataclasses import replace

from service.crowd import votes
from store.database import Database
from store.studies import asks, claims, turns
from store.studies.settings import StudySettings
from store.studies.tables import ASKS, TURNS
from store.studies.turns import Answer, Count, StoredTurn


def add_answer(db: Database, settings: StudySettings, turn: StoredTurn, given: Answer) -> bool:
    """False if the turn has changed. Most often this settles it for one ask, and its job is not needed."""
    if turn.gold:
        given, count = votes.marked(db, settings, turn, given), Count()
    else:
        count = votes.count(db, settings, replace(turn, answers=[*turn.answers, given]))
    if (stored := turns.answer(db, turn, given, count)) is None:
        return False
    credit(db, turn := turns.as_turn(stored))
    if count.winners and turn.ask and turn.waiters == 1 and settings.routing == "people":
        ASKS.wake(db, turn.ask, queue=asks.queue_after_answer(db, turn.study))
        TURNS.call_off(db, stored)
    else:
        db.notify(TURNS.name, TURNS.queue, turn.id)
    return True


def credit(db: Database, turn: StoredTurn) -> None:
    """Bring the claims of a turn's answers up to date. Nobody in a tie has agreed or been outvoted."""
    is_vote = (turn.authors or turn.decided) and len(turn.answers) > 1 and not turn.contested
    agreement = [{"agreed": each.participant in turn.authors} for each in turn.answers] if is_vote else []
    claims.credit(db, turn.answers, agreement)
