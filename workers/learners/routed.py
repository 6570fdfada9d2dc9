"""The study's own learner, which stands between the memo and the crowd and learns from what people do."""

from collections.abc import Iterable
from itertools import islice

from hch.history import History, Transcript
from hch.imitation.learning import Guess, Lesson
from hch.turns import Turn
from hch.values import fingerprint
from service.context import Context
from service.studies import memo
from store.database import Document
from store.learners import checks, models
from store.learners.settings import LANGUAGE_MODEL
from store.studies.records import Entry
from workers.learners import language_model, loading, oversight
from workers.learners.kinds import Chosen
from workers.studies import hooks
from workers.studies.run import Run

LESSONS_AT_ONCE = 200


def advise(run: Run, transcript: Transcript, turn: Turn) -> hooks.Guess | None:
    settings = run.study.settings
    turn_id = run.turn_id(turn.key(transcript), shared=settings.memo)
    guess, by = _guess(run, transcript, turn)
    if guess is None:
        return None
    if oversight.obeys(settings.learner, guess, turn_id):
        return hooks.Guess(guess.action, by, guess.explanation, guess.lessons)
    sure = guess.confidence >= settings.learner.threshold
    oversight.record(run, turn_id, transcript, turn, guess, by=by, sure=sure)
    return None


def hear(context: Context, entry: Entry) -> None:
    """People have settled a turn: that scores the guess at it, and is a lesson."""
    db = context.db
    listening = models.routed(db, entry.study, entry.place, entry.form.kind)
    if listening:
        meaning = oversight.meaning(entry.form, entry.action)
        checks.score(db, entry.study, entry.key, entry.id, entry.action, meaning)
    for model in listening:
        if model["kind"] != LANGUAGE_MODEL:
            models.add_lessons(db, entry.study, model["_id"], _lessons([entry]))


def _guess(run: Run, transcript: Transcript, turn: Turn) -> tuple[Guess | None, str]:
    model = _model(run, turn)
    if model["kind"] == LANGUAGE_MODEL:
        guess = None if run.resumed else language_model.guess(run, transcript, turn)
        return guess, run.study.settings.learner.llm_model
    if "filled" not in model:
        model = _filled(run, model)
    return loading.guess(run.db, model, transcript, turn, run.keep_alive), loading.label(model)


def _model(run: Run, turn: Turn) -> Document:
    """Each place and kind of turn has a model, as it has a part of the memo."""
    kind = run.study.settings.learner.kind
    name = {"study": run.study.id, "kind": kind, "place": turn.place, "form": turn.form.kind}
    model_id = fingerprint(repr(name))
    found = models.consult(run.db, model_id)
    return found or models.create(run.db, model_id, Chosen(kind), routed=True, **name)


def _filled(run: Run, model: Document) -> Document:
    """A learner that is switched on late begins with all that people have done."""
    db, model_id = run.db, model["_id"]
    everything = memo.taught(run.context, run.study.id)
    while some := list(islice(everything, LESSONS_AT_ONCE)):
        ours = (
            each for each in some if (list(each.place), each.form.kind) == (model["place"], model["form"])
        )
        models.add_lessons(db, run.study.id, model_id, _lessons(ours))
        models.publish(db, model_id)
        run.keep_alive()
    models.mark_filled(db, model_id)
    return models.get(db, model_id)


def _lessons(entries: Iterable[Entry]) -> list[tuple[str, Lesson]]:
    return [(each.id, Lesson(History[str]().add(*each.transcript), each.action)) for each in entries]
