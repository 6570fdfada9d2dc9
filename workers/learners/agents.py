"""The effects of an agent that learns, such as `Imitator(Human)` or a level of ALBA, on the cluster."""

from hch.imitation.learning import Advice, Advise, Follow, Learner, Teach
from hch.turns import Turn
from hch.values import fingerprint
from store.learners import checks, models
from workers.learners import loading, oversight
from workers.studies.run import Run

_KINDS = {"RuleLearner": "Imitator", "RewardLearner": "hybrid learner"}


def advise(run: Run, effect: Advise) -> Advice:
    """In the shadow every guess is audited, and no action of the expert's is put up for second thoughts."""
    db, settings, turn = run.db, run.study.settings.learner, effect.turn
    model_id, kind = _model_id(run, effect.learner), type(effect.learner).__name__
    name = {
        "study": run.study.id,
        "kind": _KINDS.get(kind, kind),
        "place": turn.place,
        "form": turn.form.kind,
    }
    model = models.consult(db, model_id) or models.create(db, model_id, effect.learner, routed=False, **name)
    silent = settings.shadow and len(effect.transcript) % 2 == 0
    guess = None if silent else loading.guess(db, model, effect.transcript, turn, run.keep_alive)
    audit_rate = 1 if settings.shadow else settings.audit_rate
    return Advice(guess, model["asked"], loading.label(model), settings.threshold, audit_rate)


def follow(run: Run, effect: Follow) -> None:
    if guess := effect.advice.guess:
        why = {"by": effect.advice.version, "explanation": guess.explanation}
        run.note(effect.transcript, effect.turn, guess.action, "learner", guess.lessons, **why)


def teach(run: Run, effect: Teach) -> None:
    """The lesson gets an entry with no author, which falls with whatever the expert's work rested on."""
    lesson, model_id = effect.lesson, _model_id(run, effect.learner)
    advised = (each for each in reversed(run.effects) if isinstance(each, Advise))
    turn = next((each.turn for each in advised if each.learner == effect.learner), Turn())
    entry = run.derive(lesson.transcript, turn, lesson.action, run.ask.start)
    models.add_lessons(run.db, run.study.id, model_id, [(entry, lesson)])
    if effect.audited:
        by = models.get(run.db, model_id)["kind"]
        oversight.record(run, entry, lesson.transcript, turn, effect.audited, by=by, sure=True)
        meaning = oversight.meaning(turn.form, lesson.action)
        checks.score(run.db, run.study.id, turn.key(lesson.transcript), entry, lesson.action, meaning)


def _model_id(run: Run, learner: Learner) -> str:
    return fingerprint(f"{run.study.id} {learner.digest}")
