"""Two programs, one move each."""

from typing import Literal, NamedTuple

from scheme.core.data import Exhausted, Procedure, SchemeError, intern
from scheme.core.expander import Known
from scheme.core.machine import Invocation, Lambda, Machine, frame_of, top_frame
from scheme.core.printer import show
from scheme.library.setting import NOBODY, Setting
from scheme.library.standard import STANDARD
from scheme.limits import DEFAULT_FUEL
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


class Match(NamedTuple):
    a: Side
    b: Side


def play_match(
    a: Program,
    b: Program,
    *,
    fuel: int = DEFAULT_FUEL,
    seed: int = 0,
    repetition: int = 0,
    a_first: bool = True,
    trace: bool = False,
) -> Match:
    """`a_first` tells the random streams of equal sources apart: it says whose name comes first."""
    twins = a.digest == b.digest
    b = a if twins else b
    sides = (
        _play_side(a, b, fuel, (seed, repetition, a.digest, b.digest, twins and not a_first), trace),
        _play_side(b, a, fuel, (seed, repetition, b.digest, a.digest, twins and a_first), trace),
    )
    return _made(Match, sides)


def _play_side(me: Program, them: Program, fuel: int, stream: tuple[object, ...], trace: bool) -> Side:
    tracer = Tracer(me.source, them.source) if trace else None
    steps = tracer.steps if tracer else None
    known = [analysis for analysis in (me.analysis, them.analysis) if type(analysis) is Known]
    setting = Setting(stream, known, tracer or NOBODY)
    machine = Machine(fuel, setting)
    try:
        value = _decide(machine, me, them)
    except Exhausted:
        return Side(None, fuel, "exhausted", "ran out of fuel", setting.drew_random, steps)
    except SchemeError as error:
        return Side(None, fuel, "error", str(error), setting.drew_random, steps)
    used = fuel - machine.fuel
    if value is _COOPERATE or value is _DEFECT:
        fields = ("C" if value is _COOPERATE else "D", used, None, None, setting.drew_random, steps)
        return _made(Side, fields)
    return Side(None, used, "bad move", f"returned {show(value)}, not C or D", setting.drew_random, steps)


def _decide(machine: Machine, me: Program, them: Program) -> object:
    analysis = me.analysis
    if isinstance(analysis, str):
        raise SchemeError(analysis)
    node, frame = analysis.node, top_frame(STANDARD.copy())
    procedure = node.evaluate(machine, frame) if type(node) is Lambda else machine.finish(node, frame)
    if not isinstance(procedure, Procedure):
        raise SchemeError(f"the program is {show(procedure)}, not a procedure such as (lambda (me them) 'C)")
    sources = [me.source, them.source] if procedure.signature().accepts(2) else [them.source]
    return machine.finish(Invocation(procedure, frame_of(machine, sources), len(sources)), frame)
