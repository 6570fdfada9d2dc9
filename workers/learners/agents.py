"""The effects of an agent that learns, such as `Imitator(Human)` or a level of ALBA, on the cluster."""

from hch.imitation.learning import Advice, Advise, Follow, Learner, Teach
from hch.turns import Turn
from hch.values import fingerprint
from store.learners import checks, models
from workers.learners import loading, oversight
from workers.studies.seam import Scene

_KINDS = {"RuleLearner": "Imitator", "RewardLearner": "hybrid learner"}


def advise(scene: Scene, effect: Advise) -> Advice:
    """In the shadow every guess is audited, and no action of the expert's is put up for second thoughts."""
    db, settings, turn = scene.db, scene.study.settings.learner, effect.turn
    model_id, kind = _model_id(scene, effect.learner), type(effect.learner).__name__
    name = {
        "study": scene.study.id,
        "kind": _KINDS.get(kind, kind),
        "place": turn.place,
        "form": turn.form.kind,
    }
    model = models.consult(db, model_id) or models.create(db, model_id, effect.learner, routed=False, **name)
    silent = settings.shadow and len(effect.transcript) % 2 == 0
    guess = None if silent else loading.guess(db, model, effect.transcript, turn, scene.keep_alive)
    audit_rate = 1 if settings.shadow else settings.audit_rate
    return Advice(guess, model["asked"], loading.label(model), settings.threshold, audit_rate)


def follow(scene: Scene, effect: Follow) -> None:
    if guess := effect.advice.guess:
        why = {"by": effect.advice.version, "explanation": guess.explanation}
        scene.note(
            effect.transcript, effect.turn, guess.action, source="learner", entries=guess.lessons, **why
        )


def teach(scene: Scene, effect: Teach) -> None:
    """The lesson gets an entry with no author, which falls with whatever the expert's work rested on."""
    lesson, model_id = effect.lesson, _model_id(scene, effect.learner)
    advised = (each for each in reversed(scene.effects) if isinstance(each, Advise))
    turn = next((each.turn for each in advised if each.learner == effect.learner), Turn())
    entry = scene.derive(lesson.transcript, turn, lesson.action)
    models.add_lessons(scene.db, model_id, [(entry, lesson)])
    if effect.audited:
        by = models.get(scene.db, model_id)["kind"]
        oversight.record(scene, entry, lesson.transcript, turn, effect.audited, by=by, sure=True)
        meaning = oversight.meaning(turn.form, lesson.action)
        checks.score(scene.db, scene.study.id, turn.key(lesson.transcript), entry, lesson.action, meaning)


def _model_id(scene: Scene, learner: Learner) -> str:
    return fingerprint(f"{scene.study.id} {learner.digest}")
