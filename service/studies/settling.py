"""How a turn's answers become its action."""

from collections import Counter
from collections.abc import Sequence

from store.database import Database
from store.studies import claims, turns
from store.studies.settings import StudySettings
from store.studies.tables import ASKS, TURNS
from store.studies.turns import Answer, StoredTurn


def add_answer(db: Database, settings: StudySettings, turn: StoredTurn, given: Answer) -> bool:
    """False if the turn has changed. Most often this settles it for one ask, and its job is not needed."""
    won = [] if turn.gold else winners([*turn.answers, given], settings)
    if (stored := turns.answer(db, turn, given, won)) is None:
        return False
    credit(db, turn := turns.as_turn(stored))
    if won and turn.ask and turn.waiters == 1 and settings.routing == "people":
        ASKS.wake(db, turn.ask, queue=TURNS.queue)
        TURNS.call_off(db, stored)
    else:
        db.notify(TURNS.name, TURNS.queue, turn.id)
    return True


def winners(answers: Sequence[Answer], settings: StudySettings) -> list[Answer]:
    """The answers that have the commonest meaning, once there are enough. In a tie, the earliest wins."""
    if len(answers) < settings.answers_per_turn:
        return []
    [(meaning, _)] = Counter(each.meaning for each in answers).most_common(1)
    return [each for each in answers if each.meaning == meaning]


def credit(db: Database, turn: StoredTurn) -> None:
    """Bring the claims of a turn's answers up to date."""
    is_vote = turn.authors and len(turn.answers) > 1
    agreement = [{"agreed": each.participant in turn.authors} for each in turn.answers] if is_vote else []
    claims.credit(db, turn.answers, agreement)
