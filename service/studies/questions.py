"""Asking questions and steering them."""

from collections.abc import Sequence

from hch.commands import parse_message
from hch.errors import Mistake
from hch.expressions import parse_agent
from hch.grammar import MAX_LENGTH
from hch.messages import MAX_WRITTEN
from service.context import Context
from service.studies.openings import as_text
from service.studies.texts import check_text
from store.errors import Conflict, Refused
from store.studies import asks, questions, studies
from store.studies.records import NewQuestion, Question
from store.studies.settings import MAX_TURN_CAP, StudySettings
from store.studies.tables import ASKS, QUESTIONS, TURNS

MAX_AT_ONCE = 100_000
MAX_KNOWN = 100_000
MAX_LABEL = 200


class BadQuestion(Refused):
    """One of several questions cannot be asked. `index` counts from 0."""

    def __init__(self, index: int, cause: str) -> None:
        super().__init__(f"Question {index + 1}: {cause}")
        self.index = index
        self.cause = cause


def ask(context: Context, text: str, study_id: str = studies.DEFAULT) -> str:
    try:
        return add(context, study_id, [NewQuestion(text)])[0]
    except BadQuestion as error:
        raise Refused(error.cause) from None


def add(context: Context, study_id: str, new: Sequence[NewQuestion]) -> list[str]:
    """Ask all of some questions or, whatever goes wrong, none."""
    db = context.db
    study = studies.get(db, study_id)
    check(study.settings, new)
    rows = questions.draft(db, study, new)
    if len(rows) > 1:
        batch = questions.stage(db, rows)
        studies.accept_batch(db, study_id, batch)
        for _ in questions.unstage(db, batch):
            pass  # The study's job would do it too, but the caller expects to find them at once.
    else:
        QUESTIONS.add(db, rows)
    return [row["_id"] for row in rows]


def check(settings: StudySettings, new: Sequence[NewQuestion]) -> None:
    if len(new) > MAX_AT_ONCE:
        raise Refused(f"There are {len(new):,} questions, and the limit is {MAX_AT_ONCE:,} at a time.")
    on_messages = parse_agent(settings.agent).on_messages
    for index, each in enumerate(new):
        try:
            check_text("The question", each.text, MAX_LENGTH)
            check_text("The known answer", each.known or "", MAX_KNOWN)
            check_text("The label", each.label or "", MAX_LABEL)
            check_text("With its context, the question", as_text(each.text, each.context), MAX_WRITTEN)
            if not each.text.strip():
                raise Refused("The question is empty.")
            if on_messages:
                parse_message(each.text)
        except (Refused, Mistake) as error:
            raise BadQuestion(index, str(error)) from None


def get(context: Context, question_id: str) -> Question:
    return questions.get(context.db, question_id)


def cancel(context: Context, question_id: str) -> None:
    if not questions.cancel(context.db, question_id) and get(context, question_id).status != "cancelled":
        raise Conflict("This question has been answered, so it cannot be cancelled.")


def cancel_ask(context: Context, ask_id: str) -> None:
    """Cancel a sub-question and all below it. Its parent is told so, and its siblings go on."""
    found = asks.get(context.db, ask_id)
    if found.parent is None:
        cancel(context, found.question)
    elif not found.cancellable:
        raise Conflict("The agent above cannot go on without this. Cancel a sub-question higher up.")
    elif not asks.drop(context.db, ask_id) and asks.get(context.db, ask_id).state != "cancelled":
        raise Conflict("This sub-question has been answered, so it cannot be cancelled.")


def raise_cap(context: Context, question_id: str, turn_cap: int) -> None:
    if turn_cap > MAX_TURN_CAP:
        raise Refused(f"A turn cap is {MAX_TURN_CAP:,} at most.")
    if turn_cap <= (cap := get(context, question_id).turn_cap):
        raise Refused(f"The cap is {cap:,} turns already. Give a higher one.")
    questions.raise_cap(context.db, question_id, turn_cap)


def retry(context: Context, question_id: str) -> None:
    """Give a fresh set of attempts to whatever failed."""
    db = context.db
    get(context, question_id)
    questions.recover(db, question_id)
    for jobs in (ASKS, TURNS):
        jobs.retry(db, {"question": question_id})
    QUESTIONS.retry(db, {"_id": question_id})
    QUESTIONS.wake(db, question_id)
