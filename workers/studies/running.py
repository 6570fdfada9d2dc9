"""The job of an ask: run its agent until it must wait, record how far it got, then publish what follows.

- An ask's document holds a checkpoint and the results of the effects since. Replaying those brings the agent
  back to where it was, in any process.
- A run writes nothing but values until it is recorded, in one write under the lease, with its outbox.
- Every write that publishes an outbox is safe to repeat, and the outbox stays until all are made. So a worker
  that dies leaves the rest to the next, and one that has lost its lease can only do what was decided.
- A run is short. A long one goes to the back of the queue, and holds up nobody.
"""

import logging

from broker_config.queues import Queue
from hch.agent import Acted
from hch.effects import Call, Effect
from service.context import Context
from store.database import Database, Document
from store.jobs import Lease
from store.studies import asks, entries, questions, retractions, steps, studies, turns, values
from store.studies.tables import RETRACTIONS, TURNS
from workers.studies import routing, seam  # noqa: F401  (routing registers its handlers)
from workers.studies.scene import Outbox, Scene, Suspend, shown

MAX_STEPS_PER_RUN = 50
MAX_EFFECTS_PER_RUN = 500
MAX_TEXT_PER_RUN = 200_000

log = logging.getLogger(__name__)


def run_ask(context: Context, lease: Lease) -> None:
    db, ask = context.db, lease.document
    if "outbox" in ask:
        _publish(db, ask, Outbox(**ask["outbox"]))
        lease.commit({"$unset": {"outbox": ""}}, again=Queue.ASKS)
    elif "result" not in ask or "cancelled" in ask:
        question = questions.state(db, ask["question"])
        if "cancelled" in ask or not _is_current(ask, question):
            _wind_up(db, lease)
        elif ask["revision"] > 1 and ask["cancellable"] and ask["start"] == 0 and asks.was_dropped(db, ask):
            asks.drop(db, lease.id)
        else:
            turns_left = question["turn_cap"] - question["turns"]
            _advance(Scene(context, lease, studies.get(db, ask["study"]), turns_left))


def give_up(context: Context, lease: Lease, cause: str) -> None:
    ask = lease.document
    if lease.renew({"$set": {"failure": ascii(cause)[1:-1][:2000]}}):
        questions.fail(context.db, ask["question"], cause, ask["revision"])


def _is_current(ask: Document, question: Document) -> bool:
    return bool(ask["revision"] == question["revision"] and question["status"] != "cancelled")


def _wind_up(db: Database, lease: Lease) -> None:
    ask = lease.document
    lease.renew({"$set": {"cancelled": True}})
    for _ in asks.cancel_below(db, lease.id):
        lease.renew()
    if "turn" in ask:
        TURNS.wake(db, ask["turn"])
    if "dropped" in ask:
        asks.tell_parent(db, ask)
    _end_failure(db, ask)


def _end_failure(db: Database, ask: Document) -> None:
    if "failure" in ask and not asks.any_failed(db, ask["question"], ask["revision"]):
        questions.recover(db, ask["question"], ask["revision"])


def _advance(scene: Scene) -> None:
    db, ask, lease = scene.db, scene.ask, scene.lease
    replay, pause = _Replay(scene), Suspend()
    try:
        progress = _finished(scene, replay.to_end())
    except Suspend as suspension:
        progress, pause = replay.checkpoint(), suspension
        waits = scene.resumed or scene.outbox.children or scene.outbox.turn
        progress["waits_at"] = scene.position if waits else None
    if scene.turns and not questions.spend(db, scene.question_id, ask["revision"], scene.turns):
        lease.commit(again=lease.queue)  # Another ask took the last turns, or the revision is over.
    elif _record(scene, progress):
        _publish(db, ask, scene.outbox)
        lease.commit({"$unset": {"outbox": ""}}, again=pause.queue, delay=pause.delay)


class _Replay:
    """Drives an ask's agent: through the recorded results first, and then on, through the handlers."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._call = Call(*values.load(scene.db, scene.ask["call"]))
        self._results = [values.load(scene.db, each) for each in scene.ask["results"]]
        self._performed = 0

    def to_end(self) -> Acted[object]:
        while isinstance(outcome := self._step(), Call):
            self._call, self._results = outcome, []
            self._scene.start, self._scene.effects = self._scene.position, []
        return outcome

    def checkpoint(self) -> Document:
        scene, call = self._scene, self._call
        results = [scene.dump(each) for each in self._results]
        dumped = scene.dump((call.agent, call.observation, call.turn))
        return {"call": dumped, "start": scene.start, "results": results, "noted": scene.noted}

    def _step(self) -> Acted[object] | Call:
        call, effects, result = self._call, self._scene.effects, None
        step = call.agent.step(call.observation, call.turn)
        while True:
            try:
                effect = step.send(result)
            except StopIteration as stop:
                outcome: Acted[object] | Call = stop.value
                return outcome
            if len(effects) == len(self._results):
                self._results.append(self._perform(effect))
            result = self._results[len(effects)]
            effects.append(effect)

    def _perform(self, effect: Effect) -> object:
        scene = self._scene
        if scene.study.paused:
            scene.outbox.parked = True
            raise Suspend
        if self._performed >= MAX_EFFECTS_PER_RUN or _is_full(scene.outbox):
            raise Suspend(Queue.ASKS)
        self._performed += 1
        return seam.perform(scene, effect)


def _is_full(outbox: Outbox) -> bool:
    """An entry is published at once, since the next effect may look for it."""
    text = sum(len(step["observation"]) + len(step["action"]) for step in outbox.steps)
    return bool(outbox.entries) or len(outbox.steps) >= MAX_STEPS_PER_RUN or text >= MAX_TEXT_PER_RUN


def _finished(scene: Scene, acted: Acted[object]) -> Document:
    reply = shown(acted[0])
    scene.outbox.answer = reply if scene.ask["parent"] else str(acted[0])
    return {"result": scene.dump(acted), "reply": reply, "finished": scene.db.now(), "results": []}


def _record(scene: Scene, progress: Document) -> bool:
    values.save(scene.db, scene.unsaved)
    outbox, gone = scene.outbox, {"failure": ""}
    if outbox.turn:
        progress |= {"turn": outbox.turn["_id"], "agent": outbox.turn["agent"]}
    elif not scene.resumed or "result" in progress:
        gone["turn"] = ""
    if outbox.parked:
        progress["parked"] = True
    update = {"$set": {**progress, "outbox": vars(outbox)}, "$unset": gone, "$inc": {"turns": scene.turns}}
    return scene.lease.renew(update)


def _publish(db: Database, ask: Document, outbox: Outbox) -> None:
    question_id, revision = ask["question"], ask["revision"]
    doubtful = steps.add(db, outbox.steps)
    for each in outbox.entries:
        entries.derive(db, **each)
    _report_retracted(db, ask, outbox, sorted(doubtful))
    _end_failure(db, ask)
    if outbox.children:
        asks.add(db, outbox.children)
    if outbox.left:
        TURNS.wake(db, outbox.left)
    if outbox.turn:
        turns.need(db, outbox.turn)
    if outbox.capped and questions.stop_at_cap(db, question_id):
        log.info("revision %d has stopped at its turn cap", revision)
    if outbox.parked:
        asks.call_for_release(db, question_id)
    if outbox.answer is not None and ask["parent"]:
        asks.tell_parent(db, ask)
    elif outbox.answer is not None:
        taken = asks.count_turns(db, question_id, revision)
        if questions.answer(db, question_id, revision, outbox.answer, taken):
            log.info("revision %d is answered", revision)


def _report_retracted(db: Database, ask: Document, outbox: Outbox, used: list[str]) -> None:
    """A retraction marks and then looks for uses; a run uses and then looks for marks. One sees the other."""
    found = set()
    for turn_id, retraction_id in entries.falls(db, used):
        TURNS.wake(db, turn_id)  # It may have opened again for this ask, which waits no more.
        found.add(retraction_id)
    if outbox.entries and not _is_current(ask, questions.state(db, ask["question"])):
        found = retractions.of_study(db, ask["study"])
    for retraction_id in sorted(found):
        RETRACTIONS.wake(db, retraction_id)
