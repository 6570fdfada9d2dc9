"""What each effect of `hch` means on the cluster. Above all, who gives an action when a person's is needed:
an earlier revision, the memo, a learner that is sure, or else the crowd."""

from broker_config.queues import Queue
from hch.agent import MAX_MISTAKES
from hch.effects import Ask, Consult, CountTurn, Escalate, Report
from hch.errors import Mistake
from hch.memo import Memorise, Recall
from hch.values import fingerprint
from store.studies import asks, entries, steps, values
from workers.studies import seam
from workers.studies.scene import Scene, Suspend


@seam.performs(Consult)
@seam.performs(Escalate)
def _consult(scene: Scene, effect: Consult) -> str:
    waiting = scene.ask["turn"] if scene.resumed else None
    name_turn = scene.shared_turn_id if scene.study.settings.memo else scene.own_turn_id
    turn_id = waiting or name_turn(effect.transcript, effect.turn)
    action = None if waiting else _as_before(scene, effect)
    if action is None:
        action = _as_settled(scene, effect, turn_id)
    offered_again = scene.lease.queue == Queue.LEARNERS  # Training wakes a waiting ask there.
    if action is None and (offered_again or not waiting) and not isinstance(effect, Escalate):
        action = _as_advised(scene, effect)
        if action is not None and waiting:
            scene.outbox.left = waiting
    if action is None:
        scene.outbox.turn = scene.turn_row(turn_id, effect.transcript, effect.turn)
        raise Suspend
    return action


def _as_before(scene: Scene, effect: Consult) -> str | None:
    """A new revision repeats each step of the old one that nothing retracted has touched."""
    earlier = asks.earlier_ids(scene.ask)
    step = earlier and steps.latest(scene.db, earlier, scene.position, effect.turn.key(effect.transcript))
    if not step or entries.falls(scene.db, step["entries"]):
        return None
    given = {name: step[name] for name in ("source", "by", "explanation", "entries", "authors")}
    scene.note(effect.transcript, effect.turn, step["action"], **given, repeated=True)
    return str(step["action"])


def _as_settled(scene: Scene, effect: Consult | Recall, turn_id: str) -> str | None:
    """A merged turn is a person's step for the ask that it was opened for, and a memo hit for the others."""
    turn = entries.look_up(scene.db, scene.study, turn_id)
    if turn is None:
        return None
    ours = turn["memo"] is None or (scene.resumed and turn["ask"] == scene.ask_id)
    given = {"source": "person" if ours and turn["authors"] else "memo", "authors": turn["authors"]}
    scene.note(effect.transcript, effect.turn, turn["action"], entries=[turn["entry"]], **given)
    return str(turn["action"])


def _as_advised(scene: Scene, effect: Consult) -> str | None:
    """The ask moves to the learners' queue and is routed afresh there, so the memo is the first learner."""
    if scene.study.settings.routing != "learner":
        return None
    seam.move_to(scene, Queue.LEARNERS)
    turn = effect.turn
    for _ in range(MAX_MISTAKES):
        guess = next(filter(None, (advise(scene, effect.transcript, turn) for advise in seam.advisers)), None)
        if guess is None or entries.falls(scene.db, guess.rests_on):
            break
        try:
            action = turn.form.check(guess.action)
        except Mistake as mistake:
            scene.count_turn()
            turn = turn.after_mistake(guess.action, str(mistake))
        else:
            why = {"by": guess.model, "explanation": guess.explanation}
            scene.note(effect.transcript, turn, action, source="learner", entries=guess.rests_on, **why)
            return action
    return None


@seam.performs(Ask)
def _fork(scene: Scene, effect: Ask) -> tuple[object, ...]:
    if effect.calls and not scene.resumed:
        scene.add_children(effect.calls, cancellable=effect.cancellable)
        raise Suspend
    children = asks.children(scene.db, scene.ask_id, scene.position)
    if not all("result" in child or "cancelled" in child for child in children):
        raise Suspend
    if not effect.cancellable and any("cancelled" in child for child in children):
        raise Suspend  # Only with all around it, so this ask is about to be cancelled too.
    return tuple(
        None if "cancelled" in child else values.load(scene.db, child["result"]) for child in children
    )


@seam.performs(CountTurn)
def _count_turn(scene: Scene, effect: CountTurn) -> None:
    scene.count_turn()


@seam.performs(Report)
def _report(scene: Scene, effect: Report) -> None:
    """An action that was just noted, with whoever really gave it, is not shown a second time."""
    if scene.noted != fingerprint(repr((effect.observation, effect.action))):
        given = {"source": "agent", "by": effect.author, "explanation": effect.explanation}
        scene.add_step(effect.observation, effect.action, **given)
    scene.noted = None


@seam.performs(Recall)
def _recall(scene: Scene, effect: Recall) -> str | None:
    return _as_settled(scene, effect, scene.shared_turn_id(effect.transcript, effect.turn))


@seam.performs(Memorise)
def _memorise(scene: Scene, effect: Memorise) -> None:
    recall = Recall(effect.memo, effect.transcript, effect.turn)
    since = max(position for position, each in enumerate(scene.effects, scene.start) if each == recall)
    scene.derive(effect.transcript, effect.turn, effect.action, since, shared=True)
