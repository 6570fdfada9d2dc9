"""Runs an ask until it needs a person or a learner, records how far it got, and publishes what follows.

- An ask's document holds a checkpoint and the results of the effects since then. Replaying those brings the
  agent back to where it was, in any process.
- New children run in the same task, depth first. A child that must wait, or that the slice has no time for,
  is stored and goes on in a task of its own.
- A slice takes effect by one write under the lease, which records the checkpoint and an outbox. Before that
  it writes only values and counts.
- Every write that publishes the outbox is safe to repeat, and the outbox stays until all are made. So a
  worker that dies leaves the rest to the next one, and a worker that has lost its lease can only do what was
  already decided.
- After most answers, `follow_answer` runs the ask without claiming it first. The write that records the slice
  takes the lease. The turn's job stays due until then, and so covers a crash.
"""

from collections.abc import Generator, Iterator
from functools import partial

from broker_config.queues import Queue
from hch.agent import Acted
from hch.effects import Ask, Call
from hch.errors import ProtocolError
from hch.protocols.kinds import ProbabilitiesTurn
from hch.protocols.running import ProtocolAgent, RoleTurn
from service.context import Context
from service.studies import code
from store.database import Database, Document
from store.jobs import Lease
from store.studies import asks, questions, run_context, turns, values
from store.studies.asks import LIFECYCLE, StoredAsk
from store.studies.run_context import RunContext
from store.studies.tables import ASKS, TURNS
from store.studies.turns import StoredTurn, as_turn
from store.writes import read, written
from workers import jobs
from workers.studies import hooks, publishing, routing  # noqa: F401  (routing registers its handlers)
from workers.studies.run import Run, Slice, Suspend, shown
from workers.studies.turns import announce


def run_ask(context: Context, lease: Lease) -> None:
    """Handle an ask's job: publish an outbox that a crash left behind, or else run the next slice."""
    db, ask = context.db, read(StoredAsk, lease.document)
    if ask.outbox is not None:
        _publish(context, lease, ask)
        asks.end_run(lease, again=lease.queue)
    elif ask.state != "answered" and (found := run_context.of(db, _id=ask.id)):
        if ask.state == "cancelled" or not found.question.is_at(ask.revision):
            _finish_cancelling(db, lease, ask)
        elif found.study.paused:
            asks.park(lease)
        else:
            _work(context, lease, found)


def follow_answer(context: Context, turn_id: str) -> bool:
    """Run the one ask that waits for a newly settled turn. Gives False if the turn's own job is needed."""
    found = run_context.of(context.db, turn=turn_id, state="waiting")
    if found and (turn := found.turn) and found.only_this_ask_must_hear():
        return _run_idle(context, found, turn["job"]["queue"], turn)
    return False


def _run_idle(context: Context, found: RunContext, queue: str, answered: Document | None = None) -> bool:
    """Run an ask that has no job due, in this task. Gives False if its slice was not recorded."""
    lease = ASKS.reserve(context.db, found.ask, queue)
    if lease and found.question.is_at(found.ask["revision"]) and not found.study.paused:
        jobs.attempt(context, lease, partial(_work, found=found, answered=answered))
    return bool(lease and lease.is_taken)


def give_up(context: Context, lease: Lease, cause: str) -> None:
    """Mark an ask and its question as failed."""
    if asks.note_failure(lease, cause):
        questions.fail(context.db, lease.document["question"], cause, lease.document["revision"])


def _finish_cancelling(db: Database, lease: Lease, ask: StoredAsk) -> None:
    """Cancel an ask's descendants, and wake the turn and the parent that its end affects."""
    for _ in asks.cancel_from(db, ask.id):
        lease.renew()
    if ask.turn:
        TURNS.wake(db, ask.turn)
    if ask.dropped and asks.is_last_child(db, ask):
        ASKS.wake(db, str(ask.parent), queue=Queue.HUMANS)
    if ask.failure:
        _end_failure(db, ask)


def _end_failure(db: Database, ask: StoredAsk) -> None:
    """Let a failed question run again, unless another of its asks has failed too."""
    if not asks.others_failed(db, ask):
        questions.recover(db, ask.question, ask.revision)


def _work(context: Context, lease: Lease, found: RunContext, answered: Document | None = None) -> None:
    """Run one slice, record it, and publish it. `answered` is a turn whose job this stands in for."""
    db, ask = context.db, read(StoredAsk, lease.document)
    if answered and found.study.settings.routing == "learner":
        announce(context, turns.get(db, answered["_id"]))
    work = Slice(context, lease, found)
    try:
        code.require_recorded(found.study)
        run = _run_slice(work, ask, as_turn(found.turn) if found.turn else None)
    except ProtocolError as error:  # Another attempt would end the same way.
        if asks.note_failure(lease, str(error)):
            cause = code.with_remedy(found.study, error)
            questions.fail(db, ask.question, cause, ask.revision, who="The protocol")
            lease.fail(str(error))
        return
    if ask.failure:
        _end_failure(db, ask)
    stored = work.values.save(db, ask.study) + work.length
    ask.outbox, ask.failure = vars(work.outbox), None
    if work.turns and not questions.spend(db, ask.question, ask.revision, work.turns, stored):
        lease.commit(again=lease.queue)  # Another task took the last turns, or the revision is over.
    elif asks.record(lease, ask, run.pause.event):
        _publish(context, lease, ask, answered, found.of_parent(ask) if answered else None)
        asks.end_run(lease, run.pause.queue, run.pause.delay)


def _run_slice(work: Slice, ask: StoredAsk, waited: StoredTurn | None) -> Run:
    """Run an ask and its new children, depth first, until each has ended or must wait."""
    run = Run(work, ask, Call(*values.load(work.context.db, str(ask.call))), waited)
    stack = [_advance(run)]
    while stack:  # A list, so that the depth of the tree takes none of Python's stack.
        if child := next(stack[-1], None):
            stack.append(_advance(child))
        else:
            stack.pop()
    return run


def _publish(
    context: Context,
    lease: Lease,
    ask: StoredAsk,
    answered: Document | None = None,
    parent: RunContext | None = None,
) -> None:
    """Publish an ask's outbox. If this was the last child to reply, run the parent too, or wake it.

    The parent stays on the `humans` queue, since the person who replied may be waiting for its next turn.
    """
    publishing.publish(context.db, ask, answered)
    if ask.state == "answered" and asks.is_last_child(context.db, ask):
        queue = Queue.HUMANS if lease.queue == Queue.HUMANS else Queue.ASKS
        if not (parent and _run_idle(context, parent, queue)):
            ASKS.wake(context.db, str(ask.parent), queue=queue)


def _advance(run: Run) -> Iterator[Run]:
    """Take an ask as far as it can go now, and update its record. Yields each child that is to run first."""
    ask, work = run.ask, run.slice
    results = [values.load(run.db, each) for each in ask.results or ()]
    try:
        while isinstance(outcome := (yield from _step(run, results)), Call):
            ask.start, run.call, run.effects, results = run.position, outcome, [], []
    except Suspend as pause:
        run.pause, call = pause, run.call
        ask.call = work.values.dump((call.agent, call.observation, call.turn))
        ask.results = [work.values.dump(each) for each in results]
    else:
        run.acted, run.pause.event = outcome, "reply"
        ask.result, ask.finished = work.values.dump(outcome), run.db.now()
        ask.reply = _reply_in_tree(run.call, outcome[0])
        ask.call = ask.results = ask.trail = ask.signs = ask.content = None
        ask.noted = ask.keepers = ask.forks = ask.line = None
        work.length += len(ask.reply)
        if not ask.parent:
            work.outbox.answer = str(outcome[0])
            work.outbox.measured = outcome[1].measured if isinstance(outcome[1], ProtocolAgent) else None
    ask.state = LIFECYCLE.target(run.pause.event)


def _reply_in_tree(call: Call, reply: object) -> str:
    """Word a reply for the tree. Percentages get their choices, which the role saw in a shuffled order."""
    if isinstance(call.agent, RoleTurn) and isinstance(form := call.turn.form, ProbabilitiesTurn):
        lines = form.describe_action(str(reply)).lines
        return shown("; ".join(part for line in lines for part in str(line).splitlines()))
    return shown(reply)


def _step(run: Run, results: list[object]) -> Generator[Run, None, Acted[object] | Call]:
    """Run one step of the agent. Its effects get their recorded results first, and then go to handlers."""
    step, result = run.call.agent.step(run.call.observation, run.call.turn), None
    while True:
        try:
            effect = step.send(result)
        except StopIteration as stop:
            outcome: Acted[object] | Call = stop.value
            return outcome
        if len(run.effects) == len(results):
            if run.slice.is_over() or not (run.queue or _runs_children(run.slice)):
                raise Suspend(Queue.ASKS)
            run.slice.effects += 1
            results.append(
                (yield from _fork(run, effect)) if type(effect) is Ask else hooks.perform(run, effect)
            )
        result = results[len(run.effects)]
        run.effects.append(effect)


def _runs_children(work: Slice) -> bool:
    """Say whether a slice may run its children itself.

    After a failed attempt it may not. Each child then gets a task, so that only the one at fault fails.
    """
    return work.lease.attempt == 1 and not work.study.settings.task_per_ask


def _fork(run: Run, effect: Ask) -> Generator[Run, None, tuple[object, ...]]:
    """Start the children that an effect asks for, and give their replies. It waits until all have ended."""
    if run.resumed:
        only = run.slice.only_child
        found = (
            [(only.state, only.result)]
            if only and only.fork == run.position
            else asks.children(run.db, run.ask.id, run.position)
        )
        outcomes = [(state, result and values.load(run.db, result)) for state, result in found]
    else:
        children = run.children(effect.calls, cancellable=effect.cancellable)
        dropped = asks.dropped(run.db, run.ask.question) if run.ask.revision > 1 else ()
        for child in children:
            if any((path, child.ask.text) in dropped for path in (child.ask.path, child.ask.line)):
                child.ask.state, child.ask.dropped = LIFECYCLE.target("cancel"), True
            else:
                before = run.slice.effects
                yield child
                run.slice.child_took(run.slice.effects - before)
            _add_to_outbox(child)
        outcomes = [(child.ask.state, child.acted) for child in children]
    # Only an ask that is about to be cancelled itself has a cancelled child that it cannot do without.
    ended = ("answered", "cancelled") if effect.cancellable else ("answered",)
    if sum(state in ended for state, _ in outcomes) < len(effect.calls):
        raise Suspend(event="fork")
    return tuple(acted for _, acted in outcomes)


def _add_to_outbox(child: Run) -> None:
    """Put a child in the outbox. If it is parked, questions that have had fewer turns go on before it."""
    work, queue = child.slice, child.pause.queue
    row = written(child.ask)
    if queue == Queue.ASKS:
        row["parked"] = work.question.turns + work.turns
    elif queue:
        row["job"] = ASKS.new_job(child.db, queue)
    work.outbox.asks.append(row)
