"""Threads and their mailboxes, with the custodians that end them and the groups that share out turns."""

from scheme.core.data import VOID, Exhausted, Foreign, SchemeError
from scheme.core.machine import Machine
from scheme.library.registry import added
from scheme.library.scripts import Steps, new_stack, script, tail_call
from scheme.limits import THREAD_FUEL
from scheme.racket.context import (
    Context,
    Custodian,
    Event,
    Parameter,
    Thread,
    context_of,
    declare_test,
    expect,
    kill,
    procedure_of,
)
from scheme.racket.events import first_of, wait_for
from scheme.racket.scheduler import Strand, Turns


class Group(Foreign):
    def __init__(self, turns: Turns) -> None:
        self.turns = turns


_CUSTODIAN = Parameter("current-custodian", lambda m: context_of(m).world.custodian, Custodian).declared()
_GROUP = Parameter("current-thread-group", lambda m: Group(context_of(m).world.turns), Group).declared()


def _thread(m: Machine, value: object) -> Thread:
    return expect(m, Thread, value, "a thread")


def _open_custodian(m: Machine, value: object) -> Custodian:
    custodian = expect(m, Custodian, _CUSTODIAN(m) if value is None else value, "a custodian")
    if custodian.is_shut:
        raise m.error("the custodian has been shut down")
    return custodian


def _spawn(m: Machine, body: object, custodian: Custodian, is_nested: bool) -> Thread:
    procedure_of(m, body, 0)
    m.spend(THREAD_FUEL)
    context = context_of(m)
    thread = Thread(context.world, Strand(_GROUP(m).turns), custodian, context.inherited(m))
    life = _life(m, thread, body, is_nested)
    next(life)
    m.scheduler.start(m, thread.strand, new_stack(m, life), Context(thread, {}))
    return thread


def _life(m: Machine, thread: Thread, body: object, is_nested: bool) -> Steps:
    try:
        yield None  # Begun at once, so that it can catch a failure that comes with its first turn.
        thread.outcome = yield [body]
    except Exhausted:  # The fuel was that of its whole world, whose main thread must now fail too.
        m.fuel = 0
        m.scheduler.heir = thread.world.main.strand
    except SchemeError as error:
        thread.outcome = error
        if not is_nested and m.setting.watcher.room():
            m.setting.watcher.output(f"a thread failed: {error}\n")
    kill([thread])
    return (yield None)


added("thread", 1)(lambda m, body: _spawn(m, body, _open_custodian(m, None), False))
added("current-thread", 0)(lambda m: context_of(m).thread)
added("thread-running?", 1)(lambda m, thread: not _thread(m, thread).is_dead)
added("thread-dead?", 1)(lambda m, thread: _thread(m, thread).is_dead)
added("thread-wait", 1)(lambda m, thread: script(m, wait_for(m, _thread(m, thread))))
declare_test("thread?", Thread)


@added("call-in-nested-thread", 1, 2)
def _call_in_nested_thread(m: Machine, body: object, custodian: object = None) -> object:
    nested = context_of(m).thread.nested = _spawn(m, body, _open_custodian(m, custodian), True)
    return script(m, _outcome(m, nested))


def _outcome(m: Machine, thread: Thread) -> Steps:
    yield from wait_for(m, thread)
    if thread.outcome is None:
        raise m.error("the thread was killed", "exn:fail")
    if isinstance(thread.outcome, SchemeError):
        raise thread.outcome
    return thread.outcome


class Death(Event):
    def __init__(self, thread: Thread) -> None:
        self.thread = thread
        self.waiting = thread.waiting

    def take(self, m: Machine) -> object:
        return self if self.thread.is_dead else None


@added("thread-dead-evt", 1)
def _thread_dead_event(m: Machine, value: object) -> object:
    thread = _thread(m, value)
    thread.death = thread.death or Death(thread)
    return thread.death


@added("thread-send", 2, 3)
def _send(m: Machine, target: object, letter: object, otherwise: object = None) -> object:
    thread = _thread(m, target)
    if not thread.is_dead:
        thread.mailbox.letters.append(letter)
        thread.mailbox.changed()
        return VOID
    if otherwise is None:
        raise m.error("the thread is not running")
    return otherwise is not False and tail_call(m, otherwise, [])


def _receive(m: Machine, until: float) -> Steps:
    mailbox = context_of(m).thread.mailbox
    return (yield from first_of(m, [mailbox], until)) and mailbox.letters.popleft()


added("thread-receive", 0)(lambda m: script(m, _receive(m, float("inf"))))
added("thread-try-receive", 0)(lambda m: script(m, _receive(m, 0)))
added("thread-receive-evt", 0)(lambda m: context_of(m).thread.mailbox)


@added("kill-thread", 1)
def _kill_thread(m: Machine, target: object) -> object:
    thread, current = _thread(m, target), _CUSTODIAN(m)
    if thread.is_dead:
        return VOID
    custodian: Custodian | None = thread.custodian
    while custodian and custodian is not current:
        m.charge(1)
        custodian = custodian.outer
    if not custodian:
        raise m.error("the current custodian does not manage the thread")
    return _end(m, [thread])


def _end(m: Machine, threads: list[Thread]) -> object:
    kill(thread for thread in threads if thread is not thread.world.main)
    if context_of(m).thread.is_dead:
        return script(m, _leave())
    if any(thread is thread.world.main for thread in threads):
        raise m.error("cannot end the main thread of a move or a run")
    return VOID


def _leave() -> Steps:
    return (yield None)


@added("make-custodian", 0, 1)
def _make_custodian(m: Machine, within: object = None) -> object:
    outer = _open_custodian(m, within)
    outer.inner.append(Custodian(outer))
    return outer.inner[-1]


@added("custodian-shutdown-all", 1)
def _shut_down(m: Machine, target: object) -> object:
    custodians, threads = [expect(m, Custodian, target, "a custodian")], []
    for custodian in custodians:
        custodians += custodian.inner
        threads += custodian.threads
        custodian.inner, custodian.threads, custodian.is_shut = [], [], True
    return _end(m, threads)


@added("make-thread-group", 0, 1)
def _make_thread_group(m: Machine, within: object = None) -> object:
    return Group(expect(m, Group, _GROUP(m) if within is None else within, "a thread group").turns.inner())


declare_test("custodian?", Custodian)
