"""Evaluating data: `run`, `eval`, `expand`, and environments. Also `apply` and `error`."""

import math

from scheme.core.analyser import Analyser
from scheme.core.data import (
    MANY,
    VOID,
    Exhausted,
    Failure,
    Procedure,
    SchemeError,
    String,
    Symbol,
    intern,
    make_list,
    string,
)
from scheme.core.environment import Globals, rebound
from scheme.core.expander import Expander
from scheme.core.machine import Frame, Invocation, Machine, Node, Pending, frame_of, top_frame
from scheme.core.printer import clip, unfold
from scheme.library.registry import procedure
from scheme.limits import MAX_MESSAGE_CHARS

_EXHAUSTED = make_list([0.0, intern("exhausted")])
_ERROR = intern("error")


def result_of_failure(failure: Failure) -> object:
    if isinstance(failure, Exhausted):
        return _EXHAUSTED
    return make_list([0.0, make_list([_ERROR, string(str(failure))])])


class Unread(Node):
    """An expression that is still data. It is analysed when it is evaluated, on the fuel of that time."""

    def __init__(self, expression: object) -> None:
        self.price, self.relies = MANY, 0
        self.expression = expression

    def evaluate(self, m: Machine, frame: Frame) -> object:
        m.begin("eval")
        expansion = Expander(m, m.setting.known).top_level(self.expression)
        return m.jump(Analyser().analyse(expansion), frame)


class Boundary(Node):
    """The end of a `run`. If the grant was `cut_short`, it was all that the caller had."""

    def __init__(self, kept: int, cut_short: bool) -> None:
        self.price, self.relies = MANY, 0
        self.kept = kept
        self.cut_short = cut_short

    def resume(self, m: Machine, pending: Pending, value: object) -> object:
        result = make_list([float(m.fuel), value])
        m.setting.watcher.leave(result)
        m.fuel += self.kept
        return result

    def recover(self, m: Machine, failure: Failure) -> object:
        result = result_of_failure(failure)
        m.setting.watcher.leave(result)
        m.fuel = self.kept
        return None if self.cut_short and result is _EXHAUSTED else result


@procedure("run", 3)
def _run(m: Machine, fuel: object, expression: object, environment: object) -> object:
    asked = m.number(fuel)
    if not asked >= 0:
        raise m.wrong("fuel from 0 up", fuel)
    frame = top_frame(m.frame.globals.fork(m, environment))
    cut_short = asked >= m.fuel + 1
    grant = m.fuel if cut_short else math.floor(asked)
    m.setting.watcher.enter(expression, grant)
    m.suspend(Unread(expression), frame, -1, None, None)
    m.suspend(Boundary(m.fuel - grant, cut_short), frame, 0, None, None)
    m.fuel = grant
    return None


@procedure("eval", 1, 2)
def _eval(m: Machine, expression: object, environment: object = None) -> object:
    current: Globals = m.frame.globals
    frame = top_frame(current.fork(m, current.as_list(m) if environment is None else environment))
    m.setting.watcher.evaluate(expression)
    return m.jump(Unread(expression), frame)


@procedure("expand", 1)
def _expand(m: Machine, expression: object) -> object:
    return Expander(m, []).top_level(expression)


@procedure("global-environment interaction-environment make-base-namespace", 0)
def _global_environment(m: Machine) -> object:
    return m.frame.globals.as_list(m)


@procedure("rebind", 3)
def _rebind(m: Machine, name: object, value: object, environment: object) -> object:
    return rebound(m, {m.symbol(name): value}, environment)


@procedure("apply", 2, MANY)
def _apply(m: Machine, callee: object, *arguments: object) -> object:
    values = m.items(arguments[-1])
    if len(arguments) > 1:
        values[:0] = arguments[:-1]
    return m.tail(Invocation(callee, frame_of(m, values), len(values)), m.frame)


@procedure("procedure?", 1)
def _is_procedure(m: Machine, value: object) -> object:
    return isinstance(value, Procedure)


@procedure("procedure-arity-includes?", 2)
def _accepts(m: Machine, callee: object, count: object) -> object:
    if not isinstance(callee, Procedure):
        raise m.wrong("a procedure", callee)
    return callee.signature().accepts(m.count(count))


@procedure("void", 0, MANY)
def _void(m: Machine, *ignored: object) -> object:
    return VOID


@procedure("error", 1, MANY)
def _error(m: Machine, first: object, *irritants: object) -> object:
    message = unfold(first, MAX_MESSAGE_CHARS, True)
    if type(first) is Symbol and irritants and type(irritants[0]) is String:  # (error 'who "what" ...)
        message, irritants = f"{message}: {unfold(irritants[0], MAX_MESSAGE_CHARS, True)}", irritants[1:]
    for irritant in irritants[:MAX_MESSAGE_CHARS]:
        message += " " + unfold(irritant, MAX_MESSAGE_CHARS - len(message), False)
    m.charge(min(len(message), MAX_MESSAGE_CHARS))
    raise SchemeError(clip(message, MAX_MESSAGE_CHARS))
