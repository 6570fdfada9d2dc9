"""One side's move: its program is evaluated, and called with as much as it takes."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from scheme.core.data import NIL, Exhausted, SchemeError, cons, intern
from scheme.core.expander import Known
from scheme.core.machine import Lambda, Machine, top_frame
from scheme.core.printer import show
from scheme.library.setting import NOBODY, Setting
from scheme.library.simulation import call_of
from scheme.library.standard import STANDARD
from scheme.program import Program
from scheme.trace import Step, Tracer

_COOPERATE, _DEFECT = intern("C"), intern("D")
_made = tuple.__new__  # Several times faster than calling the class of a named tuple.


class Side(NamedTuple):
    move: Literal["C", "D"] | None
    fuel_used: int  # An error uses it all, as in `run`.
    failure: Literal["error", "exhausted", "bad move"] | None
    error: str | None  # The failure in words.
    drew_random: bool
    trace: list[Step] | None


class Past:
    """The rounds so far, as one side sees them. `rounds` has `(mine, theirs)` for each, newest first."""

    def __init__(self, rounds: Iterable[tuple[str, str]] = ()) -> None:
        self.listed: Any = NIL
        self.was_given = False  # Whether a program has taken it, and so may play otherwise next time.
        self.stream: Any = None  # The side's random numbers go on from round to round.
        for mine, theirs in reversed(list(rounds)):
            self.add(mine, theirs)

    def add(self, mine: str, theirs: str) -> None:
        self.listed = cons(cons(_symbol(mine), cons(_symbol(theirs), NIL)), self.listed)


def _symbol(move: str) -> object:
    return _COOPERATE if move == "C" else _DEFECT if move == "D" else intern(move)


def play_side(
    me: Program,
    them: Program,
    fuel: int,
    stream: tuple[object, ...],
    language: int,
    past: Past | None,
    trace: bool,
) -> Side:
    """`stream` is the seed of its random numbers, unless it has drawn some in the `past`."""
    tracer = Tracer(me.source, them.source) if trace else None
    steps = tracer.steps if tracer else None
    mine, theirs = me.analyses[language], them.analyses[language]
    if isinstance(mine, str):
        return Side(None, fuel, "error", mine, False, steps)
    setting = Setting(stream, [mine, theirs] if type(theirs) is Known else [mine], tracer or NOBODY)
    setting.stream = None if past is None else past.stream
    machine = Machine(fuel, setting, language)
    try:
        value = _decide(machine, mine, them.source, past)
    except Exhausted:
        return Side(None, fuel, "exhausted", "ran out of fuel", setting.drew_random, steps)
    except SchemeError as error:
        return Side(None, fuel, "error", str(error), setting.drew_random, steps)
    finally:
        if past is not None:
            past.stream = setting.stream
        if machine.context is not None:
            machine.context.world.close()
    used = fuel - machine.fuel
    if value is _COOPERATE or value is _DEFECT:
        fields = ("C" if value is _COOPERATE else "D", used, None, None, setting.drew_random, steps)
        return _made(Side, fields)
    return Side(None, used, "bad move", f"returned {show(value)}, not C or D", setting.drew_random, steps)


def _decide(machine: Machine, me: Known, them: object, past: Past | None) -> object:
    node, frame = me.node, top_frame(STANDARD.copy())
    procedure = node.evaluate(machine, frame) if type(node) is Lambda else machine.finish(node, frame)
    call = call_of(machine, procedure, me.source, them, NIL if past is None else past.listed)
    if past is not None and call.count == 3:
        past.was_given = True
    return machine.finish(call, frame)
