"""Which guesses are obeyed, and the record of those that are not."""

from random import Random

from hch.errors import Mistake
from hch.history import Transcript
from hch.imitation.learning import Guess
from hch.turns import Form, Turn
from hch.values import fingerprint
from store.learners import checks
from store.learners.settings import LearnerSettings
from workers.studies.run import Run


def obeys(settings: LearnerSettings, guess: Guess, turn_id: str) -> bool:
    """The turn decides whether it is audited, so all the asks that share it, and a second run, agree."""
    audited = settings.shadow or Random(turn_id).random() < settings.audit_rate
    return guess.confidence >= settings.threshold and not audited


def record(
    run: Run, check_id: str, transcript: Transcript, turn: Turn, guess: Guess, *, by: str, sure: bool
) -> None:
    """Keep a guess, to be scored when its turn is settled."""
    where = {"_id": check_id, "study": run.study.id, "key": turn.key(transcript), "screen": transcript[-1]}
    what = {"guess": guess.action, "meaning": meaning(turn.form, guess.action), "by": by}
    why = {"confidence": guess.confidence, "sure": sure, "explanation": guess.explanation}
    checks.add(run.db, where | what | why)


def meaning(form: Form, action: str) -> str:
    """The same for two actions that mean the same, and empty for a mistake."""
    try:
        return fingerprint(form.meaning(form.check(action)))
    except Mistake:
        return ""
