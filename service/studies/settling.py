"""How a turn's answers become its action."""

from collections import Counter
from collections.abc import Sequence

from store.database import Database
from store.studies import claims
from store.studies.settings import StudySettings
from store.studies.turns import Answer, StoredTurn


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
