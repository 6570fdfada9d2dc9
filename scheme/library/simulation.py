"""`simulate`: a program's move against another, whatever its number of arguments.

It calls the `run` of the caller's environment, so that rebinding `run` reaches it too.
"""

import math

from scheme.core.data import (
    MANY,
    NIL,
    Exhausted,
    Failure,
    Pair,
    Procedure,
    SchemeError,
    Signature,
    intern,
    make_list,
)
from scheme.core.environment import unbound
from scheme.core.machine import Frame, Invocation, Machine, Node, Pending, frame_of
from scheme.core.printer import show
from scheme.core.syntax import QUOTE
from scheme.library.control import Unread, error_as_value
from scheme.library.lists import is_equal
from scheme.library.registry import added, primitive

_RUN = intern("run")


def argument_count(signature: Signature, language: int) -> int:
    """3 for `(me them past)`, which must name its third parameter; 2 for `(me them)`; 1 for `(them)`."""
    if language > 1 and (signature.least == 3 or signature.most == 3):
        return 3
    return 2 if signature.accepts(2) else 1


def call_of(m: Machine, procedure: object, me: object, them: object, past: object) -> Invocation:
    """The call that gives a program's move. `procedure` is the value of its source, `me`."""
    if not isinstance(procedure, Procedure):
        raise SchemeError(f"the program is {show(procedure)}, not a procedure such as (lambda (me them) 'C)")
    count = argument_count(procedure.signature(), m.language)
    arguments = [them] if count == 1 else [me, them] if count == 2 else [me, them, past]
    return Invocation(procedure, frame_of(m, arguments), count)


class Playing(Node):
    """Awaits a program's value, and then its move. An error is its value, and so uses up no grant."""

    def __init__(self, me: object, them: object, past: object) -> None:
        self.price, self.relies = MANY, 0
        self.me, self.them, self.past = me, them, past

    def resume(self, m: Machine, pending: Pending, value: object) -> object:
        if pending.step == 1:
            return value
        pending.step = 1
        m.stack.append(pending)
        return m.jump(call_of(m, value, self.me, self.them, self.past), pending.frame)

    def recover(self, m: Machine, failure: Failure) -> object:
        return None if isinstance(failure, Exhausted) else error_as_value(failure)


def _play(m: Machine, me: object, them: object, past: object) -> object:
    m.suspend(Unread(me), m.frame, -1, None, None)
    return m.suspend(Playing(me, them, past), m.frame, 0, None, None)


PLAY = primitive("play", 3, 3, _play)


class Outcome(Node):
    """Awaits the list that `run` returns, and keeps its value."""

    def resume(self, m: Machine, pending: Pending, value: object) -> object:
        m.begin("simulate")
        if type(value) is not Pair or type(value.cdr) is not Pair:
            raise m.wrong("(unused value) from run", value)
        return value.cdr.car


_OUTCOME = Outcome()


@added("simulate", 2, 4)
def _simulate(m: Machine, me: object, them: object, fuel: object = math.inf, past: object = NIL) -> object:
    if not m.number(fuel) >= 0:
        raise m.wrong("fuel from 0 up", fuel)
    caller: Frame = m.frame
    run = caller.globals.find(_RUN)
    if run is None:
        raise unbound(_RUN, m.language)
    them = me if is_equal(m, me, them) else them
    expression = make_list([PLAY, _quoted(me), _quoted(them), _quoted(past)])
    arguments = frame_of(m, [fuel, expression, caller.globals.as_list(m)])
    m.pay(5)
    m.suspend(Invocation(run, arguments, 3), caller, -1, None, None)
    return m.suspend(_OUTCOME, None, 0, None, None)


def _quoted(datum: object) -> object:
    return make_list([QUOTE.symbol, datum])
