"""Global environments.

To a program, an environment is a list of `(name value)` lists. Each move, `run` and `eval` gets `Globals` of
its own over such a list. Its `define` and `set!` change only those, so they never reach its simulator.
"""

from __future__ import annotations

from typing import Any

from scheme.core.data import NIL, Empty, Pair, SchemeError, Symbol, cons, intern, prepend
from scheme.core.meter import Meter
from scheme.core.printer import show
from scheme.missing import why_unbound

_GLOBAL_ENVIRONMENT = intern("global-environment")


class Globals:
    """`listed` and its index `values` never change, and are shared. `changes` lies over them."""

    listed: object
    values: dict[Symbol, object]
    changes: dict[Symbol, object]
    altered: int  # The `bit` of each name that does not have its standard value.

    def find(self, name: Symbol) -> object:
        """The name's value, or None."""
        if self.changes:
            value = self.changes.get(name)
            if value is not None:
                return value
        return self.values.get(name)

    def assign(self, name: Symbol, value: object) -> None:
        self.changes[name] = value
        self.altered |= name.bit

    def as_list(self, meter: Meter) -> object:
        """The environment as it is now."""
        if self.changes:
            self.load(meter, rebound(meter, self.changes, self.listed))
        return self.listed

    def load(self, meter: Meter, listed: object) -> None:
        values: dict[Symbol, object] = {_GLOBAL_ENVIRONMENT: _GLOBAL_ENVIRONMENT.standard}
        altered = -1
        for binding in meter.items(listed):
            name = _name_of(meter, binding)
            if name not in values:
                values[name] = value = _value_of(binding)
                if value is name.standard:
                    altered &= ~name.bit
        self.listed, self.values, self.changes, self.altered = listed, values, {}, altered

    def fork(self, meter: Meter, listed: object) -> Globals:
        """New globals over the list. That costs nothing if it is the list of these."""
        if listed is self.listed and not self.changes:
            return self.copy()
        return from_list(meter, listed)

    def copy(self) -> Globals:
        """New globals over the same list."""
        made = Globals.__new__(Globals)
        made.listed, made.values, made.changes, made.altered = self.listed, self.values, {}, self.altered
        return made


def from_list(meter: Meter, listed: object) -> Globals:
    made = Globals.__new__(Globals)
    made.load(meter, listed)
    return made


def rebound(meter: Meter, changes: dict[Symbol, object], listed: Any) -> object:
    """The environment with new bindings in front, and without the old ones of those names."""
    meter.charge(len(changes))
    front = [cons(name, cons(value, NIL)) for name, value in reversed(changes.items())]
    kept = [binding for binding in meter.items(listed) if _name_of(meter, binding) not in changes]
    return prepend(front + kept, NIL)


def unbound(name: Symbol) -> SchemeError:
    return SchemeError(f"{show(name)}: {why_unbound(name.name)}")


def _name_of(meter: Meter, binding: object) -> Symbol:
    if type(binding) is Pair:
        first = binding
        if type(first.car) is Symbol and type(first.cdr) is Pair:
            second = first.cdr
            if type(second.cdr) is Empty:
                return first.car
    raise meter.wrong("an environment, whose items are (name value) lists", binding)


def _value_of(binding: Pair) -> object:
    second = binding.cdr
    return second.car
